"""The phrases that might title each section, and what is known of each. Shapes: N words, P phrases."""

import numpy as np

from .section_words import JOINED, OPENING, SectionWords

LONGEST_PHRASE = 6
_LONGEST_CHARS = 60
# A phrase must have one of its section's likeliest words.
_LIKELY_WORDS = 6
_HASH_FACTOR = np.uint64(0x9E3779B97F4A7C15)
# The content words of a usual heading.
HEADING_WORDS = 2.5


class Phrases:
    """Each distinct phrase of each section, at its first use: up to six words, with a content word at either end.

    `chances` says, for each row of `words.uses`, how likely the section's heading is to have that word.

    Attributes:
        firsts, lasts, sections: (P,), its first and last word among all N, and its section. Sorted by section.
        members: (LONGEST_PHRASE, P), its words, the last one repeated.
        before, after: (P,), the forms of the words beside it. Two more stand for a mark and a sentence's edge.
        features: (P, any).
        sizes, totals: (P,), how many content words it has, and the sum of their chances.
        free_edges: (P,), on how many of its two sides its uses have no content word.
        cuts_name: (P,), the share of its uses that begin or end inside a run of capitalised words.
    """

    def __init__(self, words: SectionWords, chances: np.ndarray) -> None:
        self.words, ids, vocabulary = words, words.ids, len(words.forms)
        self._gaps, self._is_content, self._chances = words.gap_kinds, words.is_content[ids], chances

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
            np.where(gaps == JOINED, words.form_ids[ids[neighbours % max(len(ids), 1)]], vocabulary + gaps - 1)
            for gaps, neighbours in (
                (self._gaps[self.firsts], self.firsts - 1),
                (self._gaps[self.lasts + 1], self.lasts + 1),
            )
        )
        if len(heads):
            self.features = np.array([*self._of_uses(firsts, lasts, heads), *self._of_words()], np.float32).T
            self.free_edges, self.cuts_name = self.features[:, :2].sum(1), self.features[:, 2]

    def _every_use(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        words, uses, is_content = self.words, self.words.uses, self._is_content
        goes_on = np.append((self._gaps[1:-1] == JOINED) & (is_content | words.is_link[words.ids])[:-1], False)
        order, ranks = np.argsort(2 * uses.sections - self._chances), np.empty(len(self._chances), np.int64)
        ranks[order] = np.arange(len(order)) - np.searchsorted(uses.sections, uses.sections)
        likely = np.append(0, ((ranks < _LIKELY_WORDS)[uses.rows] & is_content).cumsum())
        places = np.arange(len(is_content))
        firsts = np.flatnonzero(is_content & (likely[(places + LONGEST_PHRASE).clip(max=len(places))] > likely[:-1]))
        keys, found = np.zeros(len(firsts), np.uint64), []
        for extra in range(LONGEST_PHRASE):
            lasts = firsts + extra
            keys = (keys + words.ids[lasts].astype(np.uint64) + np.uint64(1)) * _HASH_FACTOR
            keys ^= keys >> np.uint64(29)
            is_whole = is_content[lasts] & (likely[lasts + 1] > likely[firsts])
            is_whole &= words.ends[lasts] - words.starts[firsts] <= _LONGEST_CHARS
            found.append((firsts[is_whole], lasts[is_whole], keys[is_whole]))
            firsts, keys = firsts[goes_on[lasts]], keys[goes_on[lasts]]
        return tuple(map(np.concatenate, zip(*found, strict=True)))  # type: ignore[return-value]

    def _of_uses(self, firsts: np.ndarray, lasts: np.ndarray, heads: np.ndarray) -> list[np.ndarray]:
        """How often and where a phrase stands in its section, and how it stands there."""
        words, gaps, is_content = self.words, self._gaps, np.append(self._is_content, False)
        counts, start = np.diff(heads, append=len(firsts)), words.section_starts[self.sections]
        is_name = np.append(words.is_capitalised & self._is_content, False)
        goes_on_name = (gaps == JOINED) & is_name & np.roll(is_name, 1)
        sentences, is_opening = (gaps == OPENING).cumsum(), gaps[firsts] == OPENING
        may_be_noun = is_content & ~np.append(words.is_german_non_noun, False)
        ways = (
            (gaps[firsts] != JOINED) | ~is_content[firsts - 1],
            (gaps[lasts + 1] != JOINED) | ~may_be_noun[lasts + 1],
            goes_on_name[firsts] | goes_on_name[lasts + 1],
            is_opening,
            gaps[lasts + 1] != JOINED,
            words.is_capitalised[firsts] & ~is_opening,
            words.is_capitalised[lasts] & (firsts != lasts),
        )
        return [
            *(np.add.reduceat(way, heads, dtype=np.int64) / counts for way in ways),
            *(self.lasts - self.firsts == extra for extra in range(LONGEST_PHRASE)),
            np.log(counts),
            np.log1p(self.firsts - start) / 2,
            np.log1p(sentences[self.firsts] - sentences[start]),
            np.log(np.diff(words.section_starts)[self.sections]) / 2 - 2,
        ]

    def _of_words(self) -> list[np.ndarray]:
        """The chances of its content words: the first, the last, the least, the greatest, and all together."""
        is_content = self._is_content[self.members]
        own = self._chances[self.words.uses.rows[np.where(is_content, self.members, self.firsts)]].clip(min=1e-4)
        is_counted = is_content & (self.members == self.firsts + np.arange(LONGEST_PHRASE)[:, None])
        self.totals, self.sizes = total, size = (own * is_counted).sum(0), is_counted.sum(0)
        overlap = 2 * total / (size + HEADING_WORDS)
        logs = (np.log(part) / 2 + 1 for part in (own[0], own[-1], own.min(0), own.max(0)))
        return [*logs, total, 4 * overlap, np.log(overlap) + 2, size / 2]
