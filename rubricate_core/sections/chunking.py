"""Fit a document's sections to size limits: cut what is too long, join what is too short, and add overlaps."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rubricate_core.text.sentence_spans import SentenceSpan, cut_span, line_spans
from rubricate_core.text.split_document import SplitDocument
from rubricate_core.titles.speakers import turn_starts

from .counted_cuts import Limit
from .decoder import Boundaries, Wishes
from .outline import Outline
from .section_options import SectionOptions
from .size_limits import Maximum, limit_sizes
from .token_limits import TokenCounter, cut_to_tokens, token_offsets

_LIMITS = ("min_chars", "max_chars", "max_tokens")
_SLIGHT_GAIN = 0.01
# What a cut gains at the model's own boundaries, and is worth at a written heading and at the place after one.
_MODEL_GAIN, _HEADING_GAIN, _UNSPLIT_HEADING_GAIN, _AFTER_HEADING_GAIN = 3.0, 10.0, 0.7, -5.0
# A cut of more merit than this is a gain, and one of less a cost.
_FREE_MERIT = 0.6
# A new speaker mostly goes on with the subject, where a writer's new paragraph may not.
_TURN_WEIGHT = 0.3
# Of the greatest size.
_LEAST_SHARE = 0.3
_SUMMARY_TOKENS = 40


class Chunk(NamedTuple):
    """Sentences from `first` to before `after`. With its overlap, it starts at `shown`."""

    shown: int
    first: int
    after: int


class Chunker:
    """`count` is needed for `max_tokens` alone."""

    def __init__(self, outline: Outline, options: SectionOptions, count: TokenCounter | None) -> None:
        self.outline, self.options, self.count = outline, options, count
        self.text, self.spans = outline.document.text, outline.document.spans
        self._fitted = cache(self._fit_context)

    def context(self, span: SentenceSpan) -> str:
        return self._fitted(self.outline.context(span))[0]

    def _room(self, span: SentenceSpan) -> int:
        """The tokens that a chunk from `span` on may have, beside its context."""
        taken = self._fitted(self.outline.context(span))[1] if self.options.return_context else 0
        room = (self.options.max_tokens or 0) - taken
        return room - min(_SUMMARY_TOKENS, room // 3) * (self.options.summaries and self.options.return_context)

    def has_room(self, text: str) -> bool:
        return not self.count or self.count([text])[0] <= (self.options.max_tokens or 0)

    def _fit_context(self, context: str) -> tuple[str, int]:
        """It loses its first words until it leaves the text half of `max_tokens`. Also gives its size."""
        if self.count is None or not self.options.max_tokens:
            return context, 0
        words = context.split(" ")[-self.options.max_tokens :] if context else []
        limit = (self.options.max_tokens - self.count([""])[0]) // 2
        while words and (size := self.count([" ".join(words) + "\n\n"])[0]) > limit:
            del words[: max(1, len(words) * (size - limit) // size)]
        return (" ".join(words).removeprefix("> "), size) if words else ("", 0)

    def with_small_spans(self) -> SplitDocument:
        """The document with no sentence over a maximum. Code and tables are cut between their lines first."""
        text, spans, max_chars = self.text, self.spans, self.options.max_chars
        whole = {block.start for block in self.outline.verbatim_blocks}
        if whole:
            spans = [
                part
                for span in spans
                for part in (line_spans(text, span) if span.start in whole and not self._fits(span, span) else [span])
            ]
        if max_chars:
            spans = [part for span in spans for part in cut_span(text, span, max_chars)]
        if self.count and self.options.max_tokens:
            spans = cut_to_tokens(text, spans, self.count, self._room)
        return replace(self.outline.document, spans=spans)

    def _fits(self, first: SentenceSpan, last: SentenceSpan) -> bool:
        if self.options.max_chars and last.end - first.start > self.options.max_chars:
            return False
        return not self.count or self.count([self.text[first.start : last.end]])[0] <= self._room(first)

    def chunks(self, sections: Boundaries) -> list[Chunk]:
        options, spans, boundaries = self.options, self.spans, sections.cuts
        if options.is_counted or not (options.min_chars or options.max_chars or options.max_tokens):
            return [Chunk(first, first, after) for first, after in pairwise([0, *boundaries, len(spans)])]
        earliest = self._overlap_starts(boundaries) if options.overlap_chars else range(len(spans))
        maxima = []
        if options.max_chars:
            extents = [(spans[shown].start, span.end) for shown, span in zip(earliest, spans, strict=True)]
            maxima.append(Maximum(extents, options.max_chars))
        planned = self._planned_gains(boundaries, self._cut_gains(sections))
        if self.count:
            cuts = self._limit_tokens(planned, earliest, maxima)
        else:
            cuts = limit_sizes(spans, planned, options.min_chars, None, *maxima)
        chunks: list[Chunk] = []
        for first, after in pairwise([0, *cuts, len(spans)]):
            choices = range(max(earliest[first], chunks[-1].shown + 1 if chunks else 0), first)
            chunks.append(
                Chunk(next((t for t in choices if self._fits(spans[t], spans[after - 1])), first), first, after)
            )
        return chunks

    def wishes(self) -> Wishes:
        """Where sections are counted or timed, the size limits are bounds of that search, and cut nothing later."""
        options, spans, limits = self.options, self.spans, []
        if options.is_counted:
            limits.append(Limit(self.outline.offsets, options.min_chars or 0, options.max_chars or np.inf))
        if options.is_counted and self.count:
            tokens = np.array(token_offsets(self.text, spans, self.count))
            tokens[:, 0] -= (options.max_tokens or 0) - np.array(list(map(self._room, spans)))
            limits.append(Limit(tokens, most=options.max_tokens or 0))
        return Wishes(
            options.num_sections,
            options.minutes and 60 * options.minutes,
            options.depth,
            options.as_chapters,
            limits,
            " and ".join(f"{name}={size}" for name in _LIMITS if (size := getattr(options, name))),
            lambda first, after: not limits or self._fits(spans[first], spans[after - 1]),
        )

    def _cut_gains(self, sections: Boundaries) -> list[float]:
        """The sections' own boundaries are worth far more than all others. Among either kind, a paragraph's start
        and a high score come first.
        """
        outline, openings = self.outline, sections.openings
        if openings.finer is None:
            merits = (openings.strengths / max(openings.strengths.max(), 1e-12) + outline.opens_paragraph) / 2
        else:
            subsection, paragraph = openings.finer.T
            turns = np.isin(outline.offsets[:, 0], list(turn_starts(self.text)))
            paragraph = np.maximum(paragraph, outline.opens_paragraph) * np.where(turns, _TURN_WEIGHT, 1)
            merits = (np.sqrt(subsection) + paragraph) / 2
        gains = merits.astype(np.float64) - _FREE_MERIT
        gains[[run.start for run in outline.heading_runs()]] = _UNSPLIT_HEADING_GAIN
        gains[sections.cuts] += _MODEL_GAIN
        gains[list(openings.headed)] = _HEADING_GAIN
        gains[outline.follows_heading] = _AFTER_HEADING_GAIN
        return gains.tolist()

    def _planned_gains(self, boundaries: list[int], gains: Sequence[float]) -> list[float]:
        """A section that must be cut is cut at every good place that leaves no scrap. One that fits stays whole.

        Search finds such chunks more often than ones that are filled to the limit.
        """
        planned = [min(gain, -_SLIGHT_GAIN) for gain in gains]
        for first, after in pairwise([0, *boundaries, len(self.spans)]):
            planned[first], part = gains[first], slice(first, after)
            if size := self._size_if_too_long(self.spans[first], self.spans[after - 1]):
                least = max(round(_LEAST_SHARE * size), self.options.min_chars or 0)
                for cut in limit_sizes(self.spans[part], gains[part], least, size):
                    planned[first + cut] = _SLIGHT_GAIN
        return planned

    def _size_if_too_long(self, first: SentenceSpan, last: SentenceSpan) -> int:
        """About how many characters of its own a chunk of this section may have; 0 if the section fits."""
        size = chars = last.end - first.start
        if self.count:
            size = chars * self._room(first) // max(self.count([self.text[first.start : last.end]])[0], 1)
        size = min(size, self.options.max_chars or size)
        return 0 if size >= chars else max(size - (self.options.overlap_chars or 0), 1)

    def _overlap_starts(self, boundaries: list[int]) -> list[int]:
        """For a chunk from each sentence on, the first sentence of its own section that it may repeat."""
        spans, size, opens, starts = self.spans, self.options.overlap_chars or 0, set(boundaries), [0]
        for sentence in range(1, len(spans)):
            start = sentence if sentence in opens else starts[-1]
            while start < sentence and spans[sentence - 1].end - spans[start].start > size:
                start += 1
            starts.append(start)
        return starts

    def _limit_tokens(self, gains: Sequence[float], earliest: Sequence[int], maxima: list[Maximum]) -> list[int]:
        assert self.count is not None
        text, spans, max_tokens = self.text, self.spans, self.options.max_tokens or 0
        tokens, rooms = token_offsets(text, spans, self.count), list(map(self._room, spans))
        offsets = [(tokens[shown][0] - (max_tokens - rooms[t]), tokens[t][1]) for t, shown in enumerate(earliest)]
        # Tokens may form otherwise across a gap. So each chunk is counted whole, and split again if it is over.
        starts, pending = [], [(0, len(spans), max_tokens)]
        while pending:
            first, after, budget = pending.pop()
            part = slice(first, after)
            limits = [Maximum(extents[part], size) for extents, size in (*maxima, (offsets, budget))]
            inner = limit_sizes(spans[part], gains[part], self.options.min_chars, None, *limits)
            edges = list(pairwise([first, *(first + boundary for boundary in inner), after]))
            sizes = self.count([text[spans[left].start : spans[right - 1].end] for left, right in edges])
            for (left, right), size in zip(edges, sizes, strict=True):
                if size > rooms[left] and right - left > 1:
                    pending.append((left, right, budget - (size - rooms[left])))
                else:
                    starts.append(left)
        return sorted(starts)[1:]
