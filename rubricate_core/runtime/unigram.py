"""SentencePiece's way to cut words, on arrays that are mapped from disk.

The stock tokenizer builds a tree of its 250,000 pieces at each start, which takes 280 MB and most of a second.
"""

import base64
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers.normalizers import Precompiled

from rubricate_core.text.pieces import encodable

_WORD_START = "▁"
_ARRAYS = ("keys", "ids", "scores")
_CHARACTER_MAP_FILE = "characters.bin"
_HASH_FACTOR = np.uint64(0x9E3779B97F4A7C15)
# What SentencePiece takes from the lowest score, for a character that it does not know.
_UNKNOWN_PENALTY = 10.0
# The search takes a step for each character of the longest word. A longer run is no word, and is cut in parts.
_LONGEST_WORD = 4000


def write_unigram(tokenizer: dict[str, Any], folder: Path) -> None:
    """From a `tokenizer.json`: the sorted hashes of all beginnings of pieces, each with its piece's id or -1."""
    pieces, scores = map(list, zip(*tokenizer["model"]["vocab"], strict=True))
    lengths, codes = np.array(list(map(len, pieces))), _codes("".join(pieces))
    starts, going_on, hashes = lengths.cumsum() - lengths, np.arange(len(pieces)), np.zeros(1, np.uint64)
    keys, ids = list[np.ndarray](), list[np.ndarray]()
    while len(going_on):
        keys.append(hashes := _extended(hashes, codes[starts[going_on] + len(ids)]))
        is_whole = lengths[going_on] == len(keys)
        ids.append(np.where(is_whole, going_on, -1))
        going_on, hashes = going_on[~is_whole], hashes[~is_whole]
    whole_first = np.argsort(-(all_ids := np.concatenate(ids)))
    distinct, firsts = np.unique(np.concatenate(keys)[whole_first], return_index=True)
    # The last of each array is for the unknown piece.
    arrays = (
        np.append(distinct, ~np.uint64(0)),
        np.append(all_ids[whole_first[firsts]], tokenizer["model"]["unk_id"]).astype(np.intc),
        np.array([*scores, min(scores) - _UNKNOWN_PENALTY]),
    )
    for name, array in zip(_ARRAYS, arrays, strict=True):
        np.save(folder / f"{name}.npy", array)
    (folder / _CHARACTER_MAP_FILE).write_bytes(base64.b64decode(tokenizer["normalizer"]["precompiled_charsmap"]))


class Unigram:
    def __init__(self, folder: Path) -> None:
        self._keys, self._ids, self._scores = (np.asarray(np.load(folder / f"{own}.npy", "r")) for own in _ARRAYS)
        self._normalize = Precompiled((folder / _CHARACTER_MAP_FILE).read_bytes()).normalize_str
        self.unknown_id = int(self._ids[-1])

    def __call__(self, words: list[str]) -> list[bytes]:
        """Each word's packed ids."""
        parts = [
            [word] if word.isascii() and word.isprintable() and len(word) <= _LONGEST_WORD else self._parts(word)
            for word in words
        ]
        flat = [part for own in parts for part in own]
        if not flat:
            return [b""] * len(words)
        ids, counts = self._cut(flat)
        edges = (ids.itemsize * np.append(0, counts.cumsum())[np.cumsum([0, *map(len, parts)])]).tolist()
        packed = ids.tobytes()
        return [packed[start:end] for start, end in pairwise(edges)]

    def _parts(self, word: str) -> list[str]:
        normal = self._normalize(*encodable([word])).replace(_WORD_START, " ")
        return [own[at : at + _LONGEST_WORD] for own in normal.split() for at in range(0, len(own), _LONGEST_WORD)]

    def _cut(self, words: list[str]) -> tuple[np.ndarray, np.ndarray]:
        """Viterbi, for all words at once. Returns their ids in one row, and how many each has."""
        # A place is the gap before a character. The space after each word has the place of that word's end.
        codes, sizes = _codes(_WORD_START + f" {_WORD_START}".join(words) + " "), np.array(list(map(len, words))) + 2
        firsts = sizes.cumsum() - sizes
        depths = np.arange(len(codes)) - firsts.repeat(sizes)
        starts, ends, pieces = self._matches(codes)
        order = np.argsort(depths[ends].astype(np.int16), kind="stable")
        starts, ends, pieces = starts[order], ends[order], pieces[order]
        scores, best = self._scores[pieces], np.where(depths == 0, 0, -np.inf)
        steps = np.flatnonzero(np.diff(depths[ends], prepend=0, append=0)).tolist()
        for step in map(slice, steps, steps[1:]):
            np.maximum.at(best, ends[step], best[starts[step]] + scores[step])
        # Of equally good pieces the longest wins, and it is the last.
        winners, arrival = np.flatnonzero(best[starts] + scores == best[ends]), np.zeros(len(codes), np.int64)
        np.maximum.at(arrival, ends[winners], winners)
        places, is_end = firsts + sizes - 1, np.zeros(len(codes), bool)
        while len(places):
            is_end[places] = True
            places = starts[arrival[places]]
            places = places[depths[places] > 0]
        taken = arrival[is_end]
        ids = np.where(pieces[taken] < 0, self.unknown_id, pieces[taken]).astype(np.intc)
        is_kept = (ids != self.unknown_id) | (np.roll(ids, 1) != self.unknown_id) | (depths[starts[taken]] == 0)
        return ids[is_kept], np.bincount(firsts.searchsorted(starts[taken[is_kept]], "right") - 1, minlength=len(words))

    def _matches(self, codes: np.ndarray) -> tuple[np.ndarray, ...]:
        """The start, end and id of each piece that fits anywhere, shortest first. The id -1 is an unknown character."""
        starts, hashes, found = (
            np.flatnonzero(codes != ord(" ")),
            np.zeros(1, np.uint64),
            list[tuple[np.ndarray, ...]](),
        )
        while len(starts):
            hashes = _extended(hashes, codes[starts + len(found)])
            # Many words begin alike, and sorted hashes are found sooner.
            distinct, rows = np.unique(hashes, return_inverse=True)
            rows = self._keys.searchsorted(distinct)[rows]
            is_known = self._keys[rows] == hashes
            pieces = np.where(is_known, self._ids[rows], -1)
            is_piece = (pieces >= 0) | (not found)
            found.append((starts[is_piece], starts[is_piece] + len(found) + 1, pieces[is_piece]))
            starts, hashes = starts[is_known], hashes[is_known]
        return tuple(map(np.concatenate, zip(*found, strict=True)))


def _codes(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le"), np.uint32)


def _extended(hashes: Any, codes: np.ndarray) -> np.ndarray:
    mixed = (hashes + codes.astype(np.uint64) + np.uint64(1)) * _HASH_FACTOR
    return mixed ^ (mixed >> np.uint64(29))
