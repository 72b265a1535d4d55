"""Pad documents into tensors."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

IGNORED_LABEL = -100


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
