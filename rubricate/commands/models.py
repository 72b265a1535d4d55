"""`rubricate topics`, `rubricate path` and `rubricate export`."""

import argparse
import json
import os
from pathlib import Path
from typing import Any

from rubricate_core.ready.manifests import READY_MODELS
from rubricate_core.task import FIND_TASK, ROLES_TASK
from train_scripts.ready.folders import ready_model

from ..labellers import open_labeller
from ..loading import hide_library_progress_bars, load_model
from ..pipelines import DEFAULT_MODELS
from ..writers.destination import check_destination, claim_destination, open_destination
from ..writers.inputs import check_is_no_input
from ..writers.terminal import printable
from .shared import MODEL_HELP, add_output_flags, format_of, whole_number

_DEFAULT_WORDS = {"text": 10, "json": 10, "html": 30}


def add_commands(commands: Any) -> None:
    topics = commands.add_parser("topics", help="show the top words of each intent and each topic")
    topics.set_defaults(run=_show_topics)
    topics.add_argument(
        "model", nargs="?", default=DEFAULT_MODELS[ROLES_TASK], help=f"{MODEL_HELP} (default: %(default)s)"
    )
    topics.add_argument("--words", type=whole_number(1), metavar="N", help="by default 10, and 30 in a word cloud")
    topics.add_argument("--format", choices=list(_DEFAULT_WORDS), help="by default as PATH ends, or else text")
    add_output_flags(topics)

    path = commands.add_parser("path", help="print a ready model's folder, and fetch what it needs")
    path.set_defaults(run=_show_path)
    path.add_argument("name", choices=READY_MODELS)

    export = commands.add_parser("export", help="write a model as ONNX, with all that is needed to run it")
    export.set_defaults(run=_export)
    export.add_argument("model", help=MODEL_HELP)
    export.add_argument("--output", "-o", required=True, metavar="FOLDER", help="a new or an empty one")
    export.add_argument("--overwrite", action="store_true", help="replace the export in FOLDER")


def _show_topics(args: argparse.Namespace) -> None:
    output_format = args.format or format_of(args.output) or "text"
    if output_format not in _DEFAULT_WORDS:
        raise ValueError(f"Top words are written as {', '.join(_DEFAULT_WORDS)}, and not as {output_format}.")
    check_is_no_input(args.output, [args.model])
    check_destination(args.output, args.overwrite)
    work = open_labeller(None, args.model, quiet=True)[0].work
    if work.name == FIND_TASK:
        raise ValueError(f"Only INTENT has a topic model, and {args.model} is a model for find.")
    if work.name != ROLES_TASK:
        labels = ", ".join(work.config.labels or work.labels[:20])
        raise ValueError(
            f"Only INTENT has a topic model, and {args.model} is a SECTOR model. Its labels are: {labels}."
        )
    words = work.top_words(args.words or _DEFAULT_WORDS[output_format])
    with claim_destination(args.output), open_destination(args.output, args.overwrite) as output:
        if output_format == "html":
            from ..report.word_clouds import word_clouds

            output.write(word_clouds(words, os.path.basename(os.path.abspath(args.model))))
        else:
            output.write(json.dumps(words, indent=2) + "\n" if output_format == "json" else _as_text(words))


def _as_text(words: dict[str, Any]) -> str:
    lines = []
    for title, lists in (("Intents", words["intents"]), ("\nTopics", dict(enumerate(words["topics"])))):
        width = max(len(str(name)) for name in lists)
        lines += [title, *(f"  {name!s:<{width}}  {', '.join(own)}" for name, own in lists.items())]
    return printable("\n".join(lines)) + "\n"


def _show_path(args: argparse.Namespace) -> None:
    hide_library_progress_bars()
    print(ready_model(args.name))


def _export(args: argparse.Namespace) -> None:
    from train_scripts.exporting.standalone import export_model

    hide_library_progress_bars()
    if (model := load_model(args.model)).config.task == FIND_TASK:
        raise ValueError(f"{args.model} is a model for find, which runs without torch as it is, and has no export.")
    export_model(model, Path(args.output).expanduser(), args.overwrite)
    print(printable(f"Wrote the export to {args.output}."))
