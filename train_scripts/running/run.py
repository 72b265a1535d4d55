"""A training run from flags to a finished model folder."""

import hashlib
import json
import logging
import sys
import time
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import datasets
import transformers
from accelerate import Accelerator
from accelerate.utils import set_seed

from dataset_scripts import BUILDERS, CorpusError, corpus_kind, load_corpus
from dataset_scripts.schema import SPLITS
from modeling_common.portable_model import upload_model_folder
from ready_models import READY_MODELS

from ..corpora.auxiliary_corpora import load_auxiliary_corpora
from ..corpora.splits import Split, across_processes
from ..errors import TrainingError
from .arguments import RunArguments
from .loop import TrainingLoop
from .model_card import LOCAL_FILES, model_card
from .output_folder import OutputFolder
from .processes import from_main_process, start_accelerator
from .recipe import Recipe

logger = logging.getLogger(__name__)

# These say where things are and what is shown. They leave the weights as they are, and are not recorded.
_INCIDENTAL_FLAGS = (
    "output_dir",
    "data_dir",
    "auxiliary_data_dir",
    "do_predict",
    "per_device_eval_batch_size",
    "save_steps",
    "vector_cache_dir",
    "resume_from_checkpoint",
    "overwrite_output_dir",
    "report_to",
    "disable_tqdm",
    "push_to_hub",
    "hub_model_id",
    "hub_private_repo",
    "model_license",
)


def run_command(recipe_class: type[Recipe[Any]], argv: Sequence[str] | None, description: str | None) -> None:
    """Parse the flags and train. A user's mistake ends in a message, not a traceback."""
    handler = logging.StreamHandler()
    package_logger = logging.getLogger(__package__)
    package_logger.addHandler(handler)
    package_logger.setLevel(logging.INFO)
    transformers.logging.disable_progress_bar()
    datasets.disable_progress_bars()
    try:
        parser = transformers.HfArgumentParser(recipe_class.arguments_class, description=description)  # type: ignore[arg-type]
        # parse_args_into_dataclasses would answer an unknown flag with a traceback.
        (args,) = parser.parse_dict(vars(parser.parse_args(argv)))
        train(recipe_class(args))
    except (TrainingError, CorpusError, OSError) as error:
        sys.exit(f"error: {error}")
    finally:
        package_logger.removeHandler(handler)


def train(recipe: Recipe[Any]) -> dict[str, Any]:
    """Train, score, and write the model folder. Returns what `results.json` holds."""
    args: RunArguments = recipe.args
    accelerator = start_accelerator(args)
    if not accelerator.is_main_process:
        logging.getLogger(__package__).setLevel(logging.ERROR)
    folder = OutputFolder(args.output_dir)
    try:
        results = from_main_process(accelerator, folder.finished_results) if args.resume_from_checkpoint else None
        if results is None or args.overwrite_output_dir:
            results = _train_and_score(recipe, accelerator, folder)
        else:
            _check_same_run(results["settings"], _settings(args))
            logger.info("The run in %s is finished already.", folder.path)
        if args.push_to_hub and accelerator.is_main_process:
            _push(args)
    finally:
        for tracker in accelerator.trackers:
            tracker.finish()
    accelerator.state.destroy_process_group()
    return results


