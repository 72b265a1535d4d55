"""How well each passage fits each label, by its words and by an encoder. Shapes: P passages, L labels, T traits."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, chain, pairwise

import numpy as np

from rubricate_core.runtime.hub_encoder import HubEncoder

from .meanings import ENGLISH, Meanings, unit
from .passages import Passage
from .word_evidence import WordIndex

_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])|_|(?<=\w)\.(?=\w)")
_OPENING_CHARS = 120
# Every contract of the training split is more like this, and no paper, manual, meeting or clinical note that was tried.
_AGREEMENT = "Either party may terminate this agreement. The company shall not be liable under these terms."
_AGREEMENT_LIKENESS = 0.3


@dataclass(frozen=True)
class Evidence:
    """
    Args:
        traits: (L, P, T). The last are the encoder's, and `COSINE` is the one that compares whole texts.
        label_traits: (L, 2): how widely its words are spread over the document, and how long that is.
        forms: (P, 3): whether a passage opens its clause, whether it has a heading, and its length.
        vectors: (P, width), the encoder's.
        is_agreement: Whether it reads as an English contract, like those that the verdicts were calibrated on.
    """

    language: str
    traits: np.ndarray
    label_traits: np.ndarray
    forms: np.ndarray
    vectors: np.ndarray
    is_agreement: bool


# Places among the traits.
BM25, TELLING_WORDS, WORST_WORD, TABLE_COSINE, FIRST_OF_HEADING, COSINE, TOKENS = 0, 3, 4, 7, 8, -4, -1


def label_texts(labels: Mapping[str, str]) -> list[str]:
    """What is matched of each name and its description. "CapOnLiability" is three words, and a bare "A" none."""
    names = (_WORD_START.sub(" ", name) * (len(name) > 2 or not labels[name] or not name.isascii()) for name in labels)
    return [": ".join(filter(None, pair)) for pair in zip(names, labels.values(), strict=True)]


def gather_evidence(
    meanings: Meanings, text: str, passages: Sequence[Passage], labels: Sequence[str], language: str
) -> Evidence:
    """Each passage is encoded once. No label's evidence depends on another."""
    index = WordIndex(meanings, text, passages)
    vectors, encoded = _encoded(encoder := meanings.encoder(language), text, passages, labels)
    traits, label_traits = [], []
    for label, by_encoder in zip(labels, encoded, strict=True):
        by_words, spread = index.evidence(label)
        traits.append(np.column_stack([*by_words.values(), by_encoder]).astype(np.float32))
        label_traits.append([spread, np.log(len(passages))])
    forms = np.column_stack([[(not passage.rank, bool(passage.heading)) for passage in passages], index.log_sizes])
    return Evidence(
        language,
        np.array(traits),
        np.array(label_traits, np.float32),
        forms.astype(np.float32),
        vectors,
        language == ENGLISH
        and bool(unit(vectors.mean(0)) @ _label_states(encoder, _AGREEMENT)[0] > _AGREEMENT_LIKENESS),
    )


@lru_cache(maxsize=512)
def _label_states(encoder: HubEncoder, label: str) -> np.ndarray:
    """Its vector, and then those of its tokens."""
    ((_, states),) = encoder.states(encoder.cut([label]))
    return unit(np.vstack([states.mean(0), states[1:-1] if len(states) > 2 else states]))


def _encoded(
    encoder: HubEncoder, text: str, passages: Sequence[Passage], labels: Sequence[str]
) -> tuple[np.ndarray, list[np.ndarray]]:
    """The passages' vectors, and for each label (P, 4): its cosine with the passage and with its best sentence, and
    its tokens' with their best matches, evenly and by how well each tells passages apart.
    """
    states_of_labels = [_label_states(encoder, label) for label in labels]
    wanted, edges = np.vstack(states_of_labels), list(accumulate(map(len, states_of_labels), initial=0))
    parts = [encoder.cut([_lead(text, one), *(text[start:end] for start, end in one.sentences)]) for one in passages]
    vectors = np.empty((len(passages), wanted.shape[1]), np.float32)
    by_sentence, by_token = np.empty((len(passages), len(labels))), np.empty((len(passages), len(wanted)), np.float32)
    for index, states in encoder.states([list(chain(*ids)) for ids in parts]):
        starts = np.unique((1 + np.cumsum(list(map(len, parts[index][:-1])))).clip(max=len(states) - 2))
        vectors[index] = unit(states.mean(0))
        by_sentence[index] = (unit(np.add.reduceat(states[:-1], starts)) @ wanted[edges[:-1]].T).max(0)
        by_token[index] = (unit(states) @ wanted.T).max(0)
    found = []
    for label, (first, stop) in enumerate(pairwise(edges)):
        matches = by_token[:, first + 1 : stop]
        weights = matches.max(0) - matches.mean(0) + 1e-4
        traits = [vectors @ wanted[first], by_sentence[:, label], matches.mean(1), matches @ weights / weights.sum()]
        found.append(np.column_stack(traits))
    return vectors, found


def _lead(text: str, passage: Passage) -> str:
    """The heading, unless the passage starts with it."""
    opening = " ".join(text[passage.start : min(passage.end, passage.start + _OPENING_CHARS)].split())
    return "" if passage.heading in opening else f"{passage.heading}:"
