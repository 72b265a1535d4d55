"""The `sequential-sentence-classification` pipeline."""

from typing import Any

import torch

from modeling_common.document_pipeline import DocumentPipeline, Result, rank_labels
from modeling_common.portable_config import check_count, check_switch

from .configuration_intent import IntentConfig
from .explanations import explain_attention, explain_words

_WORD_OUTPUTS = ("is_intent_word", "word_topics")


class IntentPipeline(DocumentPipeline):
    """Labels each sentence with its rhetorical role.

        roles("Falls are common. We followed 90 residents.")
        [{"text": "Falls are common.", "start": 0, "end": 17, "label": ..., "score": ...}, ...]

    Args:
        top_k: Add `scores`, the best `top_k` labels with their probabilities; `None` gives all.
        explain: Add `words`, the sentence's intent words and topic words, and `attention`, its topic
            attention on the sentences before it.
    """

    task_name = IntentConfig.task
    option_names = ("top_k", "explain")
    # The model sorts a batch's windows into passes of its own, and pads less the more it gets.
    batch_budget = 16384

    def check_options(self, options: dict[str, Any]) -> None:
        check_count("top_k", options.get("top_k"), optional=True)
        check_switch("explain", options.get("explain"))
        if options.get("explain") and not self.model.config.use_topic_model:
            raise ValueError("This model has no topic model, so it has nothing to explain.")

    def _padded_length(self, features: dict[str, Any]) -> int:
        return len(features["input_ids"]) * max(map(len, features["input_ids"]))

    def _own_length(self, name: str, features: dict[str, Any]) -> int:
        return len(features["word_ids" if name in _WORD_OUTPUTS else "sentence_mask"])

    def _forward(self, input_tensors: dict[str, torch.Tensor], explain: bool = False, **_: Any) -> Any:  # type: ignore[override]
        output = self.model(**input_tensors, output_words=explain, return_dict=True)
        explanations = {name: output[name] for name in (*_WORD_OUTPUTS, "topic_attention_scores") if explain}
        return {"probabilities": output.logits.float().softmax(-1), **explanations}

    def postprocess(self, model_outputs: Any, **options: Any) -> Result:
        document = model_outputs["document"]
        rankings = rank_labels(model_outputs["probabilities"].numpy(), self.model.config.labels, options)
        sentences = [
            {"text": document.text[span.start : span.end], "start": span.start, "end": span.end, **ranking}
            for span, ranking in zip(document.spans, rankings, strict=True)
        ]
        if options.get("explain"):
            kinds, topics = (model_outputs[name].tolist() for name in _WORD_OUTPUTS)
            words = explain_words(document, self.model.processor, kinds, topics)
            attention = explain_attention(model_outputs["topic_attention_scores"])
            for sentence, own_words, weights in zip(sentences, words, attention, strict=True):
                sentence |= {"words": own_words, "attention": weights}
        return sentences
