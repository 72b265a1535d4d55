"""Mean average precision and precision at 1, from a score for every label or word."""

from collections.abc import Sequence
from typing import Any

import datasets
import evaluate
import numpy as np

from metric_scripts.checks import CheckedInputs, as_list, is_whole


class MeanAveragePrecision(CheckedInputs, evaluate.Metric):
    def _info(self) -> evaluate.MetricInfo:
        return evaluate.MetricInfo(
            description=__doc__,
            citation="",
            inputs_description="predictions: each item's scores. references: the indices that are right.",
            features=datasets.Features(
                {
                    "predictions": datasets.List(datasets.Value("float64")),
                    "references": datasets.List(datasets.Value("int64")),
                }
            ),
        )

    def check_example(self, predictions: Any, references: Any) -> None:  # type: ignore[override]
        scores = np.asarray(predictions)
        if scores.ndim != 1 or not scores.size or scores.dtype.kind not in "iuf" or np.isnan(scores).any():
            raise ValueError("a prediction must be a list of scores, one for each label, and none of them NaN.")
        is_list = isinstance(references, list | tuple)
        if not is_list or not references or not all(is_whole(index, 0) and index < scores.size for index in references):
            raise ValueError(f"a reference must list one or more indices below {scores.size}; got {references!r}.")
        if len(set(references)) < len(references):
            raise ValueError(
                f"a reference lists the right indices once each, not a 0 or 1 a label; got {references!r}."
            )

    def _compute(
        self, predictions: list[list[float]], references: list[list[int]], sample_weight: Sequence[float] | None = None
    ) -> dict[str, Any]:
        weights = (
            np.ones(len(references)) if sample_weight is None else np.array(as_list("sample_weight", sample_weight))
        )
        if len(weights) != len(references) or (weights < 0).any() or not weights.sum() > 0:
            raise ValueError(f"sample_weight must be {len(references)} weights, none negative and not all zero.")
        items = [_score(np.asarray(scores), right) for scores, right in zip(predictions, references, strict=True)]
        average_precision, precision_at_1 = np.average(items, axis=0, weights=weights).tolist()
        return {"map": average_precision, "p_at_1": precision_at_1}


def _score(scores: np.ndarray, right: list[int]) -> tuple[float, float]:
    """Tied scores all take the last of their ranks, so a constant output gains nothing."""
    at_least_as_good = scores[None] >= scores[right, None]
    precisions = at_least_as_good[:, right].sum(1) / at_least_as_good.sum(1)
    return float(precisions.mean()), float(np.isin(np.flatnonzero(scores == scores.max()), right).mean())
