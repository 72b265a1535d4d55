"""A run's output folder. Each file is replaced in one step, so a kill never leaves half of one."""

import json
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModel

from rubricate_core.atomic_files import exclusive, replacing_files
from rubricate_core.ready.exports import EXPORT_FILE, EXPORT_FILES

from ..errors import TrainingError
from ..exporting.model_export import add_export
from .model_files import CARD_FILE, RESULTS_FILE, check_room, gather_stopped_model, model_files, replacing_model

CHECKPOINT_VERSION = 4
_CHECKPOINT_FILE = "state.pt"


class OutputFolder:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self.checkpoint_dir = self.path / "checkpoint"
        self.results_file = self.path / RESULTS_FILE
        self.card_file = self.path / CARD_FILE

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Keep other runs out."""
        if self.path.is_file():
            raise TrainingError(f"--output_dir {self.path} is a file.")
        with ExitStack() as stack:
            try:
                stack.enter_context(exclusive(self.path, inside=True, salvage=self._gather_stopped_model))
            except BlockingIOError:
                raise
            except OSError as error:
                raise TrainingError(f"Cannot write to {self.path}: {error}") from error
            yield

    def open(self, resume_from: str | None, overwrite: bool) -> dict[str, Any] | None:
        """Check that the run may write here, and return the checkpoint to go on from, if any."""
        checkpoint = self._find_checkpoint(resume_from)
        own_checkpoint = self.checkpoint_dir / _CHECKPOINT_FILE
        goes_on_here = checkpoint is not None and checkpoint.resolve() == own_checkpoint.resolve()
        if not overwrite and not goes_on_here:
            if own_checkpoint.exists():
                raise TrainingError(
                    f"{self.path} holds an unfinished run. "
                    "Pass --resume_from_checkpoint to go on, or --overwrite_output_dir to start again."
                )
            if model_files(self.path):
                raise TrainingError(f"{self.path} already holds a model. Pass --overwrite_output_dir to replace it.")
        check_room(self.path)
        return None if checkpoint is None else _read_checkpoint(checkpoint)

    def finished_results(self) -> dict[str, Any] | None:
        if RESULTS_FILE in model_files(self.path) and not (self.checkpoint_dir / _CHECKPOINT_FILE).exists():
            return json.loads(self.results_file.read_text(encoding="utf-8"))
        return None

    def save_checkpoint(self, state: dict[str, Any]) -> None:
        with replacing_files(self.path) as staging:
            (folder := staging / self.checkpoint_dir.name).mkdir()
            torch.save({"version": CHECKPOINT_VERSION, **state}, folder / _CHECKPOINT_FILE)

    def save_model(self, model: Any) -> None:
        with replacing_model(self.path) as staging:
            model.save_pretrained(staging)

    def export(self) -> None:
        check_room(self.path, EXPORT_FILES)
        with replacing_files(self.path, EXPORT_FILE.__ne__) as staging:
            add_export(AutoModel.from_pretrained(self.path), self.path, staging)

    def finish(self, results: dict[str, Any], model_card: str) -> None:
        """Write the scores and the card, and drop the checkpoint, which is a pickle."""
        check_room(self.path, (CARD_FILE, RESULTS_FILE))
        with replacing_files(self.path, RESULTS_FILE.__eq__) as staging:
            (staging / self.results_file.name).write_text(json.dumps(results, indent=2) + "\n", encoding="utf-8")
            (staging / self.card_file.name).write_text(model_card, encoding="utf-8")
        (self.checkpoint_dir / _CHECKPOINT_FILE).unlink(missing_ok=True)
        if self.checkpoint_dir.exists() and not any(self.checkpoint_dir.iterdir()):
            self.checkpoint_dir.rmdir()

    def _gather_stopped_model(self) -> None:
        if (self.checkpoint_dir / _CHECKPOINT_FILE).exists():
            gather_stopped_model(self.path)

    def _find_checkpoint(self, resume_from: str | None) -> Path | None:
        if resume_from is None or resume_from.lower() == "false":
            return None
        is_latest = resume_from.lower() in ("latest", "true")
        place = self.path if is_latest else Path(resume_from)
        for path in (place, place / _CHECKPOINT_FILE, place / self.checkpoint_dir.name / _CHECKPOINT_FILE):
            if path.is_file():
                return path
        # A run that was killed before its first checkpoint starts again.
        if place.resolve() in (self.path.resolve(), self.checkpoint_dir.resolve()):
            return None
        raise TrainingError(f"There is no checkpoint at {resume_from}.")


def _read_checkpoint(path: Path) -> dict[str, Any]:
    try:
        state = torch.load(path, map_location="cpu", weights_only=True)
        version = state["version"]
    except Exception as error:  # torch raises many types for a file that is not its own
        raise TrainingError(f"{path} is damaged, or is no checkpoint ({type(error).__name__}).") from error
    if version > CHECKPOINT_VERSION:
        raise TrainingError(f"{path} has checkpoint version {version}, which needs a newer rubricate.")
    return state
