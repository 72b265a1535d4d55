"""The words of some neighbouring sections, as arrays. Shapes: N words in all, V distinct ones."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np
import regex

from .function_words import (
    CHINESE_FUNCTION_WORDS,
    ENGLISH_FUNCTION_WORDS,
    FUNCTION_WORDS,
    KOREAN_PARTICLES,
    LINKING_WORDS,
)

Extent = tuple[int, int]

_HAN, _KANA = "\u3005\u3400-\u9fff", "\u30a1-\u30fa\u30fc"
_SPACED_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}_]--[{_HAN}\u3041-\u30ff]]"
_SPACED_WORD = rf"{_SPACED_LETTER}+(?:['’\u200c\u200d-]{_SPACED_LETTER}+)*"
_CHINESE = "|".join(CHINESE_FUNCTION_WORDS)
_KOREAN = rf"[가-힣]{{2,}}?(?=(?:{'|'.join(KOREAN_PARTICLES)})\b)"
# Without spaces, a word is a run of one script, or what lies between function words.
_JAPANESE_WORD = regex.compile(rf"(?V1)([{_HAN}]+|[{_KANA}]+|[\u3041-\u309f]+|{_SPACED_WORD})")
_ANY_WORD = regex.compile(rf"(?V1)({_CHINESE}|(?:(?!{_CHINESE})[{_HAN}])+|{_KOREAN}|{_SPACED_WORD})")
# Several times as fast, and the same where a text has no combining marks and no script without spaces.
_PLAIN_WORD = re.compile(r"(\w+(?:['’-]\w+)*)")
_NEEDS_CARE = re.compile("[\u0300-\u036f\u0590-\u1cff\u3005-\ud7ff]")
_HIRAGANA = re.compile("[\u3041-\u309f]")
_LONGEST_WORD = 30
_LANGUAGE_SHARE = 0.5
# Bounds the memory that a long document takes.
_CHARS_AT_ONCE = 200_000


class SectionWords:
    """
    Attributes:
        words: (V,), in lower case.
        ids, sections, starts, ends: (N,), each word's id, its section's index, and its offsets in the text.
        gaps: What stands before each word, and after the last.
    """

    def __init__(self, text: str, extents: Sequence[Extent]) -> None:
        offset, self.count = extents[0][0], len(extents)
        own = text[offset : min(extents[-1][1], extents[-1][0] + _CHARS_AT_ONCE)]
        parts = _word_pattern(own).split(own)
        edges = offset + np.fromiter(map(len, parts), np.int64, len(parts)).cumsum()
        self.starts, self.ends, self.gaps = edges[:-1:2], edges[1::2], parts[::2]
        self.sections = np.searchsorted([start for start, _ in extents], self.starts, "right") - 1
        spellings = dict(zip(dict.fromkeys(parts[1::2]), count()))
        spelt = np.fromiter(map(spellings.__getitem__, parts[1::2]), np.int64, len(self.starts))
        lowered = [spelling.lower().replace("’", "'") for spelling in spellings]
        ids = dict(zip(dict.fromkeys(lowered), count()))
        self.words, self._ids = list(ids), ids
        self.ids = np.fromiter(map(ids.__getitem__, lowered), np.int64, len(lowered))[spelt]
        self.is_capitalised = np.array([spelling[0].isupper() for spelling in spellings], bool)[spelt]

    def among(self, words: frozenset[str]) -> np.ndarray:
        """(V,), whether each word is one of them."""
        found = np.zeros(len(self.words), bool)
        found[[self._ids[word] for word in self._ids.keys() & words]] = True
        return found

    @cached_property
    def is_content(self) -> np.ndarray:
        """(V,), as opposed to a function word, a number or a single letter."""
        uses, is_function = np.bincount(self.ids), self.among(ENGLISH_FUNCTION_WORDS)
        totals = {language: uses[is_function].sum() for language in ("en",)}
        if totals["en"] < 0.3 * len(self.ids):
            listed = {language: self.among(words) for language, words in FUNCTION_WORDS.items()}
            totals = {language: uses[own].sum() for language, own in listed.items()}
            for language, total in totals.items():
                if total >= _LANGUAGE_SHARE * max(totals.values()) or language in ("zh", "ko"):
                    is_function |= listed[language]
        is_word = [
            1 < len(word) <= _LONGEST_WORD and word[0].isalpha() and not "\u3041" <= word[0] <= "\u309f"
            for word in self.words
        ]
        return np.array(is_word, bool) & ~is_function

    @cached_property
    def is_link(self) -> np.ndarray:
        return self.among(LINKING_WORDS)

    @cached_property
    def uses(self) -> "WordUses":
        return WordUses(self)

    def keywords(self, size: int) -> list[list[str]]:
        """For each section, the words that it has most often and the others least."""
        uses = self.uses
        order = np.lexsort((uses.firsts, -uses.weights, uses.sections))
        order = order[self.is_content[uses.ids[order]]]
        edges = np.searchsorted(uses.sections[order], np.arange(self.count + 1)).tolist()
        ids = uses.ids[order].tolist()
        return [[self.words[id_] for id_ in ids[edges[own] : edges[own + 1]][:size]] for own in range(self.count)]


class WordUses:
    """One row for each word of each section. `rows` (N,) says which is each word's."""

    def __init__(self, words: SectionWords) -> None:
        keys = words.sections * len(words.words) + words.ids
        _, self.firsts, self.rows, self.counts = np.unique(
            keys, return_index=True, return_inverse=True, return_counts=True
        )
        self.ids, self.sections = words.ids[self.firsts], words.sections[self.firsts]
        self.rarities = np.log((words.count + 1) / np.bincount(self.ids)[self.ids])
        self.shares = self.counts / np.bincount(words.ids)[self.ids]
        self.weights = self.counts * self.rarities


def _word_pattern(text: str) -> Any:
    if text.isascii() or not _NEEDS_CARE.search(text):
        return _PLAIN_WORD
    return _JAPANESE_WORD if len(_HIRAGANA.findall(text, 0, 5000)) > min(len(text), 5000) / 100 else _ANY_WORD


def in_neighbourhoods(extents: Sequence[Extent]) -> Iterator[Sequence[Extent]]:
    first = 0
    for index, (_, end) in enumerate(extents):
        if end - extents[first][0] >= _CHARS_AT_ONCE or index == len(extents) - 1:
            yield extents[first : index + 1]
            first = index + 1


def keywords(text: str, extents: Sequence[Extent], size: int) -> list[list[str]]:
    return [own for group in in_neighbourhoods(extents) for own in SectionWords(text, group).keywords(size)]
