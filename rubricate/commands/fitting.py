"""`rubricate fit`."""

import argparse
from typing import Any

from train_scripts.errors import TrainingError

from ..loading import hide_library_progress_bars
from ..writers.terminal import printable


def add_commands(commands: Any) -> None:
    fit = commands.add_parser("fit", help="learn your own labels from a few labelled documents")
    fit.set_defaults(run=_fit)
    fit.add_argument("files", nargs="+", metavar="FILE", help="labelled files or folders, such as a corrected workbook")
    fit.add_argument("--output", "-o", required=True, metavar="FOLDER", help="where the model goes")
    fit.add_argument(
        "--task", choices=["roles", "sections", "find"], help="needed for find, and where the file does not say"
    )
    fit.add_argument("--encoder", help="a sentence encoder's Hub id or folder; by default one that suits the language")
    fit.add_argument("--small", action="store_true", help="on static word pieces: far quicker, a little less accurate")
    fit.add_argument("--overwrite", action="store_true", help="replace the model in FOLDER")
    fit.add_argument("--quiet", "-q", action="store_true", help="show no progress")


def _fit(args: argparse.Namespace) -> None:
    from train_scripts.fitting.fit_model import fit

    hide_library_progress_bars()
    options = {name: getattr(args, name) for name in ("encoder", "small", "overwrite", "quiet")}
    try:
        print(printable(str(fit(args.files, args.output, args.task, **options))))
    except TrainingError as error:
        raise ValueError(str(error)) from error
