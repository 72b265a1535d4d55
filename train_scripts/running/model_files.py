"""Tell a model's files from the user's own in one folder. Only the first are ever replaced or deleted."""

import inspect
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from modeling_common.code_copy import flat_code, saved_code
from modeling_common.finder import FinderModel
from modeling_intent import IntentModel
from modeling_sector import SectorModel
from rubricate_core.atomic_files import replacing_files
from rubricate_core.ready.exports import EXPORT_FILES, exported_files
from rubricate_core.titles.ranker import RANKER_FILE

CARD_FILE, RESULTS_FILE = "README.md", "results.json"
_DATA_FILES = (
    *("config.json", "model.safetensors", "processor_config.json"),
    *("tokenizer.json", "tokenizer_config.json", "counting_tokenizer.json", RANKER_FILE),
)
_OUR_TAG = re.compile(r"---\n(?:(?!---).*\n)*?tags:\s*[-\[] ?rubricate\b")


def model_files(folder: Path) -> set[str]:
    """The names of those that we wrote there."""
    if not (names := saved_code(folder)):
        return names
    names.update(_DATA_FILES, exported_files(folder))
    # After a kill, the files that import these may be missing.
    names.update(name for name, code in _todays_code().items() if _text_of(folder / name) == code)
    names.update([CARD_FILE] if _OUR_TAG.match(_text_of(folder / CARD_FILE)) else ())
    with suppress(OSError, ValueError, TypeError):
        keys = set(json.loads((folder / RESULTS_FILE).read_bytes()))
        names.update([RESULTS_FILE] if {"task", "per_label"} <= keys or {"history", "best_epoch"} <= keys else ())
    return {name for name in names if (folder / name).exists()}


def check_room(folder: Path, names: Iterable[str] | None = None) -> None:
    """No file of the user's may have one of these names: by default, one that any model could need."""
    if names is None:
        names = (*_DATA_FILES, *EXPORT_FILES, CARD_FILE, RESULTS_FILE, *_todays_code())
    for name in sorted(set(names) - model_files(folder)):
        if (folder / name).exists() or (folder / name).is_symlink():
            raise FileExistsError(
                f"{folder / name} was not written by rubricate, and a model has a file of that name. "
                "Move it, or choose a new folder."
            )


@contextmanager
def replacing_model(folder: Path) -> Iterator[Path]:
    """An empty folder to save a model in, whose files then take the place of the earlier model's in `folder`."""
    with replacing_files(folder, _moving_order) as staging:
        yield staging
        check_room(folder, written := {file.name for file in staging.iterdir()})
        outdated = model_files(folder) - written
    for name in outdated:
        (folder / name).unlink(missing_ok=True)


def gather_stopped_model(folder: Path) -> None:
    """Up to 0.3 the config moved in last, so a kill could leave the other files with nothing to show whose they are."""
    for staging in (folder / ".staging", *folder.glob(".partial-*/new"), *folder.glob(".partial-*")):
        names = [file.name for file in staging.glob("*")] if saved_code(staging) else []
        # A name in both is the user's file, or that of an earlier model which is still whole.
        if names and not any((folder / name).exists() for name in names):
            # The weights may be half written, and the checkpoint has them.
            moved = set(names) - {"model.safetensors"}
            for name in sorted(moved, key="config.json".__eq__):
                (staging / name).replace(folder / name)
            # If the writing had not ended, some code may have nothing that imports it.
            for name in moved - model_files(folder):
                (folder / name).replace(staging / name)


def _moving_order(name: str) -> int:
    """After a kill, the config shows whose the files are, and nothing loads a model that lacks its weights."""
    return {"config.json": 0, "export.json": 1, "model.safetensors": 3}.get(name, 2)


def _todays_code() -> dict[str, str]:
    files = (Path(inspect.getfile(model)) for model in (IntentModel, SectorModel, FinderModel))
    return {name: code for file in files for name, code in flat_code(file).items()}


def _text_of(file: Path) -> str:
    return file.read_text(encoding="utf-8", errors="replace") if file.is_file() else ""
