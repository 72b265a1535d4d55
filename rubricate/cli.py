"""The `rubricate` command."""

import argparse
import logging
import os
import sys
from collections.abc import Sequence

from rubricate_core.reading.source import logger as reading_logger
from train_scripts.running.sharing import process_index

from . import __version__
from .commands import corpora, fitting, label_flags, models, serving
from .writers.terminal import printable

_INTERRUPTED = 130


class _Notices(logging.Handler):
    """Such as what the readers left out or guessed. A file's name may hold escape codes."""

    def emit(self, record: logging.LogRecord) -> None:
        if not process_index():
            from tqdm import tqdm

            tqdm.write(f"rubricate: {printable(record.getMessage())}", file=sys.stderr)


def main(argv: Sequence[str] | None = None) -> None:
    # The process is ours, so the Hugging Face libraries need not report on it. They read these as they load.
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_UPDATE_DOWNLOAD_COUNTS", "0")
    args = build_parser().parse_args(argv)
    notices = _Notices()
    loggers = (reading_logger, logging.getLogger(__package__), logging.getLogger("dataset_scripts"))
    for logger in loggers:
        logger.addHandler(notices)
    try:
        if status := args.run(args):
            sys.exit(status)
    except BrokenPipeError:
        # The reader has had enough. Python would complain again while it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (OSError, ValueError) as error:
        sys.exit(f"rubricate: error: {printable(str(error))}")
    except MemoryError:
        sys.exit("rubricate: error: out of memory. A lower --max-record-chars refuses the longest records.")
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    finally:
        for logger in loggers:
            logger.removeHandler(notices)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="rubricate", description="Show how a document is built.")
    parser.add_argument("--version", action="version", version=f"rubricate {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in (label_flags, fitting, serving, models, corpora):
        module.add_commands(commands)
    return parser
