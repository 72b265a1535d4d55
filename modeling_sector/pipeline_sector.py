"""The `topic-segmentation` pipeline."""

from dataclasses import fields
from functools import partial
from typing import Any

import torch

from modeling_common.document_pipeline import DocumentPipeline, Result
from modeling_common.split_document import as_document

from .chunking import Chunker
from .configuration_sector import SectorConfig
from .decoding import cut_gains, find_sections
from .heading_topics import topic_evidence
from .long_documents import read_in_windows
from .outline import Outline
from .section_options import SectionOptions
from .section_results import SectionResults
from .sentence_scores import OutputLayer, SentenceScores
from .titles import section_titles
from .token_limits import TokenCounter, token_counter

_SENTENCE_OUTPUTS = ("forward_embeddings", "backward_embeddings", "boundary_logits", "cut_logits")


class SectorPipeline(DocumentPipeline):
    """Splits a text into sections and names each one's topic.

        sections(article)
        [{"text": ..., "start": 0, "end": 812, "label": ..., "score": ..., "title": ..., "path": [...]}, ...]

    `label` is the best topic class, or the best heading word if the model has no classes. `headings` are the
    likeliest heading words. `title` is the section's written heading, or else a phrase from its text. `path` holds
    the written headings above it. It has `pages` or `seconds` if the document's blocks do.

    Args:
        method: `nl`, `max`, `emd`, `bemd`, `learned`, `joint` or `pooled`, in place of the config's.
        boundary_threshold: For the last three, in place of the config's. Lower gives more sections.
        bemd_form: `lagged` or `symmetric`, in place of the config's.
        merge_sections: Join neighbours with the same label. By default, if its labels are topic classes.
        split_at_headings: Each written heading opens a section. If false, the model alone decides.
        min_chars: The least size of a section, where the text and `max_chars` allow it.
        max_chars: The greatest size of a section. A sentence is cut only if it alone is longer.
        max_tokens: The same in tokens, the tokenizer's special ones included.
        tokenizer: Counts those: a tokenizer or its Hub id. By default, the pipeline's.
        overlap_chars: Where a limit cuts a section, repeat whole sentences of up to this size from before the cut.
        num_headings: How many heading words to give; `None` gives all.
        top_k: Add `scores`, the best `top_k` labels with their probabilities; `None` gives all.
        return_context: Add `parent`, the offsets of the whole section that a chunk was cut from; that section's
            `keywords`; and `context`, a line to embed before the text, for which `max_tokens` leaves room.
        return_embeddings: Add `embedding`, the mean of the section's topic embeddings.
        explain: Add `opened_by`, the `threshold`, and `sentences` with their `boundary_score` and labels' `scores`.
    """

    task_name = SectorConfig.task
    option_names = tuple(option.name for option in fields(SectionOptions))
    batch_budget = 1024

    def __init__(self, model: Any, **kwargs: Any) -> None:
        if counting := getattr(getattr(model, "processor", None), "counting_tokenizer", None):
            kwargs["tokenizer"] = kwargs.get("tokenizer") or counting
        super().__init__(model, **kwargs)

    def check_options(self, options: dict[str, Any]) -> None:
        checked = SectionOptions(**options)
        if checked.method is not None:
            self.model.config.check_method(checked.method)
        if (count := self._token_counter(checked)) and (checked.max_tokens or 0) <= (special := count([""])[0]):
            raise ValueError(f"max_tokens must exceed the {special} special tokens that the tokenizer adds.")

    def preprocess(self, input_: Any, **options: Any) -> dict[str, Any]:
        document, checked = as_document(input_), SectionOptions(**options)
        if checked.max_chars or checked.max_tokens:
            document = Chunker(Outline(document), checked, self._token_counter(checked)).with_small_spans()
        return super().preprocess(document)

    def _token_counter(self, options: SectionOptions) -> TokenCounter | None:
        if not options.max_tokens:
            return None
        return token_counter(self.tokenizer if options.tokenizer is None else options.tokenizer)

    def _padded_length(self, features: dict[str, Any]) -> int:
        return len(features["sentence_mask"])

    def _forward(self, input_tensors: dict[str, torch.Tensor], **_: Any) -> Any:  # type: ignore[override]
        def read(batch: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
            output = self.model(**batch, output_logits=False, return_dict=True)
            return {name: output[name].float() for name in _SENTENCE_OUTPUTS if name in output}

        return read_in_windows(read, input_tensors, self.model.config.max_sentences)

    def prepare_group(self, group: list[dict[str, Any]], options: dict[str, Any]) -> None:
        """Titling several documents at once is far quicker."""
        found = [self._find(outputs, SectionOptions(**options)) for outputs in group]
        titles = section_titles([(own.chunker.outline, own.extents()) for own in found])
        for outputs, own, own_titles in zip(group, found, titles, strict=True):
            outputs["sections"] = own, own_titles

    def postprocess(self, model_outputs: Any, **options: Any) -> Result:
        if "sections" not in model_outputs:
            self.prepare_group([model_outputs], options)
        results, titles = model_outputs.pop("sections")
        return results.as_list(titles, self.model.config.labels, self.model.processor.heading_words, "top_k" in options)

    def _find(self, model_outputs: Any, checked: SectionOptions) -> SectionResults:
        outline, scores = self._read_outputs(model_outputs)
        sections = find_sections(outline, scores, self.model.config, checked)
        chunker = Chunker(outline, checked, self._token_counter(checked))
        chunks = chunker.chunks(sections.boundaries, partial(cut_gains, outline, scores, sections))
        return SectionResults(chunker, scores, sections, chunks)

    def section_starts(self, model_outputs: Any, **options: Any) -> list[int]:
        """The sentences that open sections, before any size limit, from a result of `run_model`."""
        outline, scores = self._read_outputs(model_outputs)
        return [0, *find_sections(outline, scores, self.model.config, SectionOptions(**options)).boundaries]

    def _read_outputs(self, outputs: Any) -> tuple[Outline, SentenceScores]:
        forward, backward, boundary, cut = (
            outputs[name].numpy() if name in outputs else None for name in _SENTENCE_OUTPUTS
        )
        topics, headings = (
            layer and OutputLayer(*(part.detach().float().cpu().numpy() for part in (layer.weight, layer.bias)))
            for layer in (self.model.topic_output, self.model.heading_output)
        )
        outline, config = Outline(outputs["document"]), self.model.config
        evidence = topic_evidence(outline, config.heading_topics, len(config.labels)) if config.heading_topics else None
        return outline, SentenceScores(forward, backward, topics, headings, boundary, cut, evidence)  # type: ignore[arg-type]
