"""Other corpora that a model learns from beside its own."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from datasets import DatasetInfo

from dataset_scripts import BUILDERS, corpus_kind, load_corpus
from dataset_scripts.schema import Kind
from modeling_common.batching import IGNORED_LABEL
from modeling_intent import IntentProcessor

from ..errors import TrainingError
from ..running.arguments import RunArguments
from .seen_documents import document_key
from .splits import Split

logger = logging.getLogger(__name__)

_NEEDED = {"abstracts": "labelled sentences", "articles": "articles"}


@dataclass(frozen=True)
class AuxiliaryCorpus:
    train: Split
    info: DatasetInfo
    validation: Split | None = None


def load_auxiliary_corpora(args: RunArguments, kind: Kind, own_splits: Iterable[Split]) -> list[AuxiliaryCorpus]:
    """Without the documents of the run's own corpus, whose scores they would flatter."""
    own = {document_key(row) for split in own_splits for row in split.rows} if args.auxiliary_datasets else set()
    return [_load(name, args, kind, own) for name in args.auxiliary_datasets or ()]


def _load(name: str, args: RunArguments, kind: Kind, own: set[str]) -> AuxiliaryCorpus:
    data_dir = Path(args.auxiliary_data_dir, name) if args.auxiliary_data_dir and name in BUILDERS else None
    corpus = load_corpus(name, data_dir, args.splits, fill_splits=False)
    if "train" not in corpus or corpus_kind(corpus["train"]) != kind:
        raise TrainingError(f"The auxiliary corpus {name} has no training split of {_NEEDED[kind]}.")
    whole = Split.of(corpus["train"], None, args.leave_out_ids)
    rows = [row for row in whole.rows if document_key(row) not in own]
    if not rows:
        raise TrainingError(f"Every document of the auxiliary corpus {name} is in --dataset already.")
    if len(rows) < len(whole.rows):
        logger.warning("Leaving out %d documents of %s that are in --dataset too.", len(whole.rows) - len(rows), name)
    validation = (
        Split.of(corpus["validation"], args.max_eval_samples, args.leave_out_ids) if "validation" in corpus else None
    )
    return AuxiliaryCorpus(Split(rows[: args.max_auxiliary_samples], whole.labels), corpus["train"].info, validation)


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
