"""Pk, WindowDiff and boundary F1 from segment lengths, averaged over documents."""

from collections import deque
from collections.abc import Sequence
from itertools import accumulate
from numbers import Real
from typing import Any

import datasets
import evaluate
import numpy as np

from metric_scripts.checks import CheckedInputs, as_list, is_whole

Lengths = list[list[int]]


class Segmentation(CheckedInputs, evaluate.Metric):
    def _info(self) -> evaluate.MetricInfo:
        lengths = datasets.List(datasets.Value("int64"))
        return evaluate.MetricInfo(
            description=__doc__,
            citation="",
            inputs_description='predictions, references: segment lengths. k: "corpus", "document" or a number. '
            "tolerance: for boundary F1. starts: where each sentence starts, in characters or seconds.",
            features=datasets.Features({"predictions": lengths, "references": lengths}),
        )

    def check_example(self, predictions: Any, references: Any) -> None:  # type: ignore[override]
        for lengths in (predictions, references):
            if not isinstance(lengths, list | tuple) or not lengths or not all(is_whole(size, 1) for size in lengths):
                raise ValueError(f"a document must be a list of segment lengths, each at least 1; got {lengths!r}.")
        if sum(predictions) != sum(references):
            raise ValueError(
                f"the prediction covers {sum(predictions)} sentences, and the reference {sum(references)}."
            )

    def _compute(
        self,
        predictions: list[list[int]],
        references: list[list[int]],
        k: int | str = "corpus",
        tolerance: float | None = None,
        starts: Any = None,
    ) -> dict[str, Any]:
        if k == "corpus":
            k = _half_mean_length([size for lengths in references for size in lengths])
        elif k != "document" and not is_whole(k, 1):
            raise ValueError(f'k must be "corpus", "document" or a whole number of at least 1; got {k!r}.')
        errors = [
            _window_errors(predicted, reference, _half_mean_length(reference) if isinstance(k, str) else k)
            for predicted, reference in zip(predictions, references, strict=True)
        ]
        pk, window_diff = np.mean(errors, axis=0).tolist()
        scores = {"pk": pk, "window_diff": window_diff, "k": k}
        if tolerance is None and starts is None:
            return scores
        return scores | _boundary_scores(predictions, references, tolerance, starts)


def _boundary_scores(predictions: Lengths, references: Lengths, tolerance: Any, starts: Any) -> dict[str, float]:
    if not isinstance(tolerance, Real) or not float(tolerance) >= 0:
        raise ValueError(f"tolerance must be a number of at least 0; got {tolerance!r}.")
    sizes = list(map(sum, references))
    starts = [range(size) for size in sizes] if starts is None else as_list("starts", starts)
    if list(map(len, starts)) != sizes:
        raise ValueError("starts needs, for each document, one number a sentence.")
    scores = [
        boundary_f1(_inner_starts(places, found), _inner_starts(places, true), float(tolerance))
        for places, found, true in zip(starts, predictions, references, strict=True)
    ]
    are_near = [0.5 <= len(found) / len(true) <= 2 for found, true in zip(predictions, references, strict=True)]
    return {"boundary_f1": float(np.mean(scores)), "count_near": float(np.mean(are_near))}


def _inner_starts(places: Sequence[float], lengths: list[int]) -> list[float]:
    return [places[cut] for cut in accumulate(lengths[:-1])]


def boundary_f1(found: Sequence[float], true: Sequence[float], tolerance: float) -> float:
    """Each boundary is matched once. Taking the earliest that fits makes the most matches."""
    waiting, matches = deque(sorted(found)), 0
    for place in sorted(true):
        while waiting and waiting[0] < place - tolerance:
            waiting.popleft()
        if waiting and waiting[0] <= place + tolerance:
            waiting.popleft()
            matches += 1
    return 2 * matches / (len(found) + len(true)) if found or true else 1.0


def _half_mean_length(lengths: list[int]) -> int:
    """Rounded half up, and at least 2."""
    return max(2, (sum(lengths) + len(lengths)) // (2 * len(lengths)))


def _window_errors(predicted: list[int], reference: list[int], k: int) -> tuple[float, float]:
    size = sum(reference)
    if size == 2:
        k = 1
    if size <= k:
        return 0.0, 0.0
    segments = (np.repeat(np.arange(len(lengths)), lengths) for lengths in (predicted, reference))
    found, expected = (segment[k:] - segment[:-k] for segment in segments)
    return float(np.mean((found == 0) != (expected == 0))), float(np.mean(found != expected))
