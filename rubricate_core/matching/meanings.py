"""Vectors for words, names and sentences: from the multilingual table, and from a sentence encoder."""

import os
import re
from collections.abc import Sequence
from functools import cache, cached_property

import numpy as np

from rubricate_core.ready.compact_tables import expand_table
from rubricate_core.ready.manifests import ENCODER_DIRS, WEIGHTS_FILE, packed_folder, read_manifest, read_tensors
from rubricate_core.ready.sources import HubOptions
from rubricate_core.runtime.hub_encoder import HubEncoder
from rubricate_core.runtime.hub_parts import Pieces, pieces_folder
from rubricate_core.text.words import normalize, split_words
from rubricate_core.titles.function_words import is_english

ENGLISH, MULTILINGUAL = ENCODER_DIRS
# It has the table and the pieces' rarities.
_TABLES_MODEL = "general"
_CHARS_TRIED = 5000
_TEXTS_AT_ONCE = 2000
# English words take few of an English vocabulary's pieces.
_MOST_PIECES_A_WORD = 2.5
_ENGLISH_ENDING = re.compile(r"(?:y|ies|[st]ion|ment|[ae]nce|ness|ing|ed|ive|ous|able|sis|ic|or)s?$")


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(min=1e-6)


class Meanings:
    def __init__(self, hub: HubOptions) -> None:
        self._hub = hub
        packed, manifest = packed_folder(_TABLES_MODEL), read_manifest(_TABLES_MODEL)
        self._pieces = Pieces(pieces_folder(manifest["sources"]["tokenizer"], hub))
        self.encoder = cache(lambda language: HubEncoder(ENCODER_DIRS[language], hub, int8=True))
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

    def rarities(self, words: Sequence[str]) -> np.ndarray:
        """That of each word's rarest piece."""
        return np.array([self._rarities[np.frombuffer(ids, np.intc)].max(initial=0) for ids in self._pieces.cut(words)])

    @cached_property
    def _exact_encoder(self) -> HubEncoder:
        return HubEncoder(ENCODER_DIRS[ENGLISH], self._hub)

    def english_vectors(self, texts: Sequence[str]) -> np.ndarray:
        return unit(self._exact_encoder(texts))

    def language(self, text: str, labels: Sequence[str] = ()) -> str:
        """That of the encoder which knows the text and the labels."""
        words = [word for word in split_words(" ".join(labels)) if word.isalpha() and len(word) > 1]
        # One foreign function word proves nothing, as in "non-compete" and "de minimis".
        if not (is_english(text[:_CHARS_TRIED]) and is_english(" ".join(["the", *words])) and "".join(words).isascii()):
            return MULTILINGUAL
        cut = zip(words, self.encoder(ENGLISH).cut(words), strict=True)
        # A trade's terms take many pieces too.
        pieces = sum(1 if _ENGLISH_ENDING.search(word) or word in text else len(ids) for word, ids in cut)
        return ENGLISH if pieces <= _MOST_PIECES_A_WORD * len(words) else MULTILINGUAL


def meanings(hub: HubOptions) -> Meanings:
    return _meanings(hub, os.getpid())


@cache
def _meanings(hub: HubOptions, _process: int) -> Meanings:
    """One for each process, since ONNX Runtime's threads do not survive a fork."""
    return Meanings(hub)