def _train_and_score(recipe: Recipe[Any], accelerator: Accelerator, folder: OutputFolder) -> dict[str, Any]:
    args: RunArguments = recipe.args
    started = time.monotonic()
    checkpoint = from_main_process(
        accelerator, lambda: folder.open(args.resume_from_checkpoint, args.overwrite_output_dir)
    )
    splits, info = _load_splits(recipe)
    auxiliary = recipe.auxiliary_corpora = load_auxiliary_corpora(args, recipe.corpus_kind, splits.values())
    learnt_from = [splits["train"].rows, splits["validation"].rows, *(corpus.train.rows for corpus in auxiliary)]
    fingerprint = {
        **_settings(args),
        "num_processes": accelerator.num_processes,
        "corpus": hashlib.sha256(json.dumps(learnt_from).encode()).hexdigest(),
    }
    if checkpoint is not None:
        _check_same_run(checkpoint["fingerprint"], fingerprint)

    set_seed(args.seed)
    model, examples = recipe.prepare(splits["train"], splits["validation"])
    map_documents = across_processes(accelerator)
    accelerator.init_trackers("rubricate", {name: str(value) for name, value in _settings(args).items()})
    loop = TrainingLoop(
        accelerator,
        recipe,
        model,
        examples,
        lambda: recipe.validate(model, splits["validation"], map_documents),
        fingerprint,
    )
    progress = loop.run(checkpoint)
    recipe.calibrate(model, splits["validation"], map_documents)
    if accelerator.is_main_process:
        folder.save_model(model)

    scored = ("validation", "test") if args.do_predict else ("validation",)
    results: dict[str, Any] = {name: recipe.score(model, splits[name], map_documents, brief=False) for name in scored}
    results["validation"] |= recipe.score_auxiliary(model, splits["validation"], map_documents)
    results |= {
        "best_epoch": progress.best_epoch,
        "history": progress.history,
        "documents": {name: len(split.rows) for name, split in splits.items()},
        "base_model": _public_name(recipe.base_model()),
        "settings": _settings(args),
        "num_processes": accelerator.num_processes,
        "mixed_precision": accelerator.mixed_precision,
        "seconds_since_last_start": round(time.monotonic() - started),
    }
    if accelerator.is_main_process:
        folder.finish(results, model_card(model.config, args, info, results, auxiliary))
        shown = {name: round(value, 4) for name, value in results[scored[-1]].items() if isinstance(value, float)}
        logger.info("Saved epoch %d to %s. On the %s split: %s", progress.best_epoch, folder.path, scored[-1], shown)
    return results


def _load_splits(recipe: Recipe[Any]) -> tuple[dict[str, Split], datasets.DatasetInfo]:
    args: RunArguments = recipe.args
    corpus = load_corpus(args.dataset, args.data_dir, args.splits, seed=args.seed)
    if "train" not in corpus:
        raise TrainingError(f"{args.dataset} has no training split; it has {', '.join(map(str, corpus))}.")
    if (kind := corpus_kind(corpus["train"])) != recipe.corpus_kind:
        trainer = "train_intent" if kind == "abstracts" else "train_sector"
        raise TrainingError(f"{args.dataset} holds {kind}, and this trainer needs {recipe.corpus_kind}. Use {trainer}.")
    limits = dict(zip(SPLITS, (args.max_train_samples, args.max_eval_samples, args.max_eval_samples), strict=True))
    return {name: Split.of(corpus[name], limit) for name, limit in limits.items()}, corpus["train"].info


def _public_name(name: str | None) -> str | None:
    """A corpus's name or a Hub id as it is, but never a local path."""
    return LOCAL_FILES if name and name not in (*BUILDERS, *READY_MODELS) and Path(name).expanduser().exists() else name


def _settings(args: RunArguments) -> dict[str, Any]:
    settings = {name: value for name, value in asdict(args).items() if name not in _INCIDENTAL_FLAGS}
    for name in {"dataset", "encoder", "model_name_or_path"} & set(settings):
        settings[name] = _public_name(settings[name])
    if settings.get("auxiliary_datasets"):
        settings["auxiliary_datasets"] = list(map(_public_name, settings["auxiliary_datasets"]))
    return settings


def _check_same_run(saved: dict[str, Any], current: dict[str, Any]) -> None:
    changes = [
        "the corpus has changed" if name == "corpus" else f"{name} was {value!r} and is now {current[name]!r}"
        for name, value in saved.items()
        if current.get(name, value) != value
    ]
    if changes:
        raise TrainingError(f"Cannot resume, because this is another run: {'; '.join(changes)}.")


def _push(args: RunArguments) -> None:
    folder = Path(args.output_dir)
    repo_id = args.hub_model_id or folder.resolve().name
    try:
        upload_model_folder(folder, repo_id, private=args.hub_private_repo or None, commit_message="Add trained model")
    except Exception as error:  # the Hub client's errors share no base class across its versions
        raise TrainingError(
            f"The model is complete in {folder}, but pushing it to {repo_id} failed: {error}\n"
            "To push it without training again, repeat the command with --resume_from_checkpoint "
            "and without --overwrite_output_dir."
        ) from error
    logger.info("Pushed to %s.", repo_id)
