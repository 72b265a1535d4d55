"""The evidence that each sentence opens a section: from the model's scores by one of the methods, and from headings."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rubricate_core.task import sigmoid

from .learned_segmentation import (
    expected_boundaries,
    gains_over_threshold,
    joint_boundaries,
    pooled_boundaries,
    threshold_boundaries,
)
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


@dataclass(frozen=True)
class Openings:
    """
    Args:
        likely: The sentences, but for the first, that open a section if nothing else is wished.
        headed: Those of them that a written heading decides.
        strengths: How strongly each sentence opens one: a probability, or else the deviation.
        threshold: What a probability has to pass, if anything.
        finer: (sentences, 2), the probabilities that each opens a subsection, and a paragraph.
    """

    likely: list[int]
    headed: frozenset[int]
    strengths: np.ndarray
    are_probabilities: bool = False
    threshold: float | None = None
    finer: np.ndarray | None = None


def find_openings(outline: Outline, scores: SentenceScores, config: Any, options: SectionOptions) -> Openings:
    method, threshold = options.method_under(config), None
    headed = [run.start for run in outline.heading_runs() if run.start and options.split_at_headings]
    merge = options.merge_sections
    if merge is None:
        merge = bool(config.labels) and not config.labels_are_headings
    if method in LEARNED_METHODS:
        is_unbroken = not outline.opens_paragraph[1:].any()
        usual = (is_unbroken and config.unbroken_threshold) or config.boundary_threshold
        threshold = None if method == "expected" else options.boundary_threshold or usual
        likely, strengths = _learned(
            method, outline, scores, threshold, headed, not merge or config.labels_are_headings
        )
    else:
        likely, strengths = _topical(method, outline, scores, options.bemd_form or config.bemd_form)
    likely = _before_headings(outline, [*likely, *headed])
    if merge:
        likely = _merged(likely, scores.topics(slice(None)), config.labels, headed)
    if scores.named is not None:
        # The model's own boundaries still part what has no name, unless they lie next to a change.
        changes = _before_headings(outline, best_label_changes(scores.named))
        likely = sorted({*changes, *set(likely).difference(*((cut - 1, cut + 1) for cut in changes)), *headed})
        if options.merge_sections is not False:
            likely = _merged(likely, scores.named, options.named_labels, headed)
        strengths, threshold = (
            np.maximum(strengths * (method in LEARNED_METHODS), label_movement(scores.named)),
            None,
        )
    finer = None if scores.cut_logits is None else sigmoid(scores.cut_logits)
    return Openings(likely, frozenset(headed), strengths, method in LEARNED_METHODS, threshold, finer)


def _learned(
    method: str, outline: Outline, scores: SentenceScores, threshold: Any, headed: list[int], may_repeat: bool
) -> tuple[list[int], np.ndarray]:
    assert scores.boundary_logits is not None
    probabilities = np.append(0, scores.chances[1:]).astype(np.float64)
    if method == "expected":
        start, end = outline.seconds(0), outline.seconds(len(outline.document.text) + 1)
        return expected_boundaries(probabilities, headed, end and (end - (start or 0)) / 60)
    if method == "pooled":
        return pooled_boundaries(probabilities, threshold, headed)
    gains = gains_over_threshold(scores.boundary_logits, threshold, headed)
    if method == "learned":
        return threshold_boundaries(gains), probabilities
    return joint_boundaries(gains, scores.topics(slice(None)), may_repeat, frozenset(headed)), probabilities


def _topical(method: str, outline: Outline, scores: SentenceScores, bemd_form: str) -> tuple[list[int], np.ndarray]:
    if method == "emd":
        return peaks(deviation := embedding_deviation(scores.forward, scores.backward)), deviation
    if method == "labels":
        return best_label_changes(topics := scores.topics(slice(None))), label_movement(topics)
    deviation = bidirectional_deviation(scores.forward, scores.backward, bemd_form)
    if method == "bemd":
        return peaks(deviation), deviation
    if method == "max":
        return label_change_boundaries(scores.topics(slice(None))), deviation
    return paragraph_boundaries(outline.opens_paragraph.tolist(), scores.topics(slice(None))), deviation


def _merged(likely: list[int], probabilities: np.ndarray, labels: Sequence[str], headed: list[int]) -> list[int]:
    """Two sections that fit no label have nothing in common, and stay apart."""
    unnamed = [index for index, label in enumerate(labels) if is_other(label)]
    return sorted({*merge_same_label(likely, probabilities, unnamed), *headed})


def _before_headings(outline: Outline, boundaries: Sequence[int]) -> list[int]:
    """A heading stays with what it heads."""
    starts = {sentence: run.start for run in outline.heading_runs() for sentence in range(run.start, run.stop + 1)}
    return sorted({starts.get(boundary, boundary) for boundary in boundaries} - {0})
