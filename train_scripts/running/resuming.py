"""Tell whether a checkpoint is this run's, and go on from one of version 1."""

import hashlib
import json
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from transformers import AutoModel

from dataset_scripts import BUILDERS
from ready_models.cache import first_format_copy

from ..errors import TrainingError
from .recipe import Recipe

logger = logging.getLogger(__name__)

Rows = list[dict[str, Any]]

# The ready models whose words or shape have changed since checkpoints of version 1 were written.
_TRAINED_AGAIN = ("abstracts", "general")


def fingerprint_of(settings: dict[str, Any], processes: int, learnt_from: Sequence[Rows]) -> dict[str, Any]:
    return {**settings, "num_processes": processes, "corpus": _hash(learnt_from), "whole_words": True}


def check_same_run(saved: dict[str, Any], current: dict[str, Any]) -> None:
    """A flag that `saved` lacks did not exist then, so it had no value."""
    changes = [
        "the corpus has changed" if name == "corpus" else f"{name} was {saved.get(name)!r} and is now {value!r}"
        for name, value in current.items()
        if saved.get(name) != value
    ]
    if changes:
        raise TrainingError(f"Cannot resume, because this is another run: {'; '.join(changes)}.")


def prepare_resume(
    recipe: Recipe[Any], saved: dict[str, Any], current: dict[str, Any], learnt_from: Sequence[Rows], has_model: bool
) -> None:
    """Check a checkpoint's fingerprint. For version 1, set the recipe to make the model as it was made then."""
    if "whole_words" in saved:
        check_same_run(saved, current)
        return
    args, folder = recipe.args, Path(recipe.args.output_dir)
    check_same_run(saved, {name: value for name, value in current.items() if name not in ("corpus", "whole_words")})
    recipe.whole_words = False
    if has_model and (folder / "config.json").is_file():
        recipe.resumed_model = AutoModel.from_pretrained(folder)
    elif args.model_name_or_path in _TRAINED_AGAIN:
        if (copy := first_format_copy(args.model_name_or_path)) is None:
            raise TrainingError(
                f"Cannot resume: the run started from an earlier `{args.model_name_or_path}`, "
                "which is no longer in the cache. --overwrite_output_dir starts again."
            )
        args.model_name_or_path = str(copy)

    strict = [[{key: row[key] for key in row if key != "accepted_labels"} for row in rows] for rows in learnt_from]
    if saved["corpus"] not in (current["corpus"], _hash(strict)):
        # Users' own files may now be read a little differently. The saved model still has its own words and labels.
        if args.dataset in BUILDERS or recipe.resumed_model is None:
            check_same_run(saved, {"corpus": current["corpus"]})
        logger.warning("The corpus reads differently than when the run began. Going on with it as it reads now.")


def _hash(learnt_from: Sequence[Rows]) -> str:
    return hashlib.sha256(json.dumps(learnt_from).encode()).hexdigest()
