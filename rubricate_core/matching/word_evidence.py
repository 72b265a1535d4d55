"""What a label's words say of each passage. Shapes: P passages, W words of the label."""

from collections.abc import Sequence
from itertools import chain, pairwise

import numpy as np

from .meanings import Meanings
from .passages import Passage
from .terms import all_words, content_words, stem

_K1, _B = 1.2, 0.75
# Any two words' vectors are about so alike.
_LEAST_LIKENESS = 0.3
_TINY = 1e-6
# A clause on "anti-bribery" speaks of bribery.
_PREFIXES = {"anti", "non", "post", "pre"}


class _Texts:
    """Texts as one row of word ids. Each starts with the id 0, of no word, so that none is empty."""

    def __init__(self, texts: Sequence[list[str]], ids: dict[str, int]) -> None:
        self.ids = np.array([ids.setdefault(word, len(ids)) for words in texts for word in ("", *words)])
        self.sizes = np.array(list(map(len, texts)))
        self.starts = (self.sizes + 1).cumsum() - self.sizes - 1

    def greatest(self, by_word: np.ndarray) -> np.ndarray:
        return np.maximum.reduceat(by_word[self.ids], self.starts)


class WordIndex:
    """One document's words."""

    def __init__(self, meanings: Meanings, text: str, passages: Sequence[Passage]) -> None:
        self._meanings, ids = meanings, {"": 0}
        sentences = [[content_words(text[start:end]) for start, end in passage.sentences] for passage in passages]
        self._sentences = _Texts(list(chain(*sentences)), ids)
        self._passages = _Texts([list(chain(*words)) for words in sentences], ids)
        self._headings = _Texts([content_words(passage.heading) for passage in passages], ids)
        self._first_sentences = np.cumsum([0, *map(len, sentences)])[:-1]
        self._word_vectors, self._stems = meanings.vectors(list(ids)), np.array(list(map(stem, ids)))
        self._passage_vectors = meanings.vectors([text[passage.start : passage.end] for passage in passages])
        self._heading_vectors = meanings.vectors([passage.heading for passage in passages])
        self._ranks = np.array([passage.rank for passage in passages])
        self.log_sizes = np.log1p(self._passages.sizes)

    def evidence(self, label: str) -> tuple[dict[str, np.ndarray], float]:
        """Traits of each passage, and how widely the label's words are spread over the document."""
        words = [word for word in dict.fromkeys(content_words(label)) if word not in _PREFIXES]
        words = words or all_words(label) or [label]
        rarities, vector = self._meanings.rarities(words) + _TINY, self._meanings.vectors([label])[0]
        is_same = self._stems[:, None] == np.array(list(map(stem, words)))
        cosines = self._word_vectors @ self._meanings.vectors(words).T
        likeness = np.maximum((cosines - _LEAST_LIKENESS).clip(min=0) / (1 - _LEAST_LIKENESS), is_same)
        closest, in_heading = self._passages.greatest(likeness), self._headings.greatest(likeness)
        # A word counts by how rare it is in any text, or by that and how rare it is in this one.
        anywhere = rarities**2 / (rarities**2).sum()
        here = rarities * np.log1p((len(closest) + 1) / ((closest**2).sum(0) + 1))
        here /= here.sum()
        bm25, heading = self._bm25(is_same), (self._heading_vectors @ vector).clip(min=0)
        traits = {
            "bm25": bm25,
            "share_of_best_bm25": bm25 / (bm25.max() + _TINY),
            "words": closest @ anywhere,
            "telling_words": closest**2 @ here,
            "worst_word": np.maximum(closest, in_heading).min(1),
            "words_in_a_sentence": np.maximum.reduceat(
                self._sentences.greatest(likeness) @ here, self._first_sentences
            ),
            "pairs": self._pairs(is_same),
            "table_cosine": self._passage_vectors @ vector,
            "heading_words": in_heading @ here,
            "heading_cosine": heading,
            "opening_heading": heading / (1 + self._ranks),
        }
        return traits, (closest**2).mean(0) @ anywhere

    def _bm25(self, is_same: np.ndarray) -> np.ndarray:
        """As a share of what a passage with each word once would get."""
        passages = self._passages
        counts = np.add.reduceat(is_same[passages.ids].astype(np.float32), passages.starts)
        holders = (counts > 0).sum(0)
        rarities = np.log1p((len(counts) - holders + 0.5) / (holders + 0.5))
        saturation = _K1 * (1 - _B + _B * passages.sizes / (passages.sizes.mean() + _TINY))
        return counts * (_K1 + 1) / (counts + saturation[:, None]) @ rarities / rarities.sum()

    def _pairs(self, is_same: np.ndarray) -> np.ndarray:
        """The share of the label's neighbouring words that stand close together in the passage too."""
        passages, found = self._passages, []
        for first, second in pairwise(is_same[passages.ids].T):
            is_near = np.convolve(second, [1, 1, 0, 1, 1])[2:-2] > 0
            found.append(np.maximum.reduceat(first & is_near, passages.starts))
        return np.mean(found, axis=0) if found else np.zeros(len(passages.starts))
