"""Tell whether a checkpoint is this run's, and go on from one of an earlier release."""

import hashlib
import json
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from transformers import AutoModel

from dataset_scripts import BUILDERS
from rubricate_core.ready.cache import earlier_copy

from ..corpora.vocabulary import WORD_RULE, WordRule
from ..errors import TrainingError
from .output_folder import CHECKPOINT_VERSION
from .recipe import Recipe

logger = logging.getLogger(__name__)

Rows = list[dict[str, Any]]

# The ready models whose words or shape have changed since checkpoints of each version were written.
_TRAINED_AGAIN = {1: ("abstracts", "general"), 2: ("general", "papers")}
_WORD_RULES = {1: WordRule(whole_words=False, least_documents=1), 2: WordRule(least_documents=1)}


def fingerprint_of(settings: dict[str, Any], processes: int, learnt_from: Sequence[Rows]) -> dict[str, Any]:
    return {**settings, "num_processes": processes, "corpus": _hash(learnt_from), "words": list(WORD_RULE)}


def run_version(fingerprint: dict[str, Any]) -> int:
    """That of the checkpoints which the run began with. A resumed run keeps its fingerprint."""
    return CHECKPOINT_VERSION if "words" in fingerprint else 2 if "whole_words" in fingerprint else 1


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
    """Check a checkpoint's fingerprint. For an earlier version, set the recipe to make the model as it was then."""
    if (version := run_version(saved)) == CHECKPOINT_VERSION:
        check_same_run(saved, current)
        return
    args, folder = recipe.args, Path(recipe.args.output_dir)
    check_same_run(saved, {name: value for name, value in current.items() if name not in ("corpus", "words")})
    recipe.word_rule = _WORD_RULES[version]
    if has_model and all((folder / name).is_file() for name in ("config.json", "model.safetensors")):
        recipe.resumed_model = AutoModel.from_pretrained(folder)
    elif args.model_name_or_path in _TRAINED_AGAIN[version]:
        if (copy := earlier_copy(args.model_name_or_path, version)) is None:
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
