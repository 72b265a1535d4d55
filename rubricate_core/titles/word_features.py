"""What is known of each word of each section, for the chance that its heading has it. Shapes: U such words."""

import numpy as np

from .section_words import JOINED, OPENING, SectionWords


def word_features(words: SectionWords) -> np.ndarray:
    """(U, any). The forms of one stem count together."""
    uses, gaps, is_content = words.uses, words.gap_kinds, words.is_content[words.ids]
    stems = words.stem_ids[uses.ids]
    own_stems = np.unique(uses.sections * len(words.form_ids) + stems, return_index=True, return_inverse=True)
    counts = np.bincount(own_stems[2], uses.counts)[own_stems[2]]
    spread, siblings = np.bincount(stems[own_stems[1]])[stems], words.siblings[uses.sections]
    weights = counts * np.log((siblings + 1) / spread) * words.is_content[uses.ids]
    best = np.full(words.count, 1e-9)
    np.maximum.at(best, uses.sections, weights)
    lasts = np.zeros(len(stems), np.int64)
    lasts[uses.rows] = np.arange(len(uses.rows))
    start, size = words.section_starts[uses.sections], np.diff(words.section_starts)[uses.sections]
    sentences, is_joined = (gaps == OPENING).cumsum(), gaps == JOINED
    ways = (
        words.is_capitalised & (gaps[:-1] != OPENING),
        gaps[:-1] == OPENING,
        ~is_joined[1:],
        is_joined[:-1] & np.roll(is_content, 1),
        is_joined[1:] & np.roll(is_content, -1),
    )
    place = uses.sections - words.first_siblings[uses.sections]
    columns = [
        *(np.bincount(uses.rows, way) / uses.counts for way in ways),
        np.log(counts),
        np.log(uses.counts),
        weights / best[uses.sections],
        counts / np.bincount(stems, uses.counts)[stems],
        spread / siblings,
        np.log1p(uses.firsts - start) / 2,
        np.log1p(sentences[uses.firsts] - sentences[start]),
        (lasts - uses.firsts) / size,
        np.log(size) / 2 - 2,
        siblings.clip(max=8) / 4,
        place == 0,
        place == siblings - 1,
        np.log(words.ends[uses.firsts] - words.starts[uses.firsts]) - 2,
    ]
    return np.array(columns, np.float32).T
