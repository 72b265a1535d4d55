"""From SECTOR's scores to sections: cut, label, title."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from rubricate_core.task import SECTIONS_TASK, Features, Network, Result, Scores, Task
from rubricate_core.text.split_document import SplitDocument
from rubricate_core.titles.phrase_titles import section_titles
from rubricate_core.titles.ranker import Ranker

from .chunking import Chunker
from .cutting import cut_sections
from .decoding import find_boundaries
from .heading_topics import topic_evidence
from .long_documents import read_in_windows
from .outline import Outline
from .reasons import explain_sections
from .section_options import SectionOptions, check_method
from .sentence_scores import OutputLayer, SentenceScores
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
        cuts = []
        for document, own in zip(documents, scores, strict=True):
            chunker = self._chunker(document, options)
            cuts.append(cut := cut_sections(chunker, self._sentence_scores(chunker.outline, own), self.config))
            label_sections(cut, self.labels, self.heading_words, self.config.labels_are_headings)
        # Titling several documents at once is far quicker.
        extents = [(cut.chunker.outline, [cut.extent(own.first, own.after) for own in cut.chunks]) for cut in cuts]
        for cut, titles in zip(cuts, section_titles(extents, self.ranker), strict=True):
            for section, title in zip(cut.sections, titles, strict=True):
                section["title"] = title
            if options.explain:
                explain_sections(cut, self.labels)
        return [cut.sections for cut in cuts]

    def section_starts(self, document: SplitDocument, scores: Scores, options: SectionOptions) -> list[int]:
        """The sentences that open sections, before any size limit."""
        outline = Outline(document)
        return [0, *find_boundaries(outline, self._sentence_scores(outline, scores), self.config, options).boundaries]

    def _chunker(self, document: SplitDocument, options: SectionOptions) -> Chunker:
        return Chunker(Outline(document), options, self._token_counter(options))

    def _token_counter(self, options: SectionOptions) -> TokenCounter | None:
        return token_counter(self.find_tokenizer(options.tokenizer)) if options.max_tokens else None

    def _sentence_scores(self, outline: Outline, scores: Scores) -> SentenceScores:
        topics = self.config.heading_topics
        return SentenceScores(
            scores["forward_embeddings"],
            scores["backward_embeddings"],
            self.topic_layer,
            self.heading_layer,
            scores.get("boundary_logits"),
            scores.get("cut_logits"),
            topic_evidence(outline, topics, len(self.config.labels)) if topics else None,
        )
