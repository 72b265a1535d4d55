"""The flags of `rubricate roles`, `rubricate sections` and `rubricate find`."""

import argparse
from collections.abc import Callable
from typing import Any

from rubricate_core.reading.formats import INPUT_FORMATS
from rubricate_core.reading.options import MAX_RECORD_CHARS
from rubricate_core.sections.section_options import SEGMENTATION_METHODS, TITLE_KINDS
from rubricate_core.task import FIND_TASK, ROLES_TASK, SECTIONS_TASK

from ..pipelines import DEFAULT_MODELS
from ..writers import CHAPTER_FORMATS, OUTPUT_FORMATS
from .label import label_files
from .labels_file import read_labels_file
from .shared import MODEL_HELP, add_llm_flags, add_output_flags, text_encoding, whole_number


class _LabelsFile(argparse.Action):
    def __call__(self, parser: Any, args: argparse.Namespace, path: Any, flag: str | None = None) -> None:
        try:
            args.labels_file, args.candidate_labels = path, read_labels_file(path)
        except argparse.ArgumentTypeError as error:
            raise argparse.ArgumentError(self, str(error)) from error


def add_commands(commands: Any) -> None:
    roles = commands.add_parser("roles", help="label each sentence of each abstract with its role")
    _add_common_flags(roles, ROLES_TASK)
    _add_model_flags(roles, ROLES_TASK)

    sections = commands.add_parser("sections", help="split each document into sections, and name their topics")
    _add_common_flags(sections, SECTIONS_TASK)
    _add_model_flags(sections, SECTIONS_TASK)
    llm = add_llm_flags(sections, "writes the titles")
    llm.add_argument("--summaries", action="store_true", default=None, help="add a sentence for each section")
    sizes = sections.add_argument_group("sections")
    sizes.add_argument("--num-sections", type=whole_number(1), metavar="N", help="exactly so many")
    sizes.add_argument("--minutes", type=float, metavar="N", help="sections of about this length, for input with times")
    sizes.add_argument("--depth", type=whole_number(1), metavar="N", help="2 or 3 gives an outline with subsections")
    sizes.add_argument(
        "--titles",
        choices=TITLE_KINDS,
        help="phrases from the text, or written by a small language model, which is the default for English chapters",
    )
    sizes.add_argument(
        "--min-chars",
        type=whole_number(0),
        metavar="N",
        help="join shorter sections, where the text allows it",
    )
    sizes.add_argument("--max-chars", type=whole_number(1), metavar="N", help="cut sections so that none is longer")
    sizes.add_argument("--max-tokens", type=whole_number(1), metavar="N", help="the same in tokens")
    sizes.add_argument("--tokenizer", help="the Hub id or folder that counts tokens; by default the model's own")
    sizes.add_argument(
        "--overlap-chars",
        type=whole_number(0),
        metavar="N",
        help="where a limit cuts a section, repeat whole sentences of up to N characters",
    )
    sizes.add_argument(
        "--split-at-headings",
        action=argparse.BooleanOptionalAction,
        help="by default each written heading opens a section",
    )
    sizes.add_argument(
        "--context",
        dest="return_context",
        action="store_true",
        default=None,
        help="add each chunk's id, parent, keywords and context",
    )
    sizes.add_argument("--method", choices=SEGMENTATION_METHODS, help="in place of the model's own")
    sizes.add_argument("--boundary-threshold", type=float, metavar="P", help="from 0 to 1; lower gives more sections")
    sizes.add_argument(
        "--embeddings", dest="return_embeddings", action="store_true", help="add each section's topic embedding (jsonl)"
    )

    find = commands.add_parser("find", help="say where each document answers each label, or that it does not")
    _add_common_flags(find, FIND_TASK)
    find.set_defaults(only=[], explain=False, fast=False, device=None)
    wanted = find.add_argument_group("what to find")
    _add_label_flags(wanted, str)
    wanted.add_argument(
        "--examples",
        action="append",
        metavar="PATH",
        help="a corrected workbook, or the report's download; repeat it for more",
    )
    wanted.add_argument("--model", help="contracts, or a folder or Hub id from `rubricate fit --task find`")
    wanted.add_argument("--top-k", type=whole_number(1), metavar="N", help="passages for each label (default: 3)")
    add_llm_flags(find, "settles the unsure cells")


def _add_common_flags(parser: argparse.ArgumentParser, task: str) -> None:
    parser.set_defaults(run=label_files, task=task, examples=None)
    reading = parser.add_argument_group("input")
    reading.add_argument("files", nargs="*", metavar="FILE", help="files or folders; - or none reads standard input")
    reading.add_argument("--include", action="append", metavar="GLOB", help="read only such files; repeat it for more")
    reading.add_argument("--exclude", action="append", metavar="GLOB", help="leave such files or folders out")
    reading.add_argument(
        "--input-format",
        choices=INPUT_FORMATS,
        help="by default the content decides; `table` is a table as one document",
    )
    reading.add_argument(
        "--encoding", type=text_encoding, metavar="NAME", help="such as cp1250; by default it is detected"
    )
    reading.add_argument("--text-column", metavar="NAME", help="the column, key or tag that holds the text")
    reading.add_argument("--id-column", metavar="NAME", help="the one that holds the id")
    reading.add_argument(
        "--max-record-chars", type=whole_number(1), default=MAX_RECORD_CHARS, metavar="N", help="default: %(default)s"
    )

    writing = parser.add_argument_group("output")
    add_output_flags(writing)
    formats = (*OUTPUT_FORMATS, *(CHAPTER_FORMATS if task == SECTIONS_TASK else ()))
    writing.add_argument("--format", choices=formats, help="by default as PATH ends, or else text")
    writing.add_argument("--wide", action="store_true", help="one row a record and one column a label")
    if task != FIND_TASK:
        writing.add_argument(
            "--only", action="append", default=[], metavar="LABEL", help="keep these; repeat it, or use commas"
        )
        writing.add_argument("--explain", action="store_true", help="add what the report's figures show (jsonl)")
    writing.add_argument("--resume", action="store_true", help="go on with a stopped run for the same PATH")
    writing.add_argument("--quiet", "-q", action="store_true", help="show no progress")


def _add_label_flags(group: Any, shown: Callable[[str], str]) -> None:
    own = group.add_mutually_exclusive_group()
    own.add_argument("--labels", dest="candidate_labels", metavar="NAMES", help=shown("your own, with commas between"))
    own.add_argument(
        "--labels-file",
        action=_LabelsFile,
        metavar="PATH",
        help=shown("the same, with a line `name: description` for each; or as JSON, YAML or CSV"),
    )


def _add_model_flags(parser: argparse.ArgumentParser, task: str) -> None:
    model = parser.add_argument_group("model")
    model.add_argument("--model", default=DEFAULT_MODELS[task], help=f"{MODEL_HELP} (default: %(default)s)")
    # For roles they only lead to the error that says what to do.
    _add_label_flags(model, str if task == SECTIONS_TASK else lambda _: argparse.SUPPRESS)
    model.add_argument("--fast", action="store_true", help="run the encoder in lower precision, where that is faster")
    model.add_argument(
        "--device", help="such as cpu or cuda:0; by default a GPU if there is one and the model gains from it"
    )
    model.add_argument("--batch-size", type=whole_number(1), metavar="N", help="by default, by length")
