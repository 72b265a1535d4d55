"""`rubricate roles` and `rubricate sections`."""

import argparse
import os
import sys
from collections.abc import Iterator
from itertools import islice
from typing import Any

from train_scripts.running.team import Team

from ..journal import Journal, group_hash
from ..labelling import can_explain, label_records, layout_for, model_labels, span_key
from ..pipelines import SECTIONS_TASK, pipeline
from ..readers import STANDARD_INPUT, ReadOptions, Record, read_records
from ..writers import Labelled, write_records
from ..writers.destination import check_destination, goes_to_file, is_ordinary_file, open_destination
from .progress import Progress
from .shared import format_of, hide_library_progress_bars

_PIPELINE_FLAGS = (
    "min_chars",
    "max_chars",
    "max_tokens",
    "tokenizer",
    "method",
    "boundary_threshold",
    "batch_size",
    "split_at_headings",
    "overlap_chars",
    "return_context",
)

# A group's input hash, and its results.
Done = tuple[str, list[Labelled]]


def label_files(args: argparse.Namespace) -> int:
    """Returns the exit status. All that can be checked without the model is checked first."""
    team, files = Team.of_this_process(), args.files or [STANDARD_INPUT]
    output_format = _output_format(args)
    _check_files(args, files, team)
    reading = ReadOptions(
        args.task == SECTIONS_TASK,
        args.input_format,
        args.text_column,
        args.id_column,
        args.max_record_chars,
        args.encoding,
    )
    records = read_records(files, reading, leave_out=[args.output or "/dev/stdout"])

    hide_library_progress_bars()
    labeller = pipeline(args.task, args.model, device=args.device or team.device(), fast=args.fast)
    options = _pipeline_options(args, labeller, output_format)
    layout = layout_for(
        labeller,
        only=_known_labels(args.only, model_labels(labeller)),
        wide=args.wide,
        colour=not args.output and sys.stdout.isatty() and not os.environ.get("NO_COLOR"),
        byte_order_mark=goes_to_file(args.output),
    )
    journal = Journal(args.output, _settings(args, labeller, options)) if is_ordinary_file(args.output) else None
    with team.joined(), Progress(span_key(labeller), quiet=args.quiet or team.rank > 0) as progress:
        finished = team.from_first(lambda: _open_journal(journal, args.resume))
        groups = _label_groups(labeller, records, options, team, finished, progress)
        results: Iterator[Labelled] = (result for _, own in groups for result in own)
        if journal or team.rank > 0:
            for done in groups:  # only the first process gets any
                journal.append(*done)  # type: ignore[union-attr]
        if team.rank > 0:
            return 0
        with open_destination(args.output) as output:
            write_records(output, progress.tally(journal.results() if journal else results), output_format, layout)
        if journal:
            journal.remove()
    print(progress.summary(), file=sys.stderr)
    return 1 if progress.broken else 0


def _label_groups(
    labeller: Any,
    records: Iterator[Record],
    options: dict[str, Any],
    team: Team,
    finished: list[str],
    progress: Progress,
) -> Iterator[Done]:
    """The groups follow from the input alone, so results are the same after a kill and with any number of processes."""
    from modeling_common.batching import in_groups

    groups = in_groups(records, lambda record: record.size, options.get("batch_size", 0))
    for expected in finished:
        if group_hash(group := next(groups, [])) != expected:
            raise ValueError("Cannot resume, because the input has changed. Without --resume it starts again.")
        progress.skip(len(group))
    while turn := list(islice(groups, team.size)):
        own = turn[team.rank] if team.rank < len(turn) else []
        gathered = team.gather((group_hash(own), label_records(labeller, own, **options)))
        for group, done in zip(turn, gathered, strict=False):
            if done[0] != group_hash(group):
                raise ValueError("The processes read different input. Each machine needs the same files.")
            progress.advance(len(group))
            yield done


def _open_journal(journal: Journal | None, resume: bool) -> list[str]:
    if journal and resume:
        return journal.resume()
    if journal and journal.path.exists():
        print("Starting again. --resume would have gone on with the stopped run.", file=sys.stderr)
        journal.remove()
    return []


def _output_format(args: argparse.Namespace) -> str:
    additions = {"--explain": args.explain, "--embeddings": getattr(args, "return_embeddings", False)}
    default = "csv" if args.wide else "jsonl" if any(additions.values()) else "text"
    output_format = args.format or format_of(args.output) or default
    if args.wide and output_format in ("text", "html"):
        raise ValueError("--wide needs --format csv, markdown, jsonl or json.")
    has_room = output_format in ("jsonl", "json") and not args.wide
    for flag, is_given in additions.items():
        if is_given and not has_room and (flag, output_format) != ("--explain", "html"):
            raise ValueError(f"{flag} needs --format jsonl or json, without --wide.")
    return output_format


def _check_files(args: argparse.Namespace, files: list[str], team: Team) -> None:
    if not args.files and (sys.stdin is None or sys.stdin.isatty()):
        raise ValueError("Name a file or a folder, or pipe text in.")
    if STANDARD_INPUT in files and team.size > 1:
        raise ValueError("Several processes cannot share standard input. Name the files.")
    if args.resume and not is_ordinary_file(args.output):
        raise ValueError("--resume needs --output, with the file that the stopped run was to write.")
    if team.rank == 0:
        check_destination(args.output)
    existing = filter(os.path.isfile, files) if args.output and os.path.isfile(args.output) else ()
    if any(os.path.samefile(file, args.output) for file in existing):
        raise ValueError(f"--output would overwrite the input {args.output}.")


def _pipeline_options(args: argparse.Namespace, labeller: Any, output_format: str) -> dict[str, Any]:
    options = {name: value for name in _PIPELINE_FLAGS if (value := getattr(args, name, None)) is not None}
    if "tokenizer" in options and "max_tokens" not in options:
        raise ValueError("--tokenizer counts tokens for --max-tokens, which is missing.")
    if "max_tokens" in options and labeller.tokenizer is None and "tokenizer" not in options:
        raise ValueError("This model has no tokenizer, so --max-tokens needs --tokenizer.")
    if getattr(args, "return_embeddings", False):
        options["return_embeddings"] = True
    if args.explain or (output_format == "html" and can_explain(labeller)):
        options["explain"] = True
    labeller("", **options)  # checks them
    return options


def _known_labels(wanted: list[str], labels: list[str]) -> list[str]:
    spellings = {label.casefold(): label for label in labels}
    names = [name.strip() for text in wanted for name in ([text] if text.casefold() in spellings else text.split(","))]
    if unknown := [name for name in names if name.casefold() not in spellings]:
        raise ValueError(f"--only: the model has no label {unknown[0]!r}. It has: {', '.join(labels)}.")
    return [name if name in labels else spellings[name.casefold()] for name in names]


def _settings(args: argparse.Namespace, labeller: Any, options: dict[str, Any]) -> dict[str, Any]:
    """All but the input that the results depend on. The weights' sum tells a model that was trained again."""
    weights = sum(float(weight.detach().flatten()[:8].double().sum()) for weight in labeller.model.parameters())
    return {"model": [model_labels(labeller), round(weights, 6)], "fast": args.fast, **options}
