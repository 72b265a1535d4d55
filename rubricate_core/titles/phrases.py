"""The phrases that might title each section, and what is known of each. Shapes: N words, P phrases."""

import numpy as np

from .section_words import SectionWords

LONGEST_PHRASE = 4
_LONGEST_CHARS, _EARLY_WORDS = 60, 40
_HASH_FACTOR = np.uint64(0x9E3779B97F4A7C15)
_JOINED, _MARKED, _OPENING = range(3)
# Two of the features.
_FREE_EDGES = slice(1, 3)
_JOINS = {"": _JOINED, " ": _JOINED, "\xa0": _JOINED}


class Phrases:
    """Each distinct phrase of each section, at its first use: up to four words, with a content word at either end.

    Attributes:
        firsts, lasts, sections: (P,), its first and last word among all N, and its section. Sorted by section.
        members: (LONGEST_PHRASE, P), its words, the last one repeated.
        before, after: (P,), the forms of the words beside it. Two more stand for a mark and a sentence's edge.
        features: (P, any).
    """

    def __init__(self, words: SectionWords) -> None:
        self.words, ids, vocabulary = words, words.ids, len(words.forms)
        kinds = {
            gap: _JOINS.get(gap, _OPENING if any(mark in gap for mark in ".!?:\n。") else _MARKED)
            for gap in set(words.gaps)
        }
        self._gaps = np.fromiter(map(kinds.__getitem__, words.gaps), np.int64, len(ids) + 1)
        self._section_starts = np.searchsorted(words.sections, np.arange(words.count + 1))
        self._gaps[self._section_starts] = _OPENING
        self._is_content = words.is_content[ids]

        firsts, lasts, keys = self._every_use()
        # The uses of one phrase in one section then lie together, in order.
        spellings = np.unique(keys, return_inverse=True)[1]
        order = ((words.sections[firsts] * len(keys) + spellings) * len(ids) + firsts).argsort()
        firsts, lasts, spellings = firsts[order], lasts[order], spellings[order]
        sections = words.sections[firsts]
        heads = np.flatnonzero((np.diff(spellings, prepend=-1) != 0) | (np.diff(sections, prepend=-1) != 0))

        self.firsts, self.lasts, self.sections = firsts[heads], lasts[heads], sections[heads]
        self.members = np.minimum(self.firsts + np.arange(LONGEST_PHRASE)[:, None], self.lasts)
        self.before, self.after = (
            np.where(gaps == _JOINED, words.form_ids[ids[neighbours % max(len(ids), 1)]], vocabulary + gaps - 1)
            for gaps, neighbours in (
                (self._gaps[self.firsts], self.firsts - 1),
                (self._gaps[self.lasts + 1], self.lasts + 1),
            )
        )
        columns = [*self._of_uses(firsts, lasts, spellings, heads), *self._of_words()] if len(heads) else [heads]
        self.features = np.array(columns, np.float32).T

    def wholeness(self) -> np.ndarray:
        """(P,), from 0 to 4: two for several words, and one for each side on which its uses have no content word."""
        return 2 * (self.firsts != self.lasts) + self.features[:, _FREE_EDGES].sum(1)

    def _every_use(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        words, is_content = self.words, self._is_content
        goes_on = np.append((self._gaps[1:-1] == _JOINED) & (is_content | words.is_link[words.ids])[:-1], False)
        # A word that a section has once, and late, hardly ever titles it. Most words are such.
        uses = words.uses
        is_early = uses.firsts - self._section_starts[uses.sections] < _EARLY_WORDS
        may_end = is_content & ((uses.counts > 1) | is_early)[uses.rows]
        firsts = np.flatnonzero(may_end)
        keys, found = np.zeros(len(firsts), np.uint64), []
        for extra in range(LONGEST_PHRASE):
            lasts = firsts + extra
            keys = (keys + words.ids[lasts].astype(np.uint64) + np.uint64(1)) * _HASH_FACTOR
            keys ^= keys >> np.uint64(29)
            is_whole = may_end[lasts] & (words.ends[lasts] - words.starts[firsts] <= _LONGEST_CHARS)
            found.append((firsts[is_whole], lasts[is_whole], keys[is_whole]))
            firsts, keys = firsts[goes_on[lasts]], keys[goes_on[lasts]]
        return tuple(map(np.concatenate, zip(*found, strict=True)))  # type: ignore[return-value]

    def _of_uses(
        self, firsts: np.ndarray, lasts: np.ndarray, spellings: np.ndarray, heads: np.ndarray
    ) -> list[np.ndarray]:
        """How often and where a phrase stands in its section, and how it stands there."""
        words, gaps, is_content = self.words, self._gaps, np.append(self._is_content, False)
        counts = np.diff(heads, append=len(firsts))
        everywhere = np.bincount(spellings)[spellings[heads]]
        start, size = self._section_starts[self.sections], np.diff(self._section_starts)[self.sections]
        sentences = (gaps == _OPENING).cumsum()
        is_opening = gaps[firsts] == _OPENING
        ways = (
            is_opening,
            (gaps[firsts] != _JOINED) | ~is_content[firsts - 1],
            (gaps[lasts + 1] != _JOINED) | ~is_content[lasts + 1],
            gaps[lasts + 1] != _JOINED,
            words.is_capitalised[firsts] & ~is_opening,
            words.is_capitalised[lasts] & (firsts != lasts),
        )
        return [
            *(np.add.reduceat(way, heads, dtype=np.int64) / counts for way in ways),
            *(self.lasts - self.firsts == extra for extra in range(LONGEST_PHRASE)),
            np.log(counts),
            np.log1p(everywhere - counts),
            np.bincount(spellings[heads])[spellings[heads]] / words.siblings[self.sections],
            np.log1p(self.firsts - start) / 2,
            np.log1p(sentences[self.firsts] - sentences[start]),
            (self.firsts - start) / size,
            (firsts[heads + counts - 1] - self.firsts) / size,
            np.log(size) / 2 - 2,
            np.log(words.ends[self.lasts] - words.starts[self.firsts]) - 2,
            words.siblings[self.sections].clip(max=8) / 4,
        ]

    def _of_words(self) -> list[np.ndarray]:
        """How well its content words set the section apart: the first, the last, the least and all together."""
        uses, is_content = self.words.uses, self._is_content[self.members]
        weights = uses.weights * self.words.is_content[uses.ids]
        best = np.zeros(self.words.count)
        np.maximum.at(best, uses.sections, weights)
        place = np.log1p(uses.firsts - self._section_starts[uses.sections]) / 2
        values = np.array(
            [weights / np.maximum(best, 1e-9)[uses.sections], np.log(uses.counts), uses.shares, place], np.float32
        )
        own = values[:, uses.rows[np.where(is_content, self.members, self.firsts)]]
        is_counted = is_content & (self.members == self.firsts + np.arange(LONGEST_PHRASE)[:, None])
        return [*own[:, 0], *own[:, -1], *own.min(1), *(own * is_counted).sum(1) / 2, is_counted.sum(0) / 2]
