"""Perplexity of a corpus: exp(-sum of log p(w) / words)."""

import math
from numbers import Real
from typing import Any

import datasets
import evaluate

from metric_scripts.checks import CheckedInputs, is_whole


class Perplexity(CheckedInputs, evaluate.Metric):
    def _info(self) -> evaluate.MetricInfo:
        return evaluate.MetricInfo(
            description=__doc__,
            citation="",
            inputs_description="log_likelihoods: each document's sum of natural log p(w). word_counts: its words.",
            features=datasets.Features(
                {"log_likelihoods": datasets.Value("float64"), "word_counts": datasets.Value("int64")}
            ),
        )

    def check_example(self, log_likelihoods: Any, word_counts: Any) -> None:  # type: ignore[override]
        if not isinstance(log_likelihoods, Real) or not log_likelihoods <= 0:
            raise ValueError(f"a log-likelihood must be a number of at most 0; got {log_likelihoods!r}.")
        if not is_whole(word_counts, 0):
            raise ValueError(f"a word count must be a whole number of at least 0; got {word_counts!r}.")

    def _compute(self, log_likelihoods: list[float], word_counts: list[int]) -> dict[str, Any]:
        words = sum(word_counts)
        if not words:
            raise ValueError("perplexity cannot score empty input: the documents have no words.")
        try:
            return {"perplexity": math.exp(-math.fsum(log_likelihoods) / words), "words": words}
        except OverflowError:
            return {"perplexity": math.inf, "words": words}
