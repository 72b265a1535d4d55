"""How well each sentence, and each heading, fits each of a user's labels. Shapes: S sentences, L labels."""

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import chain

import numpy as np

from rubricate_core.text.words import split_words
from rubricate_core.titles.function_words import ENGLISH_FUNCTION_WORDS, is_english

from .known_headings import heading_evidence
from .meanings import Meanings, unit

# Chosen on validation splits. Each is a kind of evidence's weight, and how much of its mean over the document is
# taken off: a word that a text has throughout says little of one part.
_TABLE, _WORDS, _KNOWN_TEXT, _ENCODER = (3.6, 1.0), (2.4, 0.3), (8.6, 0.6), (2.9, 0.7)
# Taking the mean off hides that a whole text is like no name, so a cosine below this costs them all.
_LEAST_LIKENESS, _UNLIKE_COST = 0.2, 6.0
# To the encoder, any two words are more alike than in the table.
_ENCODER_EXCESS = 0.07
# Between languages the table knows less, so it counts for less, and the encoder for more.
_MULTILINGUAL_TABLE, _MULTILINGUAL_ENCODER = 0.6, (5.0, 0.9)
_OPENING_WORDS, _KNOWN_PLACE = 2.6, 0.17
# A name of several words is less like any one sentence.
_LONG_NAME = 0.4
_LEAST_WORD_LIKENESS = 0.3
# A text of so few sentences has no mean to speak of.
_FEW_SENTENCES = 8
_CHARS_TRIED = 5000
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])|[_.]")

Encoder = Callable[[Sequence[str]], np.ndarray]


def _content_words(text: str) -> list[str]:
    words = [word for word in split_words(text) if word != "0"]
    return [word for word in words if word not in ENGLISH_FUNCTION_WORDS] or words or ["0"]


class NameMatcher:
    def __init__(self, meanings: Meanings, labels: Mapping[str, str], text: str) -> None:
        self._meanings, self._descriptions = meanings, list(labels.values())
        # As in "disease.symptom", what all names begin with tells none from another.
        shared = {name.rpartition(".")[0] for name in labels}
        names = [name.rpartition(".")[2] or name for name in labels] if len(shared) == 1 else list(labels)
        self._names = [_WORD_START.sub(" ", name) for name in names]
        self._own, described = (self._meanings.vectors(own) for own in (self._names, self._descriptions))
        self._vectors = unit(self._own + described)
        self._texts = [": ".join(filter(None, pair)) for pair in zip(self._names, self._descriptions, strict=True)]
        self._is_english = is_english(text[:_CHARS_TRIED]) and self._meanings.are_english(self._texts)

    def of_sentences(self, sentences: Sequence[str], openings: np.ndarray) -> np.ndarray:
        """(S, L), as logits. `openings` says how likely each is to open a section, where its words tell most."""
        vectors, trust = self._meanings.vectors(sentences), len(sentences) / (len(sentences) + _FEW_SENTENCES)

        def weighed(values: np.ndarray, weight: float, centring: float) -> np.ndarray:
            return weight * (values - trust * centring * values.mean(0))

        likeness = _closest_words(sentences, np.concatenate([self._own, self._vectors]), self._meanings.vectors)
        hits = (np.maximum(*np.split(likeness, 2, 1)) - _LEAST_WORD_LIKENESS).clip(min=0) / (1 - _LEAST_WORD_LIKENESS)
        text, place = heading_evidence(self._own, vectors)
        lengths = np.log([len(name.split()) for name in self._names])
        evidence = weighed(vectors @ self._vectors.T, *_TABLE) + weighed(hits**2, *_WORDS) + weighed(text, *_KNOWN_TEXT)
        evidence += weighed(hits**2, _OPENING_WORDS, 1) * openings[:, None] + _KNOWN_PLACE * trust * place
        evidence += _LONG_NAME * (lengths - lengths.mean())
        encode = self._meanings.english_vectors if self._is_english else self._meanings.multilingual_vectors
        share, weights = (1, _ENCODER) if self._is_english else (_MULTILINGUAL_TABLE, _MULTILINGUAL_ENCODER)
        cosines = encode(sentences) @ encode(self._texts).T
        shortfall = (_LEAST_LIKENESS - cosines.max(1, keepdims=True)).clip(min=0)
        return share * evidence + weighed(cosines, *weights) - _UNLIKE_COST * shortfall

    def of_headings(self, headings: Sequence[str]) -> np.ndarray:
        """(headings, L), a cosine. Only the encoder, and not the table, knows "Haftung" for "liability"."""
        likeness = self._heading_likeness(headings, self._meanings.vectors)
        if self._is_english:
            return likeness
        encoded = self._heading_likeness(headings, self._meanings.multilingual_word_vectors)
        return np.maximum(likeness, encoded - _ENCODER_EXCESS)

    def _heading_likeness(self, headings: Sequence[str], encode: Encoder) -> np.ndarray:
        """A heading may have further words than the name, but not lack one of its."""
        words = list(map(_content_words, self._names))
        likeness = _closest_words(headings, encode(list(chain(*words))), encode)
        parts = np.split(likeness, np.cumsum(list(map(len, words)))[:-1], axis=1)
        covered = np.stack([(part.mean(1) + part.min(1)) / 2 for part in parts], axis=1)
        vectors, names = encode([" ".join(_content_words(heading)) for heading in headings]), encode(self._names)
        described = encode(self._descriptions) * np.array(list(map(bool, self._descriptions)))[:, None]
        whole = np.maximum(vectors @ names.T, vectors @ unit(names + described).T)
        return np.maximum(whole, 0.85 * covered + 0.15 * whole)


def _closest_words(texts: Sequence[str], targets: np.ndarray, encode: Encoder) -> np.ndarray:
    """(texts, targets), the cosine of each text's word that is most like each target."""
    words = list(map(_content_words, texts))
    distinct = {word: index for index, word in enumerate(dict.fromkeys(chain(*words)))}
    likeness, sizes = encode(list(distinct)) @ targets.T, np.array(list(map(len, words)))
    return np.maximum.reduceat(likeness[[distinct[word] for word in chain(*words)]], sizes.cumsum() - sizes)
