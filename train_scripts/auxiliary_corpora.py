"""Other corpora that INTENT learns from beside its own, each through its own head."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from datasets import DatasetInfo

from dataset_scripts import BUILDERS, corpus_kind, load_corpus
from modeling_common.batching import IGNORED_LABEL
from modeling_intent import IntentProcessor

from .errors import TrainingError
from .splits import Split

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class AuxiliaryCorpus:
    train: Split
    info: DatasetInfo


def load_auxiliary_corpora(
    names: Sequence[str], data_root: str | None, splits: str, limit: int | None, own_splits: Iterable[Split]
) -> list[AuxiliaryCorpus]:
    """Their training splits, without the documents of the run's own corpus, whose scores they would flatter."""
    own = {_letters(row) for split in own_splits for row in split.rows}
    return [_load(name, data_root, splits, limit, own) for name in names]


def _load(name: str, data_root: str | None, splits: str, limit: int | None, own: set[str]) -> AuxiliaryCorpus:
    data_dir = Path(data_root, name) if data_root and name in BUILDERS else None
    corpus = load_corpus(name, data_dir, splits, fill_splits=False)
    if "train" not in corpus or corpus_kind(corpus["train"]) != "abstracts":
        raise TrainingError(f"The auxiliary corpus {name} has no training split of labelled sentences.")
    whole = Split.of(corpus["train"])
    rows = [row for row in whole.rows if _letters(row) not in own]
    if not rows:
        raise TrainingError(f"Every document of the auxiliary corpus {name} is in --dataset already.")
    if len(rows) < len(whole.rows):
        logger.warning("Leaving out %d documents of %s that are in --dataset too.", len(whole.rows) - len(rows), name)
    return AuxiliaryCorpus(Split(rows[:limit], whole.labels), corpus["train"].info)


def join_examples(
    processor: IntentProcessor, own: list[dict[str, Any]], corpora: Sequence[AuxiliaryCorpus]
) -> list[dict[str, Any]]:
    """The run's own examples and those of `corpora`. Each has labels for its own head alone."""
    if not corpora:
        return own
    heads = range(len(corpora))
    examples = [{**one, "auxiliary_ids": [[IGNORED_LABEL] * len(heads)] * len(one["labels"])} for one in own]
    for own_head, corpus in enumerate(corpora):
        for row in corpus.train.rows:
            ignored = [IGNORED_LABEL] * len(row["labels"])
            example = processor.encode(row, ignored, [[-1]] * len(ignored) if "accepted_ids" in own[0] else None)
            by_head = [[label if head == own_head else IGNORED_LABEL for head in heads] for label in row["labels"]]
            examples.append({**example, "auxiliary_ids": by_head})
    return examples


def _letters(row: dict[str, Any]) -> str:
    """What two copies of a document share, however each was tokenised and split."""
    return "".join(filter(str.isalnum, "".join(row["sentences"]).casefold()))
