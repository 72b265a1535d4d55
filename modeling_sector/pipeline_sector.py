"""The `topic-segmentation` pipeline."""

from itertools import pairwise
from typing import Any

import numpy as np
import torch

from modeling_common.document_pipeline import DocumentPipeline, Result, rank_labels
from modeling_common.documents import SplitDocument, as_document
from modeling_common.portable_config import check_choice, check_count, check_probability, check_switch
from modeling_common.sentence_spans import cut_span

from .configuration_sector import BEMD_FORMS, LEARNED_METHODS, SectorConfig
from .learned_segmentation import gains_over_threshold, joint_boundaries, threshold_boundaries
from .segmentation import (
    bidirectional_deviation,
    embedding_deviation,
    label_change_boundaries,
    merge_same_label,
    paragraph_boundaries,
    peaks,
    section_means,
)
from .size_limits import boundary_gains, limit_sizes, limit_tokens
from .token_limits import TokenCounter, cut_to_tokens, token_counter
from .written_headings import headed_sentences

_DEFAULT_HEADINGS = 5
_EXPLAINED_LABELS = 5
# Worse than any two other boundaries.
_AFTER_HEADING_GAIN = -5.0


class SectorPipeline(DocumentPipeline):
    """Splits a text into sections and names each one's topic.

        sections(article)
        [{"text": ..., "start": 0, "end": 812, "label": ..., "score": ..., "headings": [...]}, ...]

    `label` is the best topic class, or the best heading word if the model has no classes.
    `headings` are the likeliest heading words, best first.

    Args:
        method: `nl`, `max`, `emd`, `bemd`, `learned` or `joint`, in place of the config's.
        boundary_threshold: For `learned` and `joint`, in place of the config's. Lower gives more sections.
        bemd_form: `lagged` or `symmetric`, in place of the config's.
        merge_sections: Join neighbours with the same label. By default, if its labels are topic classes.
        min_chars: The least size of a section, where the text and `max_chars` allow it.
        max_chars: The greatest size of a section. A sentence is cut only if it alone is longer.
        max_tokens: The same in tokens, the tokenizer's special ones included.
        tokenizer: Counts those: a tokenizer or its Hub id. By default, the model's.
        num_headings: How many heading words to give; `None` gives all.
        top_k: Add `scores`, the best `top_k` labels with their probabilities; `None` gives all.
        return_embeddings: Add `embedding`, the mean of the section's topic embeddings.
        explain: Add `sentences`, each with its `boundary_score` and its five likeliest labels' `scores`.
    """

    task_name = SectorConfig.task
    option_names = (
        *("method", "boundary_threshold", "bemd_form", "merge_sections", "min_chars", "max_chars", "max_tokens"),
        *("tokenizer", "num_headings", "top_k", "return_embeddings", "explain"),
    )
    batch_budget = 2048

    def check_options(self, options: dict[str, Any]) -> None:
        if options.get("method") is not None:
            self.model.config.check_method(options["method"])
        if options.get("bemd_form") is not None:
            check_choice("bemd_form", options["bemd_form"], BEMD_FORMS)
        if options.get("boundary_threshold") is not None:
            check_probability("boundary_threshold", options["boundary_threshold"])
        for name, minimum in (("min_chars", 0), ("max_chars", 1), ("max_tokens", 1), ("num_headings", 0), ("top_k", 1)):
            check_count(name, options.get(name), optional=True, minimum=minimum)
        for name in ("merge_sections", "return_embeddings", "explain"):
            check_switch(name, options.get(name))
        if options.get("max_tokens") and options["max_tokens"] <= (special := self._token_counter(options)([""])[0]):
            raise ValueError(f"max_tokens must exceed the {special} special tokens that the tokenizer adds.")
        if options.get("min_chars") and options.get("max_chars") and options["min_chars"] > options["max_chars"]:
            raise ValueError(f"min_chars ({options['min_chars']}) must not exceed max_chars ({options['max_chars']}).")

    def preprocess(self, input_: Any, **options: Any) -> dict[str, Any]:
        document = as_document(input_)
        if max_chars := options.get("max_chars"):
            spans = [part for span in document.spans for part in cut_span(document.text, span, max_chars)]
            document = SplitDocument(document.text, spans)
        if max_tokens := options.get("max_tokens"):
            spans = cut_to_tokens(document.text, document.spans, self._token_counter(options), max_tokens)
            document = SplitDocument(document.text, spans)
        return super().preprocess(document)

    def _token_counter(self, options: dict[str, Any]) -> TokenCounter:
        return token_counter(self.tokenizer if options.get("tokenizer") is None else options["tokenizer"])

    def _padded_length(self, features: dict[str, Any]) -> int:
        return len(features["sentence_mask"])

    def _forward(self, input_tensors: dict[str, torch.Tensor], **_: Any) -> Any:  # type: ignore[override]
        output = self.model(**input_tensors)
        result = {"forward": output.forward_embeddings.float(), "backward": output.backward_embeddings.float()}
        if output.logits is not None:
            result["topics"] = output.logits.softmax(-1)
        if output.heading_logits is not None:
            result["headings"] = output.heading_logits.sigmoid()
        if output.boundary_logits is not None:
            result["boundary_logits"] = output.boundary_logits
        return result

    def postprocess(self, model_outputs: Any, **options: Any) -> Result:
        document, heading_words = model_outputs["document"], self.model.processor.heading_words
        labels = self.model.config.labels or heading_words
        probabilities = model_outputs["topics" if "topics" in model_outputs else "headings"].numpy()
        boundaries = self._find_boundaries(model_outputs, probabilities, options)

        headings: list[list[str]] = [[] for _ in range(len(boundaries) + 1)]
        if "headings" in model_outputs:
            ranked = np.argsort(-section_means(model_outputs["headings"].numpy(), boundaries), axis=1, kind="stable")
            count = options.get("num_headings", _DEFAULT_HEADINGS)
            headings = [[heading_words[index] for index in row] for row in ranked[:, :count].tolist()]

        sections = []
        edges = list(pairwise([0, *boundaries, len(document.spans)]))
        rankings = rank_labels(section_means(probabilities, boundaries), labels, options)
        for (first, after), ranking, words in zip(edges, rankings, headings, strict=True):
            start, end = document.spans[first].start, document.spans[after - 1].end
            sections.append(
                {"text": document.text[start:end], "start": start, "end": end, **ranking, "headings": words}
            )
        if options.get("return_embeddings"):
            embeddings = section_means((model_outputs["forward"] + model_outputs["backward"]).numpy() / 2, boundaries)
            for section, embedding in zip(sections, embeddings.tolist(), strict=True):
                section["embedding"] = embedding
        if options.get("explain"):
            sentences = [
                {"start": span.start, "end": span.end, "boundary_score": score, "scores": ranking["scores"]}
                for span, score, ranking in zip(
                    document.spans,
                    self._boundary_scores(model_outputs, options).tolist(),
                    rank_labels(probabilities, labels, {"top_k": _EXPLAINED_LABELS}),
                    strict=True,
                )
            ]
            for section, (first, after) in zip(sections, edges, strict=True):
                section["sentences"] = sentences[first:after]
        return sections

    def _find_boundaries(self, outputs: Any, probabilities: np.ndarray, options: dict[str, Any]) -> list[int]:
        config, spans = self.model.config, outputs["document"].spans
        method = options.get("method") or config.segmentation_method

        merge = options.get("merge_sections")
        if merge is None:
            merge = bool(config.labels) and not config.labels_are_headings
        if method in LEARNED_METHODS:
            is_unbroken = not any(span.opens_paragraph for span in spans[1:])
            own_threshold = (is_unbroken and config.unbroken_threshold) or config.boundary_threshold
            threshold = options.get("boundary_threshold") or own_threshold
            gains = gains_over_threshold(outputs["boundary_logits"].numpy(), threshold)
            is_joint = method == "joint"
            boundaries = joint_boundaries(gains, probabilities, not merge) if is_joint else threshold_boundaries(gains)
        elif method == "nl":
            boundaries = paragraph_boundaries([span.opens_paragraph for span in spans], probabilities)
        elif method == "max":
            boundaries = label_change_boundaries(probabilities)
        else:
            boundaries = peaks(self._boundary_scores(outputs, options))
        if merge:
            boundaries = merge_same_label(boundaries, probabilities)
        headed = headed_sentences(outputs["document"])
        boundaries = sorted({headed.get(boundary, boundary) for boundary in boundaries} - {0})
        if any(options.get(name) for name in ("min_chars", "max_chars", "max_tokens")):
            return self._limit_sizes(outputs, boundaries, headed, options)
        return boundaries

    def _limit_sizes(
        self, outputs: Any, boundaries: list[int], headed: dict[int, int], options: dict[str, Any]
    ) -> list[int]:
        document, scores = outputs["document"], self._boundary_scores(outputs, options)
        scores[list(headed.values())] = scores.max()
        gains = boundary_gains(boundaries, scores, document.spans)
        for sentence in headed:
            gains[sentence] = _AFTER_HEADING_GAIN
        limits = options.get("min_chars"), options.get("max_chars")
        if options.get("max_tokens"):
            return limit_tokens(document, gains, *limits, self._token_counter(options), options["max_tokens"])
        return limit_sizes(document.spans, gains, *limits)

    def _boundary_scores(self, outputs: Any, options: dict[str, Any]) -> np.ndarray:
        """How strongly each sentence opens a section: the learned probability, or else the deviation."""
        method = options.get("method") or self.model.config.segmentation_method
        if method in LEARNED_METHODS:
            return np.concatenate([[0.0], outputs["boundary_logits"][1:].sigmoid().numpy()])
        forward, backward = outputs["forward"].numpy(), outputs["backward"].numpy()
        if method == "emd":
            return embedding_deviation(forward, backward)
        return bidirectional_deviation(forward, backward, options.get("bemd_form") or self.model.config.bemd_form)
