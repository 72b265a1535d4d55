"""Ways to cut a corpus into train, validation and test."""

import random

from datasets import DatasetDict, concatenate_datasets

from .schema import SPLITS, CorpusError

_PAPER_SEED = 42
_HELD_OUT_SHARE = 0.1


def _shuffled(size: int, seed: int) -> list[int]:
    order = list(range(size))
    random.Random(seed).shuffle(order)
    return order


def paper_split(size: int) -> dict[str, list[int]]:
    """60/20/20, in imitation of the INTENT paper's unpublished random split."""
    if size < len(SPLITS):
        raise CorpusError(f"A 60/20/20 split needs at least 3 documents; the corpus has {size}.")
    order = _shuffled(size, _PAPER_SEED)
    first, second = int(0.6 * size), int(0.8 * size)
    return {"train": order[:first], "validation": order[first:second], "test": order[second:]}


def resplit_as_paper(corpus: DatasetDict) -> DatasetDict:
    joined = concatenate_datasets([corpus[split] for split in SPLITS if split in corpus])
    return DatasetDict(
        {split: joined.select(indices, keep_in_memory=True) for split, indices in paper_split(len(joined)).items()}
    )


def fill_missing_splits(corpus: DatasetDict, seed: int) -> DatasetDict:
    """Take a tenth of the training documents for each split that is missing."""
    missing = [split for split in SPLITS if split not in corpus]
    if not missing or "train" in missing:
        return corpus
    train = corpus["train"]
    if len(train) <= len(missing):
        raise CorpusError(
            f"Making {' and '.join(missing)} splits needs at least {len(missing) + 1} documents; "
            f"there are {len(train)}."
        )
    order = _shuffled(len(train), seed)
    size = max(1, round(_HELD_OUT_SHARE * len(train)))
    indices = {split: order[place * size : (place + 1) * size] for place, split in enumerate(missing)}
    indices["train"] = order[len(missing) * size :]
    parts = {**corpus, **{split: train.select(sorted(rows), keep_in_memory=True) for split, rows in indices.items()}}
    return DatasetDict({split: parts[split] for split in SPLITS})
