"""Micro-F1, macro-F1 and each label's scores, for one label a sentence."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import datasets
import evaluate
import numpy as np

from metric_scripts.checks import CheckedInputs, is_whole

_PADDING = -100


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

    def add_batch(self, **inputs: Any) -> None:
        """Also takes what `transformers.Trainer` gives: logits and label ids for padded documents."""
        predictions, references = inputs.get("predictions"), inputs.get("references")
        if getattr(predictions, "ndim", 0) > 1:
            inputs |= _without_padding(predictions, references)
        super().add_batch(**inputs)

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


def _without_padding(predictions: Any, references: Any) -> dict[str, Any]:
    # SECTOR has several kinds of labels, and the topics come first.
    if isinstance(references, tuple) and references and getattr(references[0], "ndim", 0) > 1:
        references = references[0]
    predicted, wanted = (
        np.asarray(own.detach().cpu() if hasattr(own, "cpu") else own) for own in (predictions, references)
    )
    if predicted.ndim == wanted.ndim + 1:
        predicted = predicted.argmax(-1)
    if predicted.shape != wanted.shape:
        raise ValueError(f"Mismatched input: predictions for {predicted.shape} and references for {wanted.shape}.")
    return {"predictions": predicted[wanted != _PADDING], "references": wanted[wanted != _PADDING]}
