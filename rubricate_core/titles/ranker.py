"""The small network that ranks a section's phrases as its title."""

import zlib
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import chain
from pathlib import Path

import numpy as np
import safetensors.numpy

from rubricate_core.task import sigmoid

from .phrases import Phrases
from .section_words import SectionWords
from .word_features import word_features

RANKER_FILE = "title_ranker.safetensors"
WORD_ROWS = 1 << 14
# What the ranker has learnt of a word: as a phrase's first, last or any word, and just before or after one.
WORD_ROLES = 5
# They stand for a mark and for a sentence's edge.
EDGES = (",", ".")
_LAYERS = ("hidden", "bias", "output", "offset")

# A single word is the safest guess at a heading, and a whole phrase reads better.
_PHRASE_GAIN, _FREE_EDGE_GAIN, _CUT_NAME_COST = 1.0, 1.0, 5.0
# A verb, as in "study showed", may share a heading's stem, but is no title.
_NON_NOUN_COST = 8


@lru_cache(maxsize=1 << 16)
def word_rows(word: str) -> tuple[int, ...]:
    """The word, its stem and its ending each have a row, which other words may share."""
    return tuple(
        zlib.crc32(key.encode(errors="replace")) % WORD_ROWS for key in (word, f"{word[:5]}-", f"-{word[-3:]}")
    )


def rows_of(forms: Sequence[str]) -> np.ndarray:
    return np.fromiter(chain.from_iterable(map(word_rows, forms)), np.int64).reshape(len(forms), 3)


class Ranker:
    """One network says which of a section's words its heading may have, and a second ranks the phrases with those.

    `data` is their safetensors file.
    """

    def __init__(self, data: bytes) -> None:
        self.data, stored = data, safetensors.numpy.load(data)
        self._non_nouns = frozenset(stored.pop("non_nouns").tobytes().decode().split())
        self._weights = {name: values.astype(np.float32) for name, values in stored.items()}

    def word_chances(self, words: SectionWords) -> np.ndarray:
        """For each row of `words.uses`."""
        if not len(words.ids):
            return np.zeros(0, np.float32)
        known = self._known("word", words.forms)[words.form_ids[words.uses.ids]]
        return sigmoid(self._read("word", word_features(words), known)) * words.is_content[words.uses.ids]

    def scores(self, phrases: Phrases) -> np.ndarray:
        words = phrases.words
        known, forms = [*words.forms, *EDGES], words.form_ids[words.ids[phrases.members]]
        ids, places = np.unique(np.vstack([forms, phrases.before, phrases.after]), return_inverse=True)
        roles = self._known("phrase", used := [known[id_] for id_ in ids.tolist()])
        *members, before, after = places.reshape(-1, len(phrases.firsts))
        wording = [
            roles[members[0], 0],
            roles[members[-1], 1],
            roles[np.array(members), 2].mean(0),
            roles[before, 3],
            roles[after, 4],
        ]
        return (
            self._read("phrase", phrases.features, np.stack(wording, 1))
            + _PHRASE_GAIN * (phrases.firsts != phrases.lasts)
            + _FREE_EDGE_GAIN * phrases.free_edges
            - _CUT_NAME_COST * phrases.cuts_name
            - _NON_NOUN_COST * np.fromiter(map(self._non_nouns.__contains__, used), bool)[members[-1]]
            - _NON_NOUN_COST * words.is_german_non_noun[phrases.lasts]
        )

    def _known(self, network: str, forms: Sequence[str]) -> np.ndarray:
        return self._weights[f"{network}.words"][rows_of(forms)].sum(1) * self._weights[f"{network}.scale"]

    def _read(self, network: str, features: np.ndarray, known: np.ndarray) -> np.ndarray:
        hidden, bias, output, offset = (self._weights[f"{network}.{part}"] for part in _LAYERS)
        return np.maximum(np.concatenate([features, known], axis=1) @ hidden + bias, 0) @ output + offset


def ranker_path() -> Path:
    return Path(__file__).with_name(RANKER_FILE)


@cache
def installed_ranker() -> Ranker | None:
    """There is none where transformers has copied this code from a model's folder."""
    return Ranker(ranker_path().read_bytes()) if ranker_path().exists() else None
