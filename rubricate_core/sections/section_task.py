"""From SECTOR's scores to sections: cut, label, title."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from operator import not_
from typing import Any

import numpy as np

from rubricate_core.task import SECTIONS_TASK, Features, Network, Result, Scores, Task
from rubricate_core.text.split_document import SplitDocument
from rubricate_core.titles.function_words import is_english
from rubricate_core.titles.ranker import Ranker
from rubricate_core.titles.speakers import turn_starts

from .chunking import Chunker
from .cutting import cut_sections
from .decoder import Boundaries, decode
from .heading_topics import heading_evidence
from .known_topics import change_evidence, named_share
from .long_documents import read_in_windows
from .openings import find_openings
from .outline import Outline
from .reasons import explain_sections
from .section import OTHER
from .section_options import SectionOptions, check_method
from .sentence_scores import OutputLayer, SentenceScores
from .summaries import add_summaries
from .titling import title_sections
from .token_limits import TokenCounter, token_counter
from .topics import label_sections

SENTENCE_OUTPUTS = ("forward_embeddings", "backward_embeddings", "boundary_logits", "cut_logits")
_CHARS_TRIED = 5000


@dataclass
class SectionTask(Task):
    """`find_tokenizer` gives the one that counts for `max_tokens`, from the option `tokenizer`."""

    heading_words: list[str]
    topic_layer: OutputLayer | None
    heading_layer: OutputLayer | None
    ranker: Ranker
    find_tokenizer: Callable[[Any], Any]

    name = SECTIONS_TASK
    options_class = SectionOptions
    reads_full_text = True
    batch_budget = 1024

    @property
    def labels(self) -> list[str]:
        return self.config.labels or self.heading_words

    def labels_under(self, options: SectionOptions) -> list[str]:
        return self.labels if options.candidate_labels is None else options.named_labels

    def options(self, given: Mapping[str, Any], are_complete: bool = True) -> SectionOptions:
        options = super().options(given)
        if options.llm is not None:
            options = replace(options, llm=self.stages.language_model(options.llm))
        if options.method is not None:
            check_method(self.config, options.method)
        if are_complete:
            options.check_all_apply(self.config)
        if (count := self._token_counter(options)) and options.max_tokens <= (special := count([""])[0]):
            raise ValueError(f"max_tokens must exceed the {special} special tokens that the tokenizer adds.")
        return options

    def split(self, item: Any, options: SectionOptions) -> SplitDocument:
        document = super().split(item, options)
        if self.config.cohesion_size and document.blocks and document.blocks[0].seconds is not None:
            document = _in_turns(document)
        return (
            self._chunker(document, options).with_small_spans() if options.max_chars or options.max_tokens else document
        )

    def score(self, features: list[Features], network: Network, batch_size: int | None) -> list[Scores]:
        limit = self.config.max_sentences
        are_long = [bool(limit) and self.padded_length(document) > limit for document in features]
        short = iter(super().score(list(compress(features, map(not_, are_long))), network, batch_size))
        return [
            read_in_windows(network, document, limit) if is_long else next(short)
            for document, is_long in zip(features, are_long, strict=True)
        ]

    def results(
        self, documents: Sequence[SplitDocument], scores: Sequence[Scores], options: SectionOptions
    ) -> list[Result]:
        cuts, labels = [], self.labels_under(options)
        for document, outputs in zip(documents, scores, strict=True):
            chunker = self._chunker(document, options)
            cuts.append(cut := cut_sections(chunker, *self._decoded(chunker, outputs)))
            label_sections(cut, labels, self.heading_words, self.config.labels_are_headings)
            if options.explain:
                explain_sections(cut, labels)
        title_sections(cuts, self.ranker, self._titler(documents, options), None if options.titles else options.llm)
        if options.summaries:
            add_summaries(cuts, options.llm)
        return [cut.sections for cut in cuts]

    def section_starts(self, document: SplitDocument, scores: Scores, options: SectionOptions) -> list[int]:
        """The sentences that open sections, before any size limit."""
        return [0, *self._decoded(self._chunker(document, options), scores)[1].cuts]

    def _decoded(self, chunker: Chunker, outputs: Scores) -> tuple[SentenceScores, Boundaries]:
        outline, options = chunker.outline, chunker.options
        scores = self._sentence_scores(outline, outputs)
        if options.candidate_labels:
            scores = replace(scores, named=self.stages.match_labels(outline, scores.chances, options.candidate_labels))
        return scores, decode(outline, find_openings(outline, scores, self.config, options), chunker.wishes())

    def _titler(self, documents: Sequence[SplitDocument], options: SectionOptions) -> Any:
        if options.titles != "generated" and (options.titles or options.llm or not options.as_chapters):
            return options.titles or "phrases"
        is_wanted = options.titles or any(is_english(document.text[:_CHARS_TRIED]) for document in documents)
        return (is_wanted and self.stages.title_writer(is_required=bool(options.titles))) or "phrases"

    def _chunker(self, document: SplitDocument, options: SectionOptions) -> Chunker:
        return Chunker(Outline(document), options, self._token_counter(options))

    def _token_counter(self, options: SectionOptions) -> TokenCounter | None:
        return token_counter(self.find_tokenizer(options.tokenizer)) if options.max_tokens else None

    def _sentence_scores(self, outline: Outline, outputs: Scores) -> SentenceScores:
        config = self.config
        scores = SentenceScores(
            outputs["forward_embeddings"],
            outputs["backward_embeddings"],
            self.topic_layer,
            self.heading_layer,
            outputs.get("boundary_logits"),
            outputs.get("cut_logits"),
            are_logits=bool(config.probe_words),
        )
        if config.topic_biases:
            biases = np.array([config.topic_biases.get(label, 0) for label in self.labels], np.float32)
            scores = replace(scores, topic_evidence=np.broadcast_to(biases, (len(scores.forward), len(biases))))
        if config.heading_topics:
            known = 0 if scores.topic_evidence is None else scores.topic_evidence
            scores = replace(scores, topic_evidence=known + heading_evidence(outline, scores, config))
        if config.labels_are_headings and config.segmentation_method == "expected" and OTHER in self.labels:
            scores = replace(scores, named_share=(share := named_share(scores, self.labels)))
            if share:
                scores = replace(scores, boundary_logits=scores.boundary_logits + change_evidence(scores, share))
        return scores


def _in_turns(recording: SplitDocument) -> SplitDocument:
    """Where a caption happens to end says nothing of the subject. Only a new speaker opens a paragraph."""
    turns = {0, *turn_starts(recording.text)}
    return replace(recording, spans=[span._replace(opens_paragraph=span.start in turns) for span in recording.spans])
