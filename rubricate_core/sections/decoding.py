"""From a document, the model's scores and the options to the sentences that open its sections."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rubricate_core.task import sigmoid

from .learned_segmentation import gains_over_threshold, joint_boundaries, pooled_boundaries, threshold_boundaries
from .outline import Outline
from .section import is_other
from .section_options import LEARNED_METHODS, SectionOptions
from .segmentation import (
    best_label_changes,
    bidirectional_deviation,
    embedding_deviation,
    label_change_boundaries,
    label_movement,
    merge_same_label,
    paragraph_boundaries,
    peaks,
)
from .sentence_scores import SentenceScores

# More than any change of labels can be worth.
_CERTAIN_GAIN = 1e3
# What `cut_gains` adds for the model's own boundaries, and gives for a written heading and for the place after one.
_MODEL_GAIN, _HEADING_GAIN, _AFTER_HEADING_GAIN = 3.0, 10.0, -5.0
# A cut of more merit than this is a gain, and one of less a cost.
_FREE_MERIT = 0.3


@dataclass(frozen=True)
class Boundaries:
    """
    Args:
        boundaries: The sentences, but for the first, that open a section.
        headed: Those of them that a written heading decided.
        strengths: How strongly each sentence opens one: a probability, or else the deviation.
        threshold: What a probability had to pass.
        upper_levels: In an outline, the boundaries of each level above these, from the top.
    """

    boundaries: list[int]
    headed: frozenset[int]
    strengths: np.ndarray
    threshold: float | None
    upper_levels: Sequence[list[int]] = ()

    def cause(self, sentence: int) -> str:
        """Why a chunk opens there."""
        if not sentence:
            return "start"
        index = bisect_left(self.boundaries, sentence)
        return (
            "heading"
            if sentence in self.headed
            else "model"
            if self.boundaries[index : index + 1] == [sentence]
            else "size"
        )


def find_boundaries(outline: Outline, scores: SentenceScores, config: Any, options: SectionOptions) -> Boundaries:
    spans, runs = outline.document.spans, outline.heading_runs()
    method = options.method or config.segmentation_method
    headed = [run.start for run in runs if run.start and options.split_at_headings]
    merge = options.merge_sections
    if merge is None:
        merge = bool(config.labels) and not config.labels_are_headings

    # Two sections that fit no label have nothing in common.
    unnamed = [index for index, label in enumerate(config.labels) if is_other(label)]

    threshold = None
    if method in LEARNED_METHODS:
        is_unbroken = not any(span.opens_paragraph for span in spans[1:])
        own_threshold = (is_unbroken and config.unbroken_threshold) or config.boundary_threshold
        threshold = options.boundary_threshold or own_threshold
        boundaries, strengths = _learned(
            method, scores, threshold, headed, may_repeat=not merge or config.labels_are_headings
        )
    elif method == "labels":
        boundaries, strengths = best_label_changes(scores.all_labels), label_movement(scores.all_labels)
    else:
        if method == "emd":
            strengths = embedding_deviation(scores.forward, scores.backward)
        else:
            strengths = bidirectional_deviation(scores.forward, scores.backward, options.bemd_form or config.bemd_form)
        if method == "nl":
            boundaries = paragraph_boundaries([span.opens_paragraph for span in spans], scores.all_labels)
        else:
            boundaries = label_change_boundaries(scores.all_labels) if method == "max" else peaks(strengths)

    boundaries = before_headings(outline, [*boundaries, *headed])
    if merge:
        boundaries = sorted({*merge_same_label(boundaries, scores.all_labels, unnamed), *headed})
    return Boundaries(boundaries, frozenset(headed), strengths, threshold)


def before_headings(outline: Outline, boundaries: Sequence[int]) -> list[int]:
    """A heading stays with what it heads."""
    starts = {sentence: run.start for run in outline.heading_runs() for sentence in range(run.start, run.stop + 1)}
    return sorted({starts.get(boundary, boundary) for boundary in boundaries} - {0})


def _learned(
    method: str, scores: SentenceScores, threshold: float, headed: list[int], may_repeat: bool
) -> tuple[list[int], np.ndarray]:
    assert scores.boundary_logits is not None
    probabilities = sigmoid(scores.boundary_logits).astype(np.float64)
    probabilities[0] = 0
    if method == "pooled":
        return pooled_boundaries(probabilities, threshold, headed)
    gains = gains_over_threshold(scores.boundary_logits, threshold)
    gains[headed] = _CERTAIN_GAIN
    if method == "learned":
        return threshold_boundaries(gains), probabilities
    return joint_boundaries(gains, scores.all_labels, may_repeat, frozenset(headed)), probabilities


def cut_gains(outline: Outline, scores: SentenceScores, sections: Boundaries) -> list[float]:
    """What a cut before each sentence is worth, under size limits.

    The sections' own boundaries are worth far more than all others. Among either kind, a paragraph's start and a
    high score come first.
    """
    opens_paragraph = np.array([span.opens_paragraph for span in outline.document.spans])
    if scores.cut_logits is None:
        merits = (sections.strengths / max(sections.strengths.max(), 1e-12) + opens_paragraph) / 2
    else:
        subsection, paragraph = sigmoid(scores.cut_logits).T
        merits = (np.sqrt(subsection) + np.maximum(paragraph, opens_paragraph)) / 2
    gains = merits.astype(np.float64) - _FREE_MERIT
    runs = outline.heading_runs()
    gains[[run.start for run in runs]] = 1 - _FREE_MERIT
    gains[sections.boundaries] += _MODEL_GAIN
    gains[list(sections.headed)] = _HEADING_GAIN
    for run in runs:
        gains[run.start + 1 : run.stop + 1] = _AFTER_HEADING_GAIN
    return gains.tolist()
