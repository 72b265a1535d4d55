"""A training run from flags to a finished model folder."""

import importlib.metadata
import logging
import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import Any

import datasets
import transformers
from accelerate import Accelerator
from accelerate.utils import set_seed

from dataset_scripts import BUILDERS, CorpusError, corpus_kind, load_corpus
from dataset_scripts.chemical import WITH_REPEATS, Chemical
from dataset_scripts.schema import SPLITS
from dataset_scripts.splits import fill_missing_splits
from rubricate_core.ready.manifests import READY_MODELS

from ..corpora.auxiliary_corpora import load_auxiliary_corpora
from ..corpora.seen_documents import leak_warning
from ..corpora.splits import Split
from ..errors import TrainingError
from .accelerator import start_accelerator
from .arguments import RunArguments
from .loop import TrainingLoop
from .model_card import LOCAL_FILES, card_hash, corrected_card, describe_corpus, model_card
from .output_folder import OutputFolder
from .publishing import check_license, open_repository, push, repo_id_of
from .recipe import Recipe
from .resuming import check_same_run, fingerprint_of, prepare_resume, run_version
from .sharing import from_first, map_documents

logger = logging.getLogger(__name__)
_PACKAGE = __name__.partition(".")[0]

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
    "model_license_name",
    "teacher_cache_dir",
)
_NAMING_FLAGS = {
    *("dataset", "auxiliary_datasets", "unlabelled"),
    *("encoder", "model_name_or_path", "teacher", "counting_tokenizer", "word_vectors"),
}
_LIBRARIES = ("rubricate", "transformers", "torch", "datasets", "accelerate", "tokenizers")

Results = dict[str, Any]


def run_command(recipe_class: type[Recipe[Any]], argv: Sequence[str] | None, description: str | None) -> None:
    """Parse the flags and train. A user's mistake ends in a message, not a traceback."""
    handler = logging.StreamHandler()
    package_logger = logging.getLogger(_PACKAGE)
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
    recipe.map_documents = map_documents
    if not accelerator.is_main_process:
        logging.getLogger(_PACKAGE).setLevel(logging.ERROR)
    check_license(args)
    folder = OutputFolder(args.output_dir)
    with ExitStack() as stack:
        stack.callback(lambda: [tracker.finish() for tracker in accelerator.trackers])
        from_first(lambda: stack.enter_context(folder.claimed()))
        repo_id = from_first(lambda: open_repository(args)) if args.push_to_hub else repo_id_of(args)
        results = from_first(folder.finished_results) if args.resume_from_checkpoint else None
        if results is None or args.overwrite_output_dir:
            results = _train_and_score(recipe, accelerator, folder, repo_id)
        else:
            check_same_run(results["settings"], _settings(args))
            logger.info("The run in %s is finished already.", folder.path)
            from_first(lambda: _correct_card(folder, args, results, repo_id))
        if args.push_to_hub and accelerator.is_main_process:
            push(folder, repo_id)
    accelerator.state.destroy_process_group()
    return results


