"""Score a saved model on a corpus, with the code that the trainers use."""

import logging
from collections.abc import Mapping
from typing import Any

from datasets import concatenate_datasets

from dataset_scripts import CorpusError, corpus_kind, load_corpus
from modeling_intent import IntentModel
from rubricate_core.task import FIND_TASK
from train_scripts.corpora.seen_documents import leak_warning
from train_scripts.corpora.splits import Split
from train_scripts.scoring.intent import score_intent
from train_scripts.scoring.sector import score_sector

from .pipelines import pipeline

logger = logging.getLogger(__name__)


def evaluate_model(
    model: Any,
    dataset: str,
    *,
    data_dir: str | None = None,
    splits: str = "official",
    split: str = "test",
    seed: int = 42,
    label_map: Mapping[str, str] | None = None,
    without_line_breaks: bool = False,
    fast: bool = False,
    device: str | None = None,
    batch_size: int | None = None,
    **sector_options: Any,
) -> dict[str, Any]:
    """The scores that `results.json` holds for a split. `split="all"` scores every document."""
    corpus = load_corpus(dataset, data_dir, splits, seed=seed, fill_splits=split != "all")
    if split != "all" and split not in corpus:
        raise CorpusError(f"{dataset} has no {split} split; it has {', '.join(map(str, corpus))}.")
    documents = concatenate_datasets(list(corpus.values())) if split == "all" else corpus[split]
    loaded: Any = pipeline(model=model, device=device, fast=fast).model
    if loaded.config.task == FIND_TASK:
        raise ValueError("A model for find is not scored on a corpus. `fit --task find` reports on its examples.")
    is_intent = isinstance(loaded, IntentModel)
    if (kind := corpus_kind(documents)) != ("abstracts" if is_intent else "articles"):
        raise CorpusError(f"{dataset} holds {kind}, which a model for {loaded.config.task} cannot be scored on.")
    if is_intent and (sector_options or without_line_breaks):
        raise ValueError(f"{', '.join(sector_options) or 'without_line_breaks'} applies only to SECTOR models.")
    rows = Split.of(documents).without_line_breaks() if without_line_breaks else Split.of(documents)
    score: Any = score_intent if is_intent else score_sector
    scores = score(loaded, rows, label_map=label_map, batch_size=batch_size, **sector_options)
    if scores["seen_documents"]:
        logger.warning(leak_warning(scores["seen_documents"], len(rows.rows), split))
    return {"split": split, "documents": len(rows.rows), **scores}
