"""The small network that ranks a section's phrases as its title."""

import zlib
from functools import cache, lru_cache
from itertools import chain
from pathlib import Path

import numpy as np
import safetensors.numpy

from .phrases import Phrases

RANKER_FILE = "title_ranker.safetensors"
WORD_ROWS = 1 << 14
# What the ranker has learnt of a word: as a phrase's first, last or any word, and just before or after one.
WORD_ROLES = 5
# They stand for a mark and for a sentence's edge.
EDGES = (",", ".")

# A verb, as in "study showed", may share a heading's stem, but is no title.
_NON_NOUN_COST = 8


@lru_cache(maxsize=1 << 16)
def word_rows(word: str) -> tuple[int, ...]:
    """The word, its stem and its ending each have a row, which other words may share."""
    return tuple(
        zlib.crc32(key.encode(errors="replace")) % WORD_ROWS for key in (word, f"{word[:5]}-", f"-{word[-3:]}")
    )


class Ranker:
    """`data` is its safetensors file."""

    def __init__(self, data: bytes) -> None:
        self.data, stored = data, safetensors.numpy.load(data)
        self._non_nouns = frozenset(stored.pop("non_nouns").tobytes().decode().split())
        self._weights = {name: values.astype(np.float32) for name, values in stored.items()}
        self._weights["words"] *= self._weights["word_scale"]

    def scores(self, phrases: Phrases) -> np.ndarray:
        weights, words = self._weights, phrases.words
        known, forms = [*words.forms, *EDGES], words.form_ids[words.ids[phrases.members]]
        ids, places = np.unique(np.vstack([forms, phrases.before, phrases.after]), return_inverse=True)
        used = [known[id_] for id_ in ids.tolist()]
        rows = np.fromiter(chain.from_iterable(map(word_rows, used)), np.int64)
        roles = weights["words"][rows].reshape(len(ids), -1, WORD_ROLES).sum(1)
        *members, before, after = places.reshape(-1, len(phrases.firsts))
        wording = [
            roles[members[0], 0],
            roles[members[-1], 1],
            roles[np.array(members), 2].mean(0),
            roles[before, 3],
            roles[after, 4],
        ]
        inputs = np.concatenate([phrases.features, np.stack(wording, 1)], axis=1)
        learnt = np.maximum(inputs @ weights["hidden"] + weights["bias"], 0) @ weights["output"]
        # The ranker likes a safe single word. A whole phrase reads better, and fits the headings as well.
        ends_badly = np.fromiter(map(self._non_nouns.__contains__, used), bool)[members[-1]]
        return learnt + phrases.wholeness() - _NON_NOUN_COST * ends_badly


def ranker_path() -> Path:
    return Path(__file__).with_name(RANKER_FILE)


@cache
def installed_ranker() -> Ranker | None:
    """There is none where transformers has copied this code from a model's folder."""
    return Ranker(ranker_path().read_bytes()) if ranker_path().exists() else None
