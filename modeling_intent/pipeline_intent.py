"""The `sequential-sentence-classification` pipeline."""

from typing import Any

import torch

from modeling_common.document_pipeline import DocumentPipeline, Result, rank_labels
from modeling_common.portable_config import check_count

from .configuration_intent import IntentConfig


class IntentPipeline(DocumentPipeline):
    """Labels each sentence with its rhetorical role.

        roles("Falls are common. We followed 90 residents.")
        [{"text": "Falls are common.", "start": 0, "end": 17, "label": ..., "score": ...}, ...]

    Args:
        top_k: Add `scores`, the best `top_k` labels with their probabilities; `None` gives all.
    """

    task_name = IntentConfig.task
    option_names = ("top_k",)
    batch_budget = 2048

    def check_options(self, options: dict[str, Any]) -> None:
        check_count("top_k", options.get("top_k"), optional=True)

    def _padded_length(self, features: dict[str, Any]) -> int:
        return len(features["input_ids"]) * max(map(len, features["input_ids"]))

    def _forward(self, input_tensors: dict[str, torch.Tensor], **_: Any) -> Any:  # type: ignore[override]
        return {"probabilities": self.model(**input_tensors).logits.float().softmax(-1)}

    def postprocess(self, model_outputs: Any, **options: Any) -> Result:
        document, labels = model_outputs["document"], self.model.config.labels
        return [
            {
                "text": document.text[span.start : span.end],
                "start": span.start,
                "end": span.end,
                **rank_labels(probabilities, labels, options),
            }
            for span, probabilities in zip(document.spans, model_outputs["probabilities"], strict=True)
        ]
