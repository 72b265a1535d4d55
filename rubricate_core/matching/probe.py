"""What examples teach of each label: a ridge regression on a passage's hashed words and its encoder's vector."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from .passages import Passage
from .terms import all_words, content_words, stem

# Stored models depend on these.
BUCKETS, VECTOR_SIZE, TALLY_SIZE = 1 << 15, 384, 5
_PAIR_WEIGHT, _HEADING_WEIGHT, _VECTOR_WEIGHT = 0.6, 1.5, 0.7
_RIDGE = 0.3
# So that a model tells nothing of one document's own words.
_LEAST_DOCUMENTS = 3
# Solving takes the square of this in memory.
_MOST_PASSAGES = 9000


@dataclass(frozen=True)
class Terms:
    """A document's passages, as the hashes of their words, pairs of words and headings, each with its passage."""

    passages: np.ndarray
    hashes: np.ndarray
    values: np.ndarray

    @classmethod
    def of(cls, text: str, passages: Sequence[Passage]) -> "Terms":
        rows = []
        for index, passage in enumerate(passages):
            body = text[passage.start : passage.end]
            terms = dict.fromkeys(map(stem, content_words(body)), 1.0)
            terms |= dict.fromkeys(map(" ".join, pairwise(map(stem, all_words(body)))), _PAIR_WEIGHT)
            terms |= dict.fromkeys((f"#{stem(word)}" for word in content_words(passage.heading)), _HEADING_WEIGHT)
            norm = sum(value**2 for value in terms.values()) ** 0.5
            rows += [(index, zlib.crc32(term.encode()), value / norm) for term, value in terms.items()]
        places, hashes, values = np.array(rows).reshape(-1, 3).T
        hashes = hashes.astype(np.int64)
        # With a sign, words that share a weight cancel out more than they add up.
        return cls(places.astype(np.int64), hashes, (values * (1 - 2 * (hashes >> 31))).astype(np.float32))


class Tally(NamedTuple):
    """Sums over a label's examples, each scored without itself.

    Args:
        present: How many had the label.
        right, other: The best scores of their right passages, and of their others.
        hits: How many had a right passage first.
    """

    examples: float
    present: float
    right: float
    other: float
    hits: float


@dataclass(frozen=True)
class Probe:
    """
    Args:
        labels: Each one's description, or an empty string.
        weights: (labels, BUCKETS + VECTOR_SIZE).
        tallies: (labels, TALLY_SIZE), each a `Tally`.
    """

    labels: dict[str, str]
    language: str
    weights: np.ndarray
    tallies: np.ndarray

    @classmethod
    def stored(cls, config: Mapping[str, Any], tensors: Mapping[str, np.ndarray]) -> "Probe | None":
        """From a finder's config and weights, unless it has learnt nothing."""
        names = [name for _, name in sorted((int(index), name) for index, name in config["id2label"].items())]
        if not names:
            return None
        weights, tallies = (tensors[name].astype(np.float32) for name in ("weights", "tallies"))
        if weights.shape != (len(names), BUCKETS + VECTOR_SIZE) or tallies.shape != (len(names), TALLY_SIZE):
            raise ValueError(f"its weights do not fit its {len(names)} labels")
        labels = {name: (config["descriptions"] or {}).get(name, "") for name in names}
        return cls(labels, config["language"], weights, tallies)

    def scores(self, label: str, terms: Terms, vectors: np.ndarray) -> np.ndarray:
        weights = self.weights[list(self.labels).index(label)]
        by_terms = np.bincount(terms.passages, weights[terms.hashes % BUCKETS] * terms.values, len(vectors))
        return by_terms + _VECTOR_WEIGHT * vectors @ weights[BUCKETS:]

    def tally(self, label: str) -> Tally:
        return Tally(*self.tallies[list(self.labels).index(label)].tolist())


@dataclass(frozen=True)
class Lesson:
    """One example. For each label that it settles, `answers` says which passages are right."""

    terms: Terms
    vectors: np.ndarray
    answers: dict[str, np.ndarray]


