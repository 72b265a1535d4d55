"""The `topic-segmentation` pipeline."""

from itertools import pairwise
from typing import Any

import numpy as np
import torch

from modeling_common.document_pipeline import DocumentPipeline, Result, rank_labels
from modeling_common.documents import SplitDocument, as_document
from modeling_common.portable_config import check_choice, check_count
from modeling_common.sentence_spans import cut_span

from .configuration_sector import BEMD_FORMS, SEGMENTATION_METHODS, SectorConfig
from .segmentation import (
    bidirectional_deviation,
    embedding_deviation,
    label_change_boundaries,
    merge_same_label,
    paragraph_boundaries,
    peaks,
    section_means,
)
from .size_limits import boundary_gains, limit_sizes

_DEFAULT_HEADINGS = 5


class SectorPipeline(DocumentPipeline):
    """Splits a text into sections and names each one's topic.

        sections(article)
        [{"text": ..., "start": 0, "end": 812, "label": ..., "score": ..., "headings": [...]}, ...]

    `label` is the best topic class, or the best heading word if the model has no classes.
    `headings` are the likeliest heading words, best first.

    Args:
        method: `nl`, `max`, `emd` or `bemd`, in place of the config's.
        bemd_form: `lagged` or `symmetric`, in place of the config's.
        merge_sections: Join neighbours with the same label. By default, if the model has topic classes.
        min_chars: The least size of a section, where the text and `max_chars` allow it.
        max_chars: The greatest size of a section. A sentence is cut only if it alone is longer.
        num_headings: How many heading words to give; `None` gives all.
        top_k: Add `scores`, the best `top_k` labels with their probabilities; `None` gives all.
    """

    task_name = SectorConfig.task
    option_names = ("method", "bemd_form", "merge_sections", "min_chars", "max_chars", "num_headings", "top_k")
    batch_budget = 2048

    def check_options(self, options: dict[str, Any]) -> None:
        for name, choices in (("method", SEGMENTATION_METHODS), ("bemd_form", BEMD_FORMS)):
            if options.get(name) is not None:
                check_choice(name, options[name], choices)
        for name, minimum in (("min_chars", 0), ("max_chars", 1), ("num_headings", 0), ("top_k", 1)):
            check_count(name, options.get(name), optional=True, minimum=minimum)
        if not isinstance(options.get("merge_sections"), bool | None):
            raise TypeError(f"merge_sections must be True, False or None; got {options['merge_sections']!r}.")
        if options.get("min_chars") and options.get("max_chars") and options["min_chars"] > options["max_chars"]:
            raise ValueError(f"min_chars ({options['min_chars']}) must not exceed max_chars ({options['max_chars']}).")

    def preprocess(self, input_: Any, **options: Any) -> dict[str, Any]:
        document = as_document(input_)
        if max_chars := options.get("max_chars"):
            spans = [part for span in document.spans for part in cut_span(document.text, span, max_chars)]
            document = SplitDocument(document.text, spans)
        return super().preprocess(document)

    def _padded_length(self, features: dict[str, Any]) -> int:
        return len(features["sentence_mask"])

    def _forward(self, input_tensors: dict[str, torch.Tensor], **_: Any) -> Any:  # type: ignore[override]
        output = self.model(**input_tensors)
        result = {"forward": output.forward_embeddings.float(), "backward": output.backward_embeddings.float()}
        if output.logits is not None:
            result["topics"] = output.logits.softmax(-1)
        if output.heading_logits is not None:
            result["headings"] = output.heading_logits.sigmoid()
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
        edges = pairwise([0, *boundaries, len(document.spans)])
        for (first, after), scores, words in zip(
            edges, section_means(probabilities, boundaries), headings, strict=True
        ):
            start, end = document.spans[first].start, document.spans[after - 1].end
            ranking = rank_labels(torch.from_numpy(scores), labels, options)
            sections.append(
                {"text": document.text[start:end], "start": start, "end": end, **ranking, "headings": words}
            )
        return sections

    def _find_boundaries(self, outputs: Any, probabilities: np.ndarray, options: dict[str, Any]) -> list[int]:
        config, spans = self.model.config, outputs["document"].spans
        method = options.get("method") or config.segmentation_method

        def deviation() -> np.ndarray:
            forward, backward = outputs["forward"].numpy(), outputs["backward"].numpy()
            if method == "emd":
                return embedding_deviation(forward, backward)
            return bidirectional_deviation(forward, backward, options.get("bemd_form") or config.bemd_form)

        if method == "nl":
            boundaries = paragraph_boundaries([span.opens_paragraph for span in spans], probabilities)
        elif method == "max":
            boundaries = label_change_boundaries(probabilities)
        else:
            boundaries = peaks(deviation())
        merge = options.get("merge_sections")
        if merge or (merge is None and config.labels):
            boundaries = merge_same_label(boundaries, probabilities)
        if options.get("min_chars") or options.get("max_chars"):
            gains = boundary_gains(boundaries, deviation(), spans)
            boundaries = limit_sizes(spans, gains, options.get("min_chars"), options.get("max_chars"))
        return boundaries
