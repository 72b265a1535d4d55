"""Group documents by length, and pad them into tensors."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np
import torch

IGNORED_LABEL = -100

# How much is read ahead and sorted by length. More pads less, and needs more memory.
_GROUP_DOCUMENTS = 128
_GROUP_CHARS = 1_000_000

ItemT = TypeVar("ItemT")


class Batch(dict[str, Any]):
    """A model's inputs, with a tokenizer's `batch.input_ids` and `batch.to(device)`."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]

    def to(self, device: Any) -> "Batch":
        self.update({name: values.to(device) for name, values in self.items()})
        return self


def in_groups(items: Iterable[ItemT], chars: Callable[[ItemT], int], at_least: int = 0) -> Iterator[list[ItemT]]:
    """Cut a stream of documents into groups that are worked on together."""
    group: list[ItemT] = []
    size = 0
    for item in items:
        group.append(item)
        size += chars(item)
        if len(group) >= at_least and (len(group) >= _GROUP_DOCUMENTS or size >= _GROUP_CHARS):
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


def pad_and_stack(rows: Sequence[Any], value: int) -> torch.Tensor:
    """Stack integer lists, or tensors, of equal depth. Each axis is filled with `value`."""
    tensors = [_as_tensor(row, value) for row in rows]
    if len(tensors) == 1:
        return tensors[0][None]
    shape = [max(sizes) for sizes in zip(*(tensor.shape for tensor in tensors), strict=True)]
    padded = torch.full((len(tensors), *shape), value, dtype=tensors[0].dtype)
    for target, tensor in zip(padded, tensors, strict=True):
        target[tuple(slice(size) for size in tensor.shape)] = tensor
    return padded


def _as_tensor(row: Any, value: int) -> torch.Tensor:
    if isinstance(row, torch.Tensor):
        return row if row.is_floating_point() else row.long()
    if isinstance(row, list) and row and isinstance(row[0], list) and len({len(inner) for inner in row}) > 1:
        return pad_and_stack(row, value)
    # numpy reads a list several times as fast as torch does.
    return torch.from_numpy(np.array(row, dtype=np.int64))