def tally_of(scores: np.ndarray, is_right: np.ndarray) -> np.ndarray:
    right, other = scores[is_right].max(initial=0), scores[~is_right].max(initial=0)
    return np.array(Tally(1, float(is_right.any()), right, other, float(is_right[scores.argmax()])), float)


def solve_probe(
    labels: dict[str, str], language: str, lessons: Sequence[Lesson], base: Probe | None = None
) -> tuple[Probe, list[dict[str, np.ndarray]]]:
    """Also each lesson's scores by what the others teach. A `base` goes on learning, and keeps its other labels."""
    import scipy.linalg

    labels = {**(base.labels if base else {}), **labels}
    probe = Probe(labels, language, np.zeros((len(labels), BUCKETS + VECTOR_SIZE)), np.zeros((len(labels), TALLY_SIZE)))
    if base:
        probe.weights[: len(base.labels)], probe.tallies[: len(base.labels)] = base.weights, base.tallies
    checks = [{name: probe.scores(name, one.terms, one.vectors) for name in one.answers} for one in lessons]
    groups = defaultdict[tuple[int, ...], list[str]](list)
    for name in labels:
        groups[tuple(index for index, lesson in enumerate(lessons) if name in lesson.answers)].append(name)
    blocks, kept = _sparse_rows(lessons), _kept_passages(lessons)
    for members, names in groups.items():
        if not members:
            continue
        words = scipy.sparse.vstack([blocks[index][kept[index]] for index in members]).tocsr()
        vectors = _VECTOR_WEIGHT * np.vstack([lessons[index].vectors[kept[index]] for index in members])
        errors = np.vstack(
            [
                np.column_stack([lessons[at].answers[name] - checks[at][name] for name in names])[kept[at]]
                for at in members
            ]
        )
        kernel = vectors @ vectors.T + (words @ words.T).toarray()
        kernel[np.diag_indices(len(kernel))] += _RIDGE
        inverse = scipy.linalg.inv(kernel, overwrite_a=True)
        pulls, rows = inverse @ errors.astype(np.float32), [list(labels).index(name) for name in names]
        probe.weights[rows] += np.vstack([words.T @ pulls, vectors.T @ pulls]).T
        edges = np.cumsum([0, *(len(kept[index]) for index in members)])
        for index, (first, stop) in zip(members, pairwise(edges), strict=True):
            # A ridge regression gives each document's errors without it in closed form.
            own = slice(first, stop)
            learnt = errors[own] - np.linalg.solve(inverse[own, own], pulls[own])
            for name, row, scores in zip(names, rows, learnt.T, strict=True):
                checks[index][name][kept[index]] += scores
                probe.tallies[row] += tally_of(checks[index][name], lessons[index].answers[name])
    # As a saved model has them.
    stored = (values.astype(np.float16).astype(np.float32) for values in (probe.weights, probe.tallies))
    return Probe(labels, language, *stored), checks


def _sparse_rows(lessons: Sequence[Lesson]) -> list[Any]:
    import scipy.sparse

    holders = Counter(term for lesson in lessons for term in set(lesson.terms.hashes.tolist()))
    shared, blocks = np.array([term for term, count in holders.items() if count >= _LEAST_DOCUMENTS], np.int64), []
    for lesson in lessons:
        terms, is_shared = lesson.terms, np.isin(lesson.terms.hashes, shared)
        places = terms.passages[is_shared], terms.hashes[is_shared] % BUCKETS
        blocks.append(scipy.sparse.csr_array((terms.values[is_shared], places), (len(lesson.vectors), BUCKETS)))
    return blocks


def _kept_passages(lessons: Sequence[Lesson]) -> list[np.ndarray]:
    """All of them. Or, of too many, each that answers a label and evenly spaced others."""
    share, kept = _MOST_PASSAGES / sum(len(lesson.vectors) for lesson in lessons), []
    for lesson in lessons:
        is_drawn = np.diff(np.ceil(share * np.arange(len(lesson.vectors) + 1))) > 0
        kept.append(np.flatnonzero(np.any([is_drawn, *lesson.answers.values()], axis=0)))
    return kept
