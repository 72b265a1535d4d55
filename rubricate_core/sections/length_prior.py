"""A long text gets a fair number of sections. In a genre that it does not know, a model is sure of too few."""

from dataclasses import replace

import numpy as np

from rubricate_core.task import sigmoid
from rubricate_core.titles.speakers import count_turns

from .chunking import Chunker
from .counted_cuts import best_cuts
from .decoding import Boundaries
from .learned_segmentation import pooled_boundaries
from .levels import opening_gains
from .outline import Outline
from .sentence_scores import SentenceScores

# A paper or a meeting has a few long parts, so this much of it counts for nothing. All of a talk counts.
_FREE_CHARS = 30_000
# In a meeting, the turns are shorter than this on average.
_CHARS_A_TURN = 200
# Nobody has asked for this number, so even lengths count for less than under `num_sections`.
_EVENNESS, _TINY = 0.3, 1e-3


def with_enough_sections(chunker: Chunker, scores: SentenceScores, found: Boundaries, chars_each: int) -> Boundaries:
    """Unless an option says how the sections are to be found."""
    options, outline, size = chunker.options, chunker.outline, len(chunker.text)
    is_settled = options.num_sections or options.boundary_threshold or options.method or options.merge_sections
    if is_settled or round(size / chars_each) <= len(found.boundaries) + 1:
        return found
    count = min(round((size - (0 if _is_talk(outline) else _FREE_CHARS)) / chars_each), len(chunker.spans))
    if count <= len(found.boundaries) + 1:
        return found
    gains = opening_gains(outline, scores, _expecting(count, scores, found))
    cuts = best_cuts(chunker.offsets, gains, count, evenness=_EVENNESS) or ()
    return replace(found, boundaries=sorted({*cuts, *found.headed}), threshold=None)


def _expecting(count: int, scores: SentenceScores, found: Boundaries) -> Boundaries:
    """The strengths if the probabilities added up to that many sections, which pools them over shorter stretches."""
    if scores.boundary_logits is None:
        return found
    chances = np.append(0, sigmoid(scores.boundary_logits[1:]).astype(np.float64))
    chances = (chances * max((count - 1) / max(chances.sum(), _TINY), 1)).clip(max=1)
    return replace(found, strengths=pooled_boundaries(chances, _TINY, sorted(found.headed))[1])


def _is_talk(outline: Outline) -> bool:
    """It has times, or most of its lines are speakers' turns."""
    text = outline.document.text
    lines = sum(bool(line.strip()) for line in text.splitlines())
    return outline.seconds(0) is not None or lines / 2 < count_turns(text) < len(text) / _CHARS_A_TURN
