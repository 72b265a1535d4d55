"""The one place where boundaries are chosen: from the evidence, the written structure and the user's wishes."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from .counted_cuts import Limit, best_cuts
from .openings import Openings
from .outline import Outline

FEWEST_CHAPTERS, LEAST_CHAPTER_SECONDS = 3, 10
_LEAST_PROBABILITY = 1e-5
# An outer heading comes before an inner one, and any before the model's own boundaries.
_HEADING_GAIN, _GAIN_A_LEVEL, _DEEPEST_LEVEL, _AFTER_HEADING_GAIN = 40.0, 20.0, 9, -1e3
_LIKELY_GAIN, _PARAGRAPH_GAIN = 0.5, 1.5
# A section has as many subsections as the model expects, and at least one for so many sentences. Each further level
# has shorter ones.
_SENTENCES_A_PART, _SENTENCES_A_PART_UNAIDED, _LEAST_SENTENCES, _FINER = 40, 20, 4, 3
# Where a length is wished, even lengths count for more than where a number is.
_TIMED_EVENNESS = 6.0


@dataclass(frozen=True)
class Wishes:
    """
    Args:
        count: Exactly so many sections, or every sentence if there are fewer.
        seconds: About how long each should last.
        are_chapters: Each lasts ten seconds or more, and without a `count` there are at least three.
        limits: Bounds on each section's size, which `limit_names` puts in words.
        fits: Whether the sentences from one to before another really keep them. Tokens may form across a gap.
    """

    count: int | None = None
    seconds: float | None = None
    depth: int = 1
    are_chapters: bool = False
    limits: Sequence[Limit] = ()
    limit_names: str = ""
    fits: Callable[[int, int], bool] = lambda *_: True


@dataclass(frozen=True)
class Boundaries:
    """
    Args:
        cuts: The sentences, but for the first, that open a section.
        upper_levels: In an outline, the cuts of each level above these, from the top.
    """

    cuts: list[int]
    openings: Openings
    upper_levels: Sequence[list[int]] = ()

    @property
    def threshold(self) -> float | None:
        """What a probability had to pass, unless a wish decided."""
        return self.openings.threshold if self.cuts is self.openings.likely else None

    def cause(self, sentence: int) -> str:
        """Why a chunk opens there."""
        index = bisect_left(self.cuts, sentence)
        if self.cuts[index : index + 1] != [sentence]:
            return "size" if sentence else "start"
        return "heading" if sentence in self.openings.headed else "model"


def decode(outline: Outline, openings: Openings, wishes: Wishes) -> Boundaries:
    """A count or a length is that of the innermost level. Without either, the likely cuts are the outermost."""
    if not (wishes.count or wishes.seconds or wishes.are_chapters or wishes.depth > 1):
        return Boundaries(openings.likely, openings)
    search = _Search(outline, openings, wishes)
    levels = [search.whole_text()]
    for level in range(1, wishes.depth):
        levels = [search.coarser(levels[0]), *levels] if search.is_sized else [*levels, search.finer(levels[-1], level)]
    return Boundaries(levels[-1], openings, levels[:-1])


class _Search:
    def __init__(self, outline: Outline, openings: Openings, wishes: Wishes) -> None:
        self._outline, self._openings, self._wishes = outline, openings, wishes
        self._limits, self._offsets, self._size = list(wishes.limits), outline.offsets, len(outline.offsets)
        self.is_sized = bool(wishes.count or wishes.seconds)
        self._times = _sentence_times(outline) if wishes.seconds or wishes.are_chapters else None
        if wishes.are_chapters and self._times is not None:
            self._limits.insert(0, Limit(self._times, LEAST_CHAPTER_SECONDS))
        self._gains = _gains(outline, openings, with_subsections=wishes.depth > 1)

    def whole_text(self) -> list[int]:
        wishes, likely, times = self._wishes, self._openings.likely, self._times
        fewest = FEWEST_CHAPTERS if wishes.are_chapters else 1
        if not self.is_sized and len(likely) + 1 >= fewest and not self._breaches(likely):
            return likely
        wanted = len(likely) + 1 - self._breaches(likely, too_long=-1)
        if wishes.seconds and times is not None:
            wanted = round(times[-1, 1] / wishes.seconds)
        counts = [wishes.count if wishes.are_chapters else min(wishes.count, self._size)] if wishes.count else None
        for count in counts or self._counts_near(wanted, fewest):
            if count <= self._size and (cuts := self._best(slice(0, self._size), count)) is not None:
                return cuts
        raise ValueError(self._refusal(wishes.count or fewest))

    def finer(self, cuts: list[int], level: int) -> list[int]:
        added, finer, closer = [], self._openings.finer, _FINER ** (level - 1)
        for first, after in pairwise([0, *cuts, self._size]):
            count = closer * (after - first) / (_SENTENCES_A_PART_UNAIDED if finer is None else _SENTENCES_A_PART)
            count = count if finer is None else max(1 + finer[first + 1 : after, 0].sum(), count)
            most = int((self._gains[first:after] > _AFTER_HEADING_GAIN).sum()) // _LEAST_SENTENCES
            tries = (self._best(slice(first, after), parts) for parts in range(min(round(count), most), 1, -1))
            added += next(filter(None, tries), [])
        return sorted([*cuts, *added])

    def coarser(self, cuts: list[int]) -> list[int]:
        """Some of them: as many as the model would place, but no more than half. Headings stay."""
        edges, openings = np.array([0, *cuts, self._size]), self._openings
        joined = np.stack([self._offsets[edges[:-1], 0], self._offsets[edges[1:] - 1, 1]], axis=1)
        count = min(max(len(openings.likely) + 1, 2), max(len(joined) // 2, 1))
        kept = best_cuts(joined, _gains(self._outline, openings)[edges[:-1]], count) or []
        return sorted({*edges[kept].tolist(), *openings.headed.intersection(cuts)})

    def _best(self, part: slice, count: int) -> list[int] | None:
        limits = [limit._replace(offsets=limit.offsets[part]) for limit in self._limits]
        is_timed = self._wishes.seconds and self._times is not None
        lengths, evenness = (self._times, _TIMED_EVENNESS) if is_timed else (self._offsets, 1.0)
        assert lengths is not None
        while (found := best_cuts(lengths[part], self._gains[part], count, limits, evenness)) is not None:
            cuts = [part.start + cut for cut in found]
            if all(
                after - first == 1 or self._wishes.fits(first, after)
                for first, after in pairwise([part.start, *cuts, part.stop])
            ):
                return cuts
            limits[-1] = limits[-1]._replace(most=limits[-1].most - 1)
        return None

    def _breaches(self, cuts: list[int], too_long: int = 1) -> int:
        """How many sections are too short, and `too_long` times those that are too long."""
        edges, count = np.array([0, *cuts, self._size]), 0
        for offsets, least, most in self._limits:
            sizes = offsets[edges[1:] - 1, 1] - offsets[edges[:-1], 0]
            count += int((sizes < least).sum() + too_long * (sizes > most).sum())
        return count

    def _counts_near(self, wanted: int, fewest: int) -> Iterator[int]:
        most = self._size
        for offsets, least, greatest in self._limits:
            whole = offsets[-1, 1] - offsets[0, 0]
            fewest, most = max(fewest, int(whole / greatest)), min(most, int(whole / least) if least else most)
        return iter(sorted(range(fewest, most + 1), key=lambda count: abs(count - wanted)))

    def _refusal(self, count: int) -> str:
        wishes, names = self._wishes, self._wishes.limit_names
        if wishes.are_chapters and self._times is not None:
            return (
                f"A recording of {self._times[-1, 1]:,} seconds in {self._size:,} sentences cannot be cut into {count} "
                f"chapters of at least {LEAST_CHAPTER_SECONDS} seconds{names and f' under {names}'}."
            )
        wish = f"num_sections={count}" if wishes.count else "minutes"
        return (
            f"{wish}{names and f' contradicts {names}'}: this text of {self._offsets[-1, 1] - self._offsets[0, 0]:,} "
            f"characters in {self._size:,} sentences cannot be cut so."
        )


def _gains(outline: Outline, openings: Openings, with_subsections: bool = False) -> np.ndarray:
    """What it is worth that each sentence opens a section."""
    strengths = openings.strengths
    if not openings.are_probabilities:
        strengths = strengths / max(strengths.max(), _LEAST_PROBABILITY)
    if with_subsections and openings.finer is not None:
        strengths = np.maximum(strengths, openings.finer[:, 0])
    gains = np.log(np.maximum(strengths, _LEAST_PROBABILITY), dtype=np.float64)
    gains[openings.likely] += _LIKELY_GAIN
    if openings.finer is None:  # such a model knows only where its own topics change
        gains += _PARAGRAPH_GAIN * outline.opens_paragraph
    for sentence in openings.headed:
        level = min(outline.opening_level(outline.offsets[sentence, 0]), _DEEPEST_LEVEL)
        gains[sentence] = _HEADING_GAIN + _GAIN_A_LEVEL * (_DEEPEST_LEVEL - level)
    gains[outline.follows_heading] = _AFTER_HEADING_GAIN
    return gains


def _sentence_times(outline: Outline) -> np.ndarray:
    """(sentences, 2), in whole seconds, as a list of chapters shows them."""
    if outline.seconds(0) is None:
        raise ValueError(
            "Chapters need times, and this text has none. Give subtitles, or a transcript in JSON or TSV with times."
        )
    starts = [
        0,
        *map(outline.seconds, outline.offsets[1:, 0].tolist()),
        outline.seconds(len(outline.document.text) + 1),
    ]
    times = np.maximum.accumulate(np.array(starts, int))
    return np.stack([times[:-1], times[1:]], axis=1)
