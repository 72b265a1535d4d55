"""Choose the documents that are worked on together."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np

# How much is read ahead and sorted by length. More pads less, and needs more memory.
_GROUP_DOCUMENTS = 128
_GROUP_CHARS = 1_000_000

ItemT = TypeVar("ItemT")


def in_groups(
    items: Iterable[ItemT], chars: Callable[[ItemT], int], at_least: int = 0, most_chars: int = _GROUP_CHARS
) -> Iterator[list[ItemT]]:
    """Cut a stream of documents into groups that are worked on together."""
    group: list[ItemT] = []
    size = 0
    for item in items:
        group.append(item)
        size += chars(item)
        if len(group) >= at_least and (len(group) >= _GROUP_DOCUMENTS or size >= most_chars):
            yield group
            group, size = [], 0
    if group:
        yield group


def batch_by_length(lengths: Sequence[int], budget: int, max_items: int | None = None) -> Iterator[list[int]]:
    """Yield indices, shortest first, so that a padded batch of several items stays within `budget`."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) == max_items or (len(batch) + 1) * lengths[index] > budget):
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


def padded(rows: Sequence[Any], value: int) -> np.ndarray:
    """Stack arrays or lists of whole numbers. Each axis is filled with `value`."""
    arrays = [np.asarray(row) for row in rows]
    stacked = np.full((len(arrays), *np.max([array.shape for array in arrays], axis=0)), value, np.int64)
    for target, array in zip(stacked, arrays, strict=True):
        target[tuple(map(slice, array.shape))] = array
    return stacked
