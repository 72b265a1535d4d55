"""Sections at the size that is asked for: a given number of them, and subsections down to a given depth."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from rubricate_core.task import sigmoid

from .chunking import Chunker
from .counted_cuts import best_cuts
from .decoding import Boundaries
from .outline import Outline
from .sentence_scores import SentenceScores

_LEAST_PROBABILITY = 1e-5
# An outer heading comes before an inner one, and any before the model's own boundaries.
_HEADING_GAIN, _GAIN_A_LEVEL, _DEEPEST_LEVEL, _AFTER_HEADING_GAIN = 40.0, 20.0, 9, -1e3
_OWN_GAIN, _PARAGRAPH_GAIN = 0.5, 1.5
# A section has as many subsections as the model expects, and at least one for so many sentences. Each further level
# has shorter ones.
_SENTENCES_A_PART, _LEAST_SENTENCES, _FINER = 40, 4, 3
_SENTENCES_A_PART_UNAIDED = 20


def resized(chunker: Chunker, scores: SentenceScores, found: Boundaries) -> Boundaries:
    """The model's own boundaries, under `num_sections` and `depth`."""
    options, outline = chunker.options, chunker.outline
    if not options.num_sections and options.depth == 1:
        return found
    offsets, gains = chunker.offsets, opening_gains(outline, scores, found, with_subsections=options.depth > 1)
    if options.num_sections:
        if (cuts := chunker.counted_cuts(gains, min(options.num_sections, len(gains)))) is None:
            raise ValueError(
                f"num_sections={options.num_sections}{chunker.limits_in_words(' contradicts ')}: this text of "
                f"{offsets[-1, 1] - offsets[0, 0]:,} characters in {len(gains):,} sentences cannot be cut so."
            )
        levels = [cuts]
        for _ in range(1, options.depth):
            levels.insert(0, _coarser(offsets, opening_gains(outline, scores, found), levels[0], found))
    else:
        levels = [found.boundaries]
        for level in range(1, options.depth):
            parts = pairwise([0, *levels[-1], len(gains)])
            inner = (cut for part in parts for cut in _finer(scores, offsets, gains, range(*part), level))
            levels.append(sorted([*levels[-1], *inner]))
    *upper, leaves = levels
    return replace(found, boundaries=leaves, headed=found.headed & set(leaves), threshold=None, upper_levels=upper)


def opening_gains(
    outline: Outline, scores: SentenceScores, found: Boundaries, with_subsections: bool = False
) -> np.ndarray:
    """What it is worth that each sentence opens a section."""
    strengths = found.strengths if found.threshold else found.strengths / max(found.strengths.max(), _LEAST_PROBABILITY)
    if with_subsections and scores.cut_logits is not None:
        strengths = np.maximum(strengths, sigmoid(scores.cut_logits[:, 0]))
    gains = np.log(np.maximum(strengths, _LEAST_PROBABILITY), dtype=np.float64)
    gains[found.boundaries] += _OWN_GAIN
    spans = outline.document.spans
    if scores.cut_logits is None:  # such a model knows only where its own topics change
        gains += _PARAGRAPH_GAIN * np.array([span.opens_paragraph for span in spans])
    for run in outline.heading_runs():
        if run.start in found.headed:
            level = min(outline.opening_level(spans[run.start].start), _DEEPEST_LEVEL)
            gains[run.start] = _HEADING_GAIN + _GAIN_A_LEVEL * (_DEEPEST_LEVEL - level)
        gains[run.start + 1 : run.stop + 1] = _AFTER_HEADING_GAIN
    return gains


def _finer(scores: SentenceScores, offsets: np.ndarray, gains: np.ndarray, part: range, level: int) -> list[int]:
    own, finer = slice(part.start, part.stop), _FINER ** (level - 1)
    if scores.cut_logits is None:
        count = finer * len(part) / _SENTENCES_A_PART_UNAIDED
    else:
        count = max(1 + sigmoid(scores.cut_logits[own][1:, 0]).sum(), finer * len(part) / _SENTENCES_A_PART)
    count = min(round(count), int((gains[own] > _AFTER_HEADING_GAIN).sum()) // _LEAST_SENTENCES)
    return [part.start + cut for cut in best_cuts(offsets[own], gains[own], count) or ()] if count > 1 else []


def _coarser(offsets: np.ndarray, gains: np.ndarray, leaves: list[int], found: Boundaries) -> list[int]:
    """Some of `leaves`: as many as the model would place, but no more than half. Headings stay."""
    edges = np.array([0, *leaves, len(gains)])
    joined = np.stack([offsets[edges[:-1], 0], offsets[edges[1:] - 1, 1]], axis=1)
    count = min(max(len(found.boundaries) + 1, 2), max(len(joined) // 2, 1))
    return sorted({*edges[best_cuts(joined, gains[edges[:-1]], count) or []].tolist(), *(found.headed & set(leaves))})
