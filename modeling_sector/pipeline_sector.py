"""The `topic-segmentation` pipeline."""

import os
from functools import lru_cache
from typing import Any

import torch
from transformers import AutoTokenizer

from modeling_common.document_pipeline import DocumentPipeline
from rubricate_core.sections.section_options import check_tokenizer
from rubricate_core.sections.section_task import SENTENCE_OUTPUTS, SectionTask
from rubricate_core.sections.sentence_scores import OutputLayer


class SectorPipeline(DocumentPipeline):
    """Splits a text into sections and names each one's topic.

        sections(article)
        [{"text": ..., "start": 0, "end": 812, "label": ..., "score": ..., "title": ..., "path": [...]}, ...]

    `label` is the best topic class, or the best heading word if the model has no classes. `headings` are the
    likeliest heading words. `title` is the section's written heading, or else a phrase from its text. `path` holds
    the written headings above it. It has `pages` or `seconds` if the document's blocks do.

    Args:
        num_sections: Exactly so many, or every sentence if there are fewer.
        minutes: For a text with times: sections of about this length.
        depth: 2 or 3 gives an outline's leaves, each with the titles above it in `path`.
        as_chapters: For a text with times: at least three sections, each of at least ten seconds.
        titles: `"phrases"`, `"generated"`, or a function from a section's text and its `Neighbours` to a title.
            By default phrases, but English chapters get generated titles.
        candidate_labels: Your own labels in place of the model's: names, or a mapping to their descriptions.
        method: `nl`, `max`, `emd`, `bemd`, `labels`, `learned`, `joint`, `pooled` or `expected`.
        boundary_threshold: For `learned`, `joint` and `pooled`, in place of the config's. Lower gives more sections.
        bemd_form: `lagged` or `symmetric`, in place of the config's.
        merge_sections: Join neighbours with the same label. By default, if its labels are topic classes.
        split_at_headings: Each written heading opens a section. If false, the model alone decides.
        min_chars: The least size of a section, where the text and `max_chars` allow it.
        max_chars: The greatest size of a section. A sentence is cut only if it alone is longer.
        max_tokens: The same in tokens, the tokenizer's special ones included.
        tokenizer: Counts those: a tokenizer or its Hub id. By default, the pipeline's.
        overlap_chars: Where a limit cuts a section, repeat whole sentences of up to this size from before the cut.
        num_headings: How many heading words to give; `"all"` gives all.
        top_k: Add `scores`, the best `top_k` labels with their probabilities; `"all"` gives all.
        return_context: Add `parent`, the offsets of the whole section that a chunk was cut from; that section's
            `keywords`; and `context`, a line to embed before the text, for which `max_tokens` leaves room.
        return_embeddings: Add `embedding`, the mean of the section's topic embeddings.
        explain: Add `opened_by`, the `threshold`, and `sentences` with their `boundary_score` and labels' `scores`.
    """

    task_name = SectionTask.name

    def __init__(self, model: Any, **kwargs: Any) -> None:
        check_tokenizer(kwargs.get("tokenizer"))
        if counting := getattr(getattr(model, "processor", None), "counting_tokenizer", None):
            kwargs["tokenizer"] = kwargs.get("tokenizer") or counting
        super().__init__(model, **kwargs)

    @property
    def work(self) -> SectionTask:
        model, processor = self.model, self.model.processor
        topics, headings = (
            layer and OutputLayer(*(part.detach().float().cpu().numpy() for part in (layer.weight, layer.bias)))
            for layer in (model.topic_output, model.heading_output)
        )
        return SectionTask(
            model.config,
            processor.heading_words,
            topics,
            headings,
            processor.title_ranker,
            self._counting,
            stages=self.stages,
        )

    def section_starts(self, model_outputs: Any, **options: Any) -> list[int]:
        """The sentences that open sections, before any size limit, from a result of `run_model`."""
        work = self.work
        return work.section_starts(model_outputs["document"], model_outputs["scores"], work.options(options))

    def _counting(self, tokenizer: Any) -> Any:
        tokenizer = self.tokenizer if tokenizer is None else tokenizer
        return (
            _load_tokenizer(os.fspath(tokenizer), **self.model.hub_options)
            if isinstance(tokenizer, str | os.PathLike)
            else tokenizer
        )

    def _forward(self, input_tensors: dict[str, torch.Tensor], **_: Any) -> Any:  # type: ignore[override]
        output = self.model(**input_tensors, output_logits=False, return_dict=True)
        return {name: output[name] for name in SENTENCE_OUTPUTS if name in output}


@lru_cache(maxsize=4)
def _load_tokenizer(name: str, **hub_options: Any) -> Any:
    return AutoTokenizer.from_pretrained(name, trust_remote_code=False, **hub_options)
