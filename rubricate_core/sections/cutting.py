"""Cut a document into sections: at the model's boundaries, and where the size limits demand it."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, pairwise, zip_longest
from typing import Any

from rubricate_core.titles.section_words import Extent, keywords

from .chunk_ids import ChunkIds
from .chunking import Chunk, Chunker
from .decoder import Boundaries
from .section import Section
from .sentence_scores import SentenceScores

_KEYWORDS = 12


@dataclass
class Cut:
    """One document's `sections`, with what later stages need to know of them. Each has one of the `chunks`."""

    chunker: Chunker
    scores: SentenceScores
    boundaries: Boundaries
    chunks: list[Chunk]
    sections: list[Section]

    def extent(self, first: int, after: int) -> Extent:
        return self.chunker.spans[first].start, self.chunker.spans[after - 1].end

    def parents(self) -> list[range]:
        """For each chunk, the sections that it was cut from. `min_chars` may have joined several."""
        cuts = self.boundaries.cuts
        return [
            range(bisect_right(cuts, chunk.first), bisect_right(cuts, chunk.after - 1) + 1) for chunk in self.chunks
        ]

    def parent_extents(self) -> list[Extent]:
        edges = [0, *self.boundaries.cuts, len(self.chunker.spans)]
        return [self.extent(edges[parents.start], edges[parents.stop]) for parents in self.parents()]


def cut_sections(chunker: Chunker, scores: SentenceScores, boundaries: Boundaries) -> Cut:
    outline, chunks = chunker.outline, chunker.chunks(boundaries)
    cut = Cut(chunker, scores, boundaries, chunks, [])
    for chunk in chunks:
        start, end = cut.extent(chunk.shown, chunk.after)
        section = Section(text=chunker.text[start:end], start=start, end=end, path=outline.path(start))
        section.update(outline.place(start, end))
        cut.sections.append(section)
    if chunker.options.as_chapters:  # also where the speech starts later than the recording
        cut.sections[0]["seconds"] = 0.0
    if chunker.options.return_context:
        for section, context in zip(cut.sections, _contexts(cut), strict=True):
            section.update(context)
    return cut


def _contexts(cut: Cut) -> Iterator[Any]:
    spans, edges = cut.chunker.spans, [0, *cut.boundaries.cuts, len(cut.chunker.spans)]
    words = keywords(cut.chunker.text, [cut.extent(*pair) for pair in pairwise(edges)], _KEYWORDS)
    next_id, origin = ChunkIds(), cut.chunker.outline.document.origin
    for chunk, section, parents, extent in zip(
        cut.chunks, cut.sections, cut.parents(), cut.parent_extents(), strict=True
    ):
        in_turn = filter(None, chain(*zip_longest(*words[parents.start : parents.stop])))
        yield {
            "id": next_id(origin, section["path"], section["text"]),
            "parent": list(extent),
            "keywords": list(dict.fromkeys(in_turn))[:_KEYWORDS],
            "context": cut.chunker.context(spans[chunk.shown]),
        }
