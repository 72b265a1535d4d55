"""Vectors for words, names and sentences: from the multilingual table, and from a sentence encoder."""

import os
from collections.abc import Sequence
from functools import cache, cached_property
from typing import Any

import numpy as np

from rubricate_core.ready.compact_tables import expand_table
from rubricate_core.ready.manifests import WEIGHTS_FILE, packed_folder, read_manifest, read_tensors
from rubricate_core.ready.sources import HubOptions
from rubricate_core.runtime.hub_parts import Pieces, pieces_folder, special_ids
from rubricate_core.runtime.model_parts import Location
from rubricate_core.runtime.networks import load_exported
from rubricate_core.runtime.workers import usable_cores
from rubricate_core.text.split_document import as_document
from rubricate_core.text.words import normalize

from .multilingual_encoder import MultilingualEncoder

# The first has the table and the pieces' rarities, and the second a frozen all-MiniLM-L6-v2.
_MULTILINGUAL, _ENGLISH = "general", "diseases"
_TEXTS_AT_ONCE = 2000
# English words take few of an English vocabulary's pieces.
_MOST_PIECES_A_WORD = 2.5


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(min=1e-6)


class Meanings:
    def __init__(self, hub: HubOptions) -> None:
        self._hub = hub
        packed, manifest = packed_folder(_MULTILINGUAL), read_manifest(_MULTILINGUAL)
        folder = pieces_folder(manifest["sources"]["tokenizer"], hub)
        self._pieces, self._frame = Pieces(folder), special_ids(folder)
        self._table = read_tensors(packed, manifest["table"]["file"], manifest)
        self._rarities = read_tensors(packed, WEIGHTS_FILE, manifest)["cohesion.rarities"].astype(np.float32)

    def vectors(self, texts: Sequence[str]) -> np.ndarray:
        """Unit vectors, in which rare pieces count most. All languages share their space."""
        vectors = np.zeros((len(texts), len(self._table["levels"])), np.float32)
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            packed = self._pieces.cut([normalize(text) for text in texts[start : start + _TEXTS_AT_ONCE]])
            ids = np.frombuffer(b"".join(packed), np.intc)
            distinct, rows = np.unique(ids, return_inverse=True)
            table = (
                expand_table(self._table["codes"][distinct], self._table["levels"])
                * self._rarities[distinct, None] ** 2
            )
            sizes = np.array(list(map(len, packed))) // ids.itemsize
            if len(ids):
                vectors[start + np.flatnonzero(sizes)] = np.add.reduceat(
                    table[rows], (sizes.cumsum() - sizes)[sizes > 0]
                )
        return unit(vectors)

    @cached_property
    def _encoder(self) -> Any:
        return load_exported(Location(packed_folder(_ENGLISH), self._hub))

    def english_vectors(self, texts: Sequence[str]) -> np.ndarray:
        features = self._encoder.encode([as_document({"sentences": list(texts)})])
        return self._encoder.sentence_states(features, (1, len(texts)))[0]

    @cached_property
    def _multilingual_encoder(self) -> MultilingualEncoder:
        return MultilingualEncoder(self._pieces, self._frame, usable_cores(), self._hub)

    def multilingual_vectors(self, texts: Sequence[str]) -> np.ndarray:
        return unit(self._multilingual_encoder(texts))

    def multilingual_word_vectors(self, words: Sequence[str]) -> np.ndarray:
        """Less the empty text's, which any few words have much of."""
        vectors = self._multilingual_encoder(["", *words])
        return unit(vectors[1:] - vectors[0])

    def are_english(self, names: Sequence[str]) -> bool:
        words = " ".join(names).split()
        if not all(letter.isascii() for word in words for letter in word if letter.isalpha()):
            return False
        pieces = self._encoder.cut(["".join(filter(str.isalpha, word)) for word in words])
        return len(b"".join(pieces)) <= _MOST_PIECES_A_WORD * np.dtype(np.intc).itemsize * len(words)


def meanings(hub: HubOptions) -> Meanings:
    return _meanings(hub, os.getpid())


@cache
def _meanings(hub: HubOptions, _process: int) -> Meanings:
    """One for each process, since ONNX Runtime's threads do not survive a fork."""
    return Meanings(hub)
