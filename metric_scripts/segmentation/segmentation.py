"""Pk and WindowDiff from segment lengths, averaged over documents. Lower is better."""

from typing import Any

import datasets
import evaluate
import numpy as np

from metric_scripts.checks import CheckedInputs, is_whole


class Segmentation(CheckedInputs, evaluate.Metric):
    def _info(self) -> evaluate.MetricInfo:
        lengths = datasets.List(datasets.Value("int64"))
        return evaluate.MetricInfo(
            description=__doc__,
            citation="",
            inputs_description='predictions, references: segment lengths. k: "corpus", "document" or a number.',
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
        self, predictions: list[list[int]], references: list[list[int]], k: int | str = "corpus"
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
        return {"pk": pk, "window_diff": window_diff, "k": k}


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
