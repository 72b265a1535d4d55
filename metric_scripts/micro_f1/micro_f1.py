"""Micro-F1, macro-F1 and each label's scores, for one label a sentence."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import datasets
import evaluate

from metric_scripts.checks import CheckedInputs, is_whole


class MicroF1(CheckedInputs, evaluate.Metric):
    def _info(self) -> evaluate.MetricInfo:
        return evaluate.MetricInfo(
            description=__doc__,
            citation="",
            inputs_description="predictions, references: a label id or name a sentence. label_names: names for ids.",
            features=[
                datasets.Features({"predictions": datasets.Value(dtype), "references": datasets.Value(dtype)})
                for dtype in ("string", "int64")
            ],
        )

    def check_example(self, predictions: Any, references: Any) -> None:  # type: ignore[override]
        pair = (predictions, references)
        if not all(isinstance(label, str) for label in pair) and not all(is_whole(label, 0) for label in pair):
            raise ValueError(f"expected two label ids or two label names; got {predictions!r} and {references!r}.")

    def _compute(
        self, predictions: list[Any], references: list[Any], label_names: Sequence[str] | None = None
    ) -> dict[str, Any]:
        predicted, support = Counter(predictions), Counter(references)
        correct = Counter(label for label, reference in zip(predictions, references, strict=True) if label == reference)
        labels = sorted(predicted | support)
        if label_names is not None and not is_whole(labels[-1]):
            raise ValueError("label_names goes with label ids, and these labels are names already.")
        if label_names is not None and labels[-1] >= len(label_names):
            raise ValueError(f"Label id {labels[-1]} has no name among {len(label_names)} label_names.")
        per_label = {
            str(label) if label_names is None else label_names[label]: {
                "precision": correct[label] / max(predicted[label], 1),
                "recall": correct[label] / max(support[label], 1),
                "f1": 2 * correct[label] / (predicted[label] + support[label]),
                "support": support[label],
            }
            for label in labels
        }
        return {
            "micro_f1": correct.total() / len(references),
            "macro_f1": sum(scores["f1"] for scores in per_label.values()) / len(per_label),
            "per_label": per_label,
        }
