"""The words of some neighbouring sections, as arrays. Shapes: N words in all, V distinct ones of each document."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import count
from typing import Any, TypeVar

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
ItemT = TypeVar("ItemT")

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
_LONGEST_WORD, _STEM = 30, 5
# What may stand between two words: a space, a mark, or the end of a sentence.
JOINED, MARKED, OPENING = range(3)
_JOINS = {"": JOINED, " ": JOINED, "\xa0": JOINED}
_ENGLISH_SHARE, _LANGUAGE_SHARE, _GERMAN_SHARE = 0.3, 0.5, 0.15
_GERMAN = FUNCTION_WORDS["de"].difference(*(words for language, words in FUNCTION_WORDS.items() if language != "de"))
# Bounds the memory that a long document takes.
_CHARS_AT_ONCE = 200_000


class SectionWords:
    """Several documents at once, as numpy's cost for each call would otherwise outweigh the work.

    Each document is its sections' texts, and has ids of its own.

    Attributes:
        text: All sections, a line each.
        forms: The distinct words of all documents, in lower case. `form_ids` (V,) says which is each id's.
        ids, sections, starts, ends: (N,), each word's id, its section's index, and its offsets in `text`.
        gaps: What stands before each word, and after the last.
        siblings, first_siblings: For each section, how many its document has, and the first of them.
    """

    def __init__(self, documents: Sequence[Sequence[str]]) -> None:
        texts = ["\n".join(sections) + "\n" for sections in documents]
        parts = [""]
        for text in texts:
            first, *others = _word_pattern(text).split(text)
            parts[-1] += first
            parts += others
        edges = np.fromiter(map(len, parts), np.int64, len(parts)).cumsum()
        self.text, self.starts, self.ends, self.gaps = "".join(texts), edges[:-1:2], edges[1::2], parts[::2]
        sizes = np.array([len(sections) for sections in documents])
        self.count, self.siblings = int(sizes.sum()), sizes.repeat(sizes)
        self.first_siblings = (sizes.cumsum() - sizes).repeat(sizes)
        ends = np.cumsum([len(section) + 1 for sections in documents for section in sections])
        self.sections = np.searchsorted(ends, self.starts, "right")
        self.section_starts = np.searchsorted(self.sections, np.arange(self.count + 1))

        spellings: dict[str, int] = defaultdict(count().__next__)
        spelt = np.fromiter(map(spellings.__getitem__, parts[1::2]), np.int64, len(self.starts))
        self._forms: dict[str, int] = defaultdict(count().__next__)
        forms = np.array([self._forms[spelling.lower().replace("’", "'")] for spelling in spellings], np.int64)[spelt]
        self.forms, width = list(self._forms), max(len(self._forms), 1)
        keys = np.arange(len(sizes)).repeat(sizes)[self.sections] * width + forms
        keys, self.ids = np.unique(keys, return_inverse=True)
        self._documents, self.form_ids = np.divmod(keys, width)
        self.is_capitalised = np.array([spelling[0].isupper() for spelling in spellings], bool)[spelt]

    def among(self, words: frozenset[str]) -> np.ndarray:
        """(V,), whether each word is one of them."""
        found = np.zeros(len(self.forms), bool)
        found[[self._forms[word] for word in words if word in self._forms]] = True
        return found[self.form_ids]

    @cached_property
    def is_content(self) -> np.ndarray:
        """(V,), as opposed to a function word of its document's languages, a number or a single letter."""
        uses, is_function = np.bincount(self.ids), self.among(ENGLISH_FUNCTION_WORDS)

        def in_its_document(weights: np.ndarray) -> np.ndarray:
            return np.bincount(self._documents, weights)[self._documents]

        if (is_foreign := in_its_document(uses * is_function) < _ENGLISH_SHARE * in_its_document(uses)).any():
            listed = np.array([self.among(words) for words in FUNCTION_WORDS.values()])
            totals = np.array([in_its_document(uses * own) for own in listed])
            is_spoken = (totals >= _LANGUAGE_SHARE * totals.max(0)) | np.isin([*FUNCTION_WORDS], ("zh", "ko"))[:, None]
            is_function |= (listed & is_spoken).any(0) & is_foreign
        is_word = [
            1 < len(word) <= _LONGEST_WORD and word[0].isalpha() and not "\u3041" <= word[0] <= "\u309f"
            for word in self.forms
        ]
        return np.array(is_word, bool)[self.form_ids] & ~is_function

    @cached_property
    def is_german_non_noun(self) -> np.ndarray:
        """(N,). German gives each noun a capital, unless its writer uses none."""
        documents = self._documents[self.ids]
        german, capitals = (np.bincount(documents, own) for own in (self.among(_GERMAN)[self.ids], self.is_capitalised))
        is_german = np.minimum(german, capitals) >= _GERMAN_SHARE * np.bincount(documents)
        return is_german[documents] & ~self.is_capitalised

    @cached_property
    def gap_kinds(self) -> np.ndarray:
        """(N + 1,)."""
        kinds = {
            gap: _JOINS.get(gap, OPENING if any(mark in gap for mark in ".!?:\n。") else MARKED)
            for gap in set(self.gaps)
        }
        gaps = np.fromiter(map(kinds.__getitem__, self.gaps), np.int64, len(self.gaps))
        gaps[self.section_starts] = OPENING
        return gaps

    @cached_property
    def stem_ids(self) -> np.ndarray:
        """(V,), the same for the words of one document that begin alike."""
        stems: dict[str, int] = defaultdict(count().__next__)
        own = np.array([stems[form[:_STEM].removesuffix("s")] for form in self.forms], np.int64)[self.form_ids]
        return np.unique(self._documents * len(stems) + own, return_inverse=True)[1]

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
        ids = self.form_ids[uses.ids[order]].tolist()
        return [[self.forms[id_] for id_ in ids[edges[own] : edges[own + 1]][:size]] for own in range(self.count)]


class WordUses:
    """One row for each word of each section. `rows` (N,) says which is each word's."""

    def __init__(self, words: SectionWords) -> None:
        keys = words.sections * len(words.form_ids) + words.ids
        _, self.firsts, self.rows, self.counts = np.unique(
            keys, return_index=True, return_inverse=True, return_counts=True
        )
        self.ids, self.sections = words.ids[self.firsts], words.sections[self.firsts]
        self.rarities = np.log((words.siblings[self.sections] + 1) / np.bincount(self.ids)[self.ids])
        self.shares = self.counts / np.bincount(words.ids)[self.ids]
        self.weights = self.counts * self.rarities


def _word_pattern(text: str) -> Any:
    if text.isascii() or not _NEEDS_CARE.search(text):
        return _PLAIN_WORD
    return _JAPANESE_WORD if len(_HIRAGANA.findall(text, 0, 5000)) > min(len(text), 5000) / 100 else _ANY_WORD


def in_neighbourhoods(items: Iterable[ItemT], chars: Callable[[ItemT], int]) -> Iterator[list[ItemT]]:
    group, size = [], 0
    for item in items:
        group.append(item)
        if (size := size + chars(item)) >= _CHARS_AT_ONCE:
            yield group
            group, size = [], 0
    if group:
        yield group


def keywords(text: str, extents: Sequence[Extent], size: int) -> list[list[str]]:
    sections = (text[start : min(end, start + _CHARS_AT_ONCE)] for start, end in extents)
    return [own for group in in_neighbourhoods(sections, len) for own in SectionWords([group]).keywords(size)]
