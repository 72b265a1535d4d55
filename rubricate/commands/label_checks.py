"""Check the flags of the commands that label files, before any work is done."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePath

from rubricate_core.reading.paths import STANDARD_INPUT
from rubricate_core.sections.decoder import FEWEST_CHAPTERS
from rubricate_core.task import FIND_TASK, SECTIONS_TASK
from train_scripts.running.sharing import process_count

from ..writers import CHAPTER_FORMATS
from ..writers.destination import is_ordinary_file
from ..writers.inputs import check_is_no_input
from .shared import format_of

# What a flag adds, and the formats that have room for it.
_ADDITIONS = {
    "--explain": ("explain", ("jsonl", "json", "html")),
    "--embeddings": ("return_embeddings", ("jsonl", "json", "parquet")),
    "--context": ("return_context", ("jsonl", "json", "csv", "xlsx", "parquet")),
    "--summaries": ("summaries", ("text", "jsonl", "json", "csv", "xlsx", "markdown", "html", "parquet")),
}
_OWN_LABELS = "For labels of your own, see --labels and `rubricate fit`."
_CHAPTER_ENDINGS = {".vtt": "chapters-vtt", ".json": "chapters-json", ".ffmetadata": "chapters-ffmpeg"}


def output_format_of(args: argparse.Namespace) -> str:
    given = {flag: formats for flag, (name, formats) in _ADDITIONS.items() if getattr(args, name, False)}
    is_text = all("text" in formats for formats in given.values())
    output_format = args.format or format_of(args.output) or ("csv" if args.wide else "text" if is_text else "jsonl")
    if output_format == "chapters":
        output_format = _CHAPTER_ENDINGS.get(PurePath(args.output or "").suffix.lower(), output_format)
    if output_format in CHAPTER_FORMATS:
        _check_chapters(args, output_format)
    if args.wide and args.task == FIND_TASK and output_format not in ("csv", "xlsx", "markdown", "html"):
        raise ValueError("--wide needs --format csv. A workbook, Markdown and the report have a row a document anyway.")
    if args.wide and args.task != FIND_TASK and output_format in ("text", "html", "parquet"):
        raise ValueError("--wide needs --format csv, xlsx, markdown, jsonl or json.")
    if output_format in ("xlsx", "parquet") and args.output in (None, "-") and sys.stdout.isatty():
        raise ValueError(
            f"{'A workbook' if output_format == 'xlsx' else 'Parquet'} cannot be shown on a terminal. Pass --output."
        )
    for flag, formats in given.items():
        if args.wide or output_format not in formats:
            raise ValueError(f"{flag} needs --format {' or '.join(formats)}, without --wide.")
    return output_format


def _check_chapters(args: argparse.Namespace, output_format: str) -> None:
    if args.task != SECTIONS_TASK:
        raise ValueError("Chapters come from `rubricate sections`.")
    if args.wide or args.only:
        raise ValueError("Chapters cover a whole recording, so they cannot go with --wide or --only.")
    if output_format == "chapters" and (args.num_sections or FEWEST_CHAPTERS) < FEWEST_CHAPTERS:
        raise ValueError(f"Video sites show no list of fewer than {FEWEST_CHAPTERS} chapters. Raise --num-sections.")


def check_files(args: argparse.Namespace, files: list[str]) -> None:
    if not args.files and (sys.stdin is None or sys.stdin.isatty()):
        raise ValueError("Name a file or a folder, or pipe text in.")
    if STANDARD_INPUT in files and process_count() > 1:
        raise ValueError("Several processes cannot share standard input. Name the files.")
    if args.resume and not is_ordinary_file(args.output):
        raise ValueError("--resume needs --output, with the file that the stopped run was to write.")
    others = [args.labels_file, args.model, getattr(args, "tokenizer", None), *(args.examples or ())]
    check_is_no_input(args.output, [*_named_inputs(files), *filter(None, others)])


def _named_inputs(files: list[str]) -> Iterator[str | int]:
    for file in files:
        with suppress(OSError):  # standard input may be no file at all
            yield sys.stdin.fileno() if file == STANDARD_INPUT else file


def known_labels(wanted: list[str], labels: list[str]) -> list[str]:
    spellings = {label.casefold(): label for label in labels}
    names = [name.strip() for text in wanted for name in ([text] if text.casefold() in spellings else text.split(","))]
    if unknown := [name for name in names if name.casefold() not in spellings]:
        raise ValueError(f"--only: the model has no label {unknown[0]!r}. It has: {', '.join(labels)}. {_OWN_LABELS}")
    return [name if name in labels else spellings[name.casefold()] for name in names]
