"""Topic coherence: the mean normalised pointwise mutual information of each topic's word pairs."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations
from statistics import fmean
from typing import Any

import datasets
import evaluate

from metric_scripts.checks import CheckedInputs, is_whole


class Npmi(CheckedInputs, evaluate.Metric):
    def _info(self) -> evaluate.MetricInfo:
        return evaluate.MetricInfo(
            description=__doc__,
            citation="",
            inputs_description="topics: each topic's top words. reference_corpus: lists of words. window: or None.",
            features=datasets.Features({"topics": datasets.List(datasets.Value("string"))}),
        )

    def check_example(self, topics: Any) -> None:  # type: ignore[override]
        is_words = isinstance(topics, list | tuple) and all(isinstance(word, str) for word in topics)
        if not is_words or len(topics) < 2 or len(set(topics)) < len(topics):
            raise ValueError(f"a topic must be a list of two or more different words; got {topics!r}.")

    def _compute(
        self, topics: list[list[str]], reference_corpus: Iterable[Sequence[str]] = (), window: int | None = None
    ) -> dict[str, Any]:
        if window is not None and not is_whole(window, 2):
            raise ValueError(f"window must be None or a whole number of at least 2; got {window!r}.")
        words = {word for topic in topics for word in topic}
        places, total = _find_contexts(words, reference_corpus, window)
        if not total:
            raise ValueError("npmi cannot score against an empty reference_corpus.")
        per_topic = [fmean(_npmi(places[a], places[b], total) for a, b in combinations(topic, 2)) for topic in topics]
        coverage = fmean(bool(places[word]) for word in words)
        return {"npmi": fmean(per_topic), "per_topic": per_topic, "coverage": coverage}


def _find_contexts(
    words: set[str], corpus: Iterable[Sequence[str]], window: int | None
) -> tuple[defaultdict[str, set[int]], int]:
    """The documents or sliding windows that hold each word, and how many there are in all."""
    places: defaultdict[str, set[int]] = defaultdict(set)
    total = 0
    for document in corpus:
        if isinstance(document, str):
            raise ValueError("Each document of reference_corpus must be a list of words, not a string.")
        if not document:
            continue
        width = min(window or len(document), len(document))
        count = len(document) - width + 1
        for position, word in enumerate(document):
            if word in words:
                places[word].update(range(total + max(0, position - width + 1), total + min(position + 1, count)))
        total += count
    return places, total


def _npmi(first: set[int], second: set[int], total: int) -> float:
    together = len(first & second)
    if together == 0:
        return -1.0
    if together == total:
        return 1.0
    return math.log(together * total / (len(first) * len(second))) / -math.log(together / total)
