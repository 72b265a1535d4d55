"""What the pipeline says of each section, in plain lists and dicts."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise, zip_longest
from typing import Any

import numpy as np

from modeling_common.document_pipeline import Result, rank_labels

from .chunking import Chunk, Chunker
from .decoding import Sections
from .section_words import Extent, keywords
from .sentence_scores import SentenceScores

_EXPLAINED_LABELS = 5
_KEYWORDS = 12


@dataclass
class SectionResults:
    chunker: Chunker
    scores: SentenceScores
    sections: Sections
    chunks: list[Chunk]

    def extents(self) -> list[Extent]:
        """Without the overlaps."""
        return [self._extent(chunk.first, chunk.after) for chunk in self.chunks]

    def as_list(
        self, titles: list[str], classes: Sequence[str], heading_words: Sequence[str], with_ranks: bool
    ) -> Result:
        outline, options, scores = self.chunker.outline, self.chunker.options, self.scores
        text, spans, labels = outline.document.text, outline.document.spans, classes or heading_words
        firsts = [chunk.first for chunk in self.chunks]
        rankings = rank_labels(
            scores.means(scores.labels, firsts), labels, {"top_k": options.top_k} if with_ranks else {}
        )
        results = []
        named = zip(self.chunks, rankings, self._headings(heading_words), titles, strict=True)
        for chunk, ranking, headings, title in named:
            start, end = spans[chunk.shown].start, spans[chunk.after - 1].end
            result = {"text": text[start:end], "start": start, "end": end, **ranking, "headings": headings}
            results.append({**result, "title": title, "path": outline.path(start), **outline.place(start, end)})
        if options.return_context:
            for result, context in zip(results, self._contexts(), strict=True):
                result |= context
        if options.return_embeddings:
            for result, embedding in zip(results, scores.means(scores.embeddings, firsts).tolist(), strict=True):
                result["embedding"] = embedding
        if options.explain:
            for result, chunk in zip(results, self.chunks, strict=True):
                result |= self._explanation(chunk, labels)
        return results

    def _extent(self, first: int, after: int) -> Extent:
        return self.chunker.spans[first].start, self.chunker.spans[after - 1].end

    def _contexts(self) -> Iterator[dict[str, Any]]:
        spans, edges = self.chunker.spans, [0, *self.sections.boundaries, len(self.chunker.spans)]
        words = keywords(self.chunker.text, [self._extent(*pair) for pair in pairwise(edges)], _KEYWORDS)
        for chunk in self.chunks:
            # `min_chars` may have joined several sections.
            first, last = (bisect_right(edges, sentence) - 1 for sentence in (chunk.first, chunk.after - 1))
            in_turn = filter(None, chain(*zip_longest(*words[first : last + 1])))
            yield {
                "parent": list(self._extent(edges[first], edges[last + 1])),
                "keywords": list(dict.fromkeys(in_turn))[:_KEYWORDS],
                "context": self.chunker.context(spans[chunk.shown]),
            }

    def _headings(self, words: Sequence[str]) -> list[list[str]]:
        count = self.chunker.options.num_headings
        if not words or count == 0:
            return [[] for _ in self.chunks]
        means = self.scores.means(self.scores.headings, [chunk.first for chunk in self.chunks])
        return [[words[index] for index in row] for row in _best_columns(means, count or len(words)).tolist()]

    def _explanation(self, chunk: Chunk, labels: Sequence[str]) -> dict[str, Any]:
        sections, part = self.sections, slice(chunk.first, chunk.after)
        rankings = rank_labels(self.scores.labels(part), labels, {"top_k": _EXPLAINED_LABELS})
        sentences = [
            {"start": span.start, "end": span.end, "boundary_score": strength, "scores": ranking["scores"]}
            for span, strength, ranking in zip(
                self.chunker.spans[part], sections.strengths[part].tolist(), rankings, strict=True
            )
        ]
        for index, sentence in enumerate(sentences, start=chunk.first):
            sentence["kind"] = self._kind(index)
            if index > chunk.first and sections.threshold and sentence["boundary_score"] > sections.threshold:
                sentence["passed_over"] = self._why_passed_over(index)
        return {"opened_by": sections.cause(chunk.first), "threshold": sections.threshold, "sentences": sentences}

    def _kind(self, sentence: int) -> str:
        outline, start = self.chunker.outline, self.chunker.spans[sentence].start
        if block := outline.verbatim_block(start):
            return block.kind
        return "prose" if outline.opening_heading(start) is None else "heading"

    def _why_passed_over(self, sentence: int) -> str:
        """Why no section opens at a sentence whose score passes the threshold."""
        strengths = self.sections.strengths
        if self.sections.cause(sentence) != "size":
            return "size"
        if self._kind(sentence - 1) == "heading":
            return "heading"
        return "neighbour" if strengths[sentence - 1 : sentence + 2].max() > strengths[sentence] else "labels"


def _best_columns(values: np.ndarray, count: int) -> np.ndarray:
    """Of each row, the `count` highest, and of equals the first. Sorting whole rows would take far longer."""
    place = max(values.shape[1] - count, 0)
    rows, columns = np.nonzero(~(values < np.partition(values, place)[:, place, None]))
    ranked = columns[np.lexsort((-values[rows, columns], rows))]
    return ranked[rows.searchsorted(np.arange(len(values)))[:, None] + np.arange(values.shape[1] - place)]
