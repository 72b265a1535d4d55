"""Read a very long document a window at a time, so that memory and time grow no faster than its length."""

import math

import numpy as np

from rubricate_core.task import Features, Network, Scores

# The share of a window, on either side, that is read only as the context of the rest.
_MARGIN_SHARE = 1 / 16
# A model finds about as many sections in a long window as in a short one, and a book should have many.
_WINDOW_SHARE = 1 / 4


def read_in_windows(network: Network, features: Features, limit: int) -> Scores:
    """For a document of more than `limit` sentences."""
    outputs: Scores = {}
    count, window = len(features["sentence_mask"]), math.ceil(limit * _WINDOW_SHARE)
    margin, id_offsets = int(window * _MARGIN_SHARE), np.append(0, np.cumsum(features["sentence_lengths"]))
    for first in range(0, count, window - 2 * margin):
        start = max(min(first - margin, count - window), 0)
        stop, after = min(start + window, count), min(first + window - 2 * margin, count)
        part = {name: values[start:stop] for name, values in features.items()}
        part["input_ids"] = features["input_ids"][id_offsets[start] : id_offsets[stop]]
        for name, values in network([part]).items():
            if name not in outputs:
                # A long document's embeddings are nearly all of the memory, and lie between -1 and 1.
                dtype = np.float16 if name.endswith("embeddings") else values.dtype
                outputs[name] = np.empty((count, *values.shape[2:]), dtype)
            outputs[name][first:after] = values[0, first - start : after - start]
    return outputs
