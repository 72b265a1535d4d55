"""From documents to SECTOR's inputs."""

from collections.abc import Callable, Sequence
from itertools import islice

import numpy as np

from rubricate_core.task import Features
from rubricate_core.text.sentence_spans import SentenceSpan
from rubricate_core.text.split_document import SplitDocument

NUM_FLAGS = 5
# Its place among them.
OPENS_PARAGRAPH = 2


def section_features(documents: Sequence[SplitDocument], cut: Callable[[list[str]], list[bytes]]) -> list[Features]:
    """`cut` gives each sentence's packed ids."""
    # A large vocabulary stays in the CPU's cache only while nothing else runs.
    rows = iter(cut([sentence for document in documents for sentence in document.sentences]))
    return [_features(document.spans, list(islice(rows, len(document.spans)))) for document in documents]


def _features(spans: Sequence[SentenceSpan], packed: list[bytes]) -> Features:
    ids = np.frombuffer(bytearray().join(packed), np.intc)
    return {
        "input_ids": ids,
        "sentence_lengths": np.fromiter(map(len, packed), np.int64) // ids.itemsize,
        "sentence_mask": np.ones(len(packed), np.int8),
        "flags": position_flags(spans),
    }


def position_flags(spans: Sequence[SentenceSpan]) -> np.ndarray:
    """(S, NUM_FLAGS): first and last in the document, first and last in a paragraph, and list item."""
    flags = np.zeros((len(spans), NUM_FLAGS), np.int8)
    flags[0, 0] = flags[-1, 1] = 1
    flags[:, 2] = [span.opens_paragraph for span in spans]
    flags[:, 3] = np.append(flags[1:, 2], 1)
    flags[:, 4] = [span.in_list_item for span in spans]
    return flags
