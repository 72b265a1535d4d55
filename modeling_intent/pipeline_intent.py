"""The `sequential-sentence-classification` pipeline."""

from functools import partial
from typing import Any

import torch

from modeling_common.document_pipeline import DocumentPipeline
from rubricate_core.roles.role_task import EXPLAINING_OUTPUTS, RoleTask


class IntentPipeline(DocumentPipeline):
    """Labels each sentence with its rhetorical role.

        roles("Falls are common. We followed 90 residents.")
        [{"text": "Falls are common.", "start": 0, "end": 17, "label": ..., "score": ...}, ...]

    Args:
        top_k: Add `scores`, the best `top_k` labels with their probabilities; `"all"` gives all.
        explain: Add `words`, the sentence's intent words and topic words, and `attention`, its topic
            attention on the sentences before it.
    """

    task_name = RoleTask.name

    @property
    def work(self) -> RoleTask:
        model = self.model
        top_words = partial(model.top_words, probabilities=True)
        return RoleTask(model.config, model.processor.topic_words, top_words, stages=self.stages)

    def _forward(self, input_tensors: dict[str, torch.Tensor], explain: bool = False, **_: Any) -> Any:  # type: ignore[override]
        output = self.model(**input_tensors, output_words=explain, return_dict=True)
        return {name: output[name] for name in ("logits", *EXPLAINING_OUTPUTS * explain)}
