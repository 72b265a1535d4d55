"""Read a very long document a window at a time, so that memory and time grow no faster than its length."""

import math
from collections.abc import Callable

import torch

Batch = dict[str, torch.Tensor]

# The share of a window, on either side, that is read only as the context of the rest.
_MARGIN_SHARE = 1 / 16
# A model finds about as many sections in a long window as in a short one, and a book should have many.
_WINDOW_SHARE = 1 / 4


def read_in_windows(read: Callable[[Batch], Batch], batch: Batch, limit: int | None) -> Batch:
    """As `read(batch)`, whose values are (B, S, any), but it never gets more than `limit` sentences."""
    if limit is None or batch["sentence_mask"].shape[1] <= limit:
        return read(batch)
    outputs: Batch = {}
    counts = batch["sentence_mask"].sum(1).tolist()
    for row, count in enumerate(counts):
        window = limit if count <= limit else math.ceil(limit * _WINDOW_SHARE)
        margin = 0 if count <= limit else int(window * _MARGIN_SHARE)
        id_offsets = torch.nn.functional.pad(batch["sentence_lengths"][row].cumsum(0), (1, 0))
        for first in range(0, count, window - 2 * margin):
            start = max(min(first - margin, count - window), 0)
            stop, after = min(start + window, count), min(first + window - 2 * margin, count)
            part = {name: values[row : row + 1, start:stop] for name, values in batch.items()}
            part["input_ids"] = batch["input_ids"][row : row + 1, id_offsets[start] : id_offsets[stop]]
            for name, values in read(part).items():
                # A long document's embeddings are nearly all of the memory, and lie between -1 and 1.
                # A short one in the same batch stays exact, so that its results do not depend on its neighbours.
                own = values.half() if count > limit and name.endswith("embeddings") else values
                if name not in outputs:
                    dtype = own.dtype if min(counts) > limit else values.dtype
                    outputs[name] = torch.empty(*batch["sentence_mask"].shape, *values.shape[2:], dtype=dtype)
                outputs[name][row, first:after] = own[0, first - start : after - start]
    return outputs
