"""From SECTOR's scores to sections: cut, label, title."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rubricate_core.task import SECTIONS_TASK, Features, Network, Result, Scores, Task
from rubricate_core.text.split_document import SplitDocument
from rubricate_core.titles.ranker import Ranker

from .chunking import Chunker
from .cutting import cut_sections, section_boundaries
from .heading_topics import add_topic_evidence
from .long_documents import read_in_windows
from .outline import Outline
from .reasons import explain_sections
from .section import OTHER, is_other
from .section_options import SectionOptions, check_method
from .sentence_scores import OutputLayer, SentenceScores
from .titling import title_sections
from .token_limits import TokenCounter, token_counter
from .topics import label_sections

SENTENCE_OUTPUTS = ("forward_embeddings", "backward_embeddings", "boundary_logits", "cut_logits")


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
        if (names := options.candidate_labels) is None:
            return self.labels
        return [*names, *[OTHER] * (not any(map(is_other, names)))]

    def options(self, given: Mapping[str, Any], are_complete: bool = True) -> SectionOptions:
        options = super().options(given)
        if options.method is not None:
            check_method(self.config, options.method)
        if are_complete:
            options.check_all_apply(self.config)
        if (count := self._token_counter(options)) and options.max_tokens <= (special := count([""])[0]):
            raise ValueError(f"max_tokens must exceed the {special} special tokens that the tokenizer adds.")
        return options

    def split(self, item: Any, options: SectionOptions) -> SplitDocument:
        document = super().split(item, options)
        return (
            self._chunker(document, options).with_small_spans() if options.max_chars or options.max_tokens else document
        )

    def score(self, features: list[Features], network: Network, batch_size: int | None) -> list[Scores]:
        limit = self.config.max_sentences
        are_long = [bool(limit) and self.padded_length(own) > limit for own in features]
        short = iter(
            super().score(
                [own for own, is_long in zip(features, are_long, strict=True) if not is_long], network, batch_size
            )
        )
        return [
            read_in_windows(network, own, limit) if is_long else next(short)
            for own, is_long in zip(features, are_long, strict=True)
        ]

    def results(
        self, documents: Sequence[SplitDocument], scores: Sequence[Scores], options: SectionOptions
    ) -> list[Result]:
        cuts, labels = [], self.labels_under(options)
        for document, own in zip(documents, scores, strict=True):
            chunker = self._chunker(document, options)
            cuts.append(cut := cut_sections(chunker, self._sentence_scores(chunker, own), self.config, self.stages))
            label_sections(cut, labels, self.heading_words, self.config.labels_are_headings)
            if options.explain:
                explain_sections(cut, labels)
        titler = self.stages.title_writer() if options.titles == "generated" else options.titles
        title_sections(cuts, self.ranker, titler)
        return [cut.sections for cut in cuts]

    def section_starts(self, document: SplitDocument, scores: Scores, options: SectionOptions) -> list[int]:
        """The sentences that open sections, before any size limit."""
        chunker = self._chunker(document, options)
        return [
            0,
            *section_boundaries(chunker, self._sentence_scores(chunker, scores), self.config, self.stages).boundaries,
        ]

    def _chunker(self, document: SplitDocument, options: SectionOptions) -> Chunker:
        return Chunker(Outline(document), options, self._token_counter(options))

    def _token_counter(self, options: SectionOptions) -> TokenCounter | None:
        return token_counter(self.find_tokenizer(options.tokenizer)) if options.max_tokens else None

    def _sentence_scores(self, chunker: Chunker, outputs: Scores) -> SentenceScores:
        topic_layer, biases = self.topic_layer, self.config.topic_biases
        if topic_layer and biases:
            added = np.array([biases.get(label, 0) for label in self.labels], np.float32)
            topic_layer = topic_layer._replace(bias=topic_layer.bias + added)
        scores = SentenceScores(
            outputs["forward_embeddings"],
            outputs["backward_embeddings"],
            topic_layer,
            self.heading_layer,
            outputs.get("boundary_logits"),
            outputs.get("cut_logits"),
        )
        if self.config.heading_topics:
            add_topic_evidence(chunker.outline, scores, self.config)
        return scores
