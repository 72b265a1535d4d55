"""From documents to SECTOR's inputs."""

import hashlib
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import islice
from typing import Any

import numpy as np

from rubricate_core.task import Features
from rubricate_core.text.pieces import pack
from rubricate_core.text.sentence_spans import SentenceSpan
from rubricate_core.text.split_document import SplitDocument
from rubricate_core.text.words import normalize, split_words

PIECE_ENCODERS = ("emb", "transformer")
NUM_FLAGS = 5
# Its place among them.
OPENS_PARAGRAPH = 2


@lru_cache(maxsize=1 << 17)
def bloom_positions(word: str, bits: int, hashes: int) -> tuple[int, ...]:
    """A word's bits. Saved models depend on this function, and Python's own hash varies by process."""
    digest = hashlib.shake_128(word.encode()).digest(4 * hashes)
    return tuple(int.from_bytes(digest[4 * index : 4 * index + 4], "big") % bits for index in range(hashes))


def sector_ids(settings: Any, cut: Callable[[Sequence[str]], list[bytes]], sentences: Sequence[str]) -> list[bytes]:
    """Each sentence's packed rows of the encoder's table. `settings` are the processor's, and `cut` its tokenizer."""
    if settings.sentence_encoder in PIECE_ENCODERS:
        return cut(sentences if settings.sentence_encoder == "transformer" else list(map(normalize, sentences)))
    worded = (split_words(sentence, settings.whole_words) for sentence in sentences)
    if settings.sentence_encoder == "bow":
        return [pack(settings.word_ids[word] for word in words if word in settings.word_ids) for words in worded]
    bits, hashes = settings.bloom_bits, settings.bloom_hashes
    return [pack([bit for word in words for bit in bloom_positions(word, bits, hashes)]) for words in worded]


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