def _train_and_score(recipe: Recipe[Any], accelerator: Accelerator, folder: OutputFolder, repo_id: str) -> Results:
    args: RunArguments = recipe.args
    started, settings = time.monotonic(), _settings(args)
    checkpoint = from_first(lambda: folder.open(args.resume_from_checkpoint, args.overwrite_output_dir))
    splits, info, origin = _load_splits(recipe, checkpoint and run_version(checkpoint["fingerprint"]))
    auxiliary = recipe.auxiliary_corpora = load_auxiliary_corpora(args, recipe.corpus_kind, splits.values())
    recipe.held_out = [splits["test"]]
    learnt_from = [splits["train"].rows, splits["validation"].rows, *(corpus.train.rows for corpus in auxiliary)]
    fingerprint, base_model = (
        fingerprint_of(settings, accelerator.num_processes, learnt_from),
        _public_name(recipe.base_model()),
    )
    if checkpoint is not None:
        prepare_resume(recipe, checkpoint["fingerprint"], fingerprint, learnt_from, bool(checkpoint["best_weights"]))
        fingerprint = checkpoint["fingerprint"]

    set_seed(args.seed)
    model, examples = recipe.prepare(splits["train"], splits["validation"])
    model.config.mean_loss = False  # the loop weighs documents, and not predictions
    accelerator.init_trackers("rubricate", {name: str(value) for name, value in settings.items()})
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
    results: Results = {name: recipe.score(model, splits[name], map_documents, brief=False) for name in scored}
    results["validation"] |= recipe.score_auxiliary(model, splits["validation"], map_documents)
    for name in scored:
        if results[name]["seen_documents"]:
            logger.warning(leak_warning(results[name]["seen_documents"], len(splits[name].rows), name))
    others = zip(settings["auxiliary_datasets"] or (), auxiliary, strict=True)
    results |= {
        "best_epoch": progress.best_epoch,
        "history": progress.history,
        "documents": {name: len(split.rows) for name, split in splits.items()},
        "splits": origin,
        "corpora": [
            describe_corpus(settings["dataset"], info, len(splits["train"].rows)),
            *(describe_corpus(name, other.info, len(other.train.rows)) for name, other in others),
        ],
        "base_model": base_model,
        "settings": settings,
        "versions": {name: importlib.metadata.version(name) for name in _LIBRARIES},
        "num_processes": accelerator.num_processes,
        "mixed_precision": accelerator.mixed_precision,
        "seconds_since_last_start": round(time.monotonic() - started),
    }
    card = model_card(model.config, args, results, repo_id)
    results["card_hash"] = card_hash(card)
    if accelerator.is_main_process:
        folder.export()
        folder.finish(results, card)
        shown = {name: round(value, 4) for name, value in results[scored[-1]].items() if isinstance(value, float)}
        logger.info("Saved epoch %d to %s. On the %s split: %s", progress.best_epoch, folder.path, scored[-1], shown)
    return results


def _correct_card(folder: OutputFolder, args: RunArguments, results: Results, repo_id: str) -> None:
    written = folder.card_file.read_text(encoding="utf-8") if folder.card_file.exists() else ""
    if written or "corpora" in results:
        card = corrected_card(written, transformers.AutoConfig.from_pretrained(folder.path), args, results, repo_id)
        if not written or card_hash(written) == results.get("card_hash"):
            results["card_hash"] = card_hash(card)
        folder.finish(results, card)


def _load_splits(recipe: Recipe[Any], resumed_version: Any) -> tuple[dict[str, Split], datasets.DatasetInfo, str]:
    """Also says, for the card, where the splits come from."""
    args: RunArguments = recipe.args
    corpus = load_corpus(args.dataset, args.data_dir, args.splits, fill_splits=False)
    if args.dataset == "chemical" and resumed_version in (1, 2):
        (builder := Chemical(args.data_dir, config_name=WITH_REPEATS)).download_and_prepare()
        corpus = builder.as_dataset()
    if "train" not in corpus:
        raise TrainingError(f"{args.dataset} has no training split; it has {', '.join(map(str, corpus))}.")
    if (kind := corpus_kind(corpus["train"])) != recipe.corpus_kind:
        trainer = "train_intent" if kind == "abstracts" else "train_sector"
        raise TrainingError(f"{args.dataset} holds {kind}, and this trainer needs {recipe.corpus_kind}. Use {trainer}.")
    if args.splits == "paper" or args.dataset == "chemical":
        origin = "The corpus was cut at random, 60/20/20."
    elif made := [name for name in SPLITS if name not in corpus]:
        origin = f"For {' and for '.join(made)}, a tenth of the documents was drawn at random, with seed {args.seed}."
    else:
        origin = "The splits are the corpus's own."
    corpus = fill_missing_splits(corpus, args.seed)
    limits = dict(zip(SPLITS, (args.max_train_samples, args.max_eval_samples, args.max_eval_samples), strict=True))
    splits = {name: Split.of(corpus[name], limit, args.leave_out_ids) for name, limit in limits.items()}
    return splits, corpus["train"].info, origin


def _public_name(name: str | None) -> str | None:
    """A corpus's name or a Hub id as it is, but never a local path."""
    return LOCAL_FILES if name and name not in (*BUILDERS, *READY_MODELS) and Path(name).expanduser().exists() else name


def _settings(args: RunArguments) -> dict[str, Any]:
    settings = {name: value for name, value in asdict(args).items() if name not in _INCIDENTAL_FLAGS}
    for name in _NAMING_FLAGS.intersection(settings):
        value = settings[name]
        settings[name] = list(map(_public_name, value)) if isinstance(value, list) else _public_name(value)
    return settings
