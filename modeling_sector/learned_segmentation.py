"""Boundaries from the learned boundary output. `gains[t]` is what opening a section at sentence t is worth."""

import math
from typing import Any

import numpy as np

# Neighbouring sentences' labels rest on much the same evidence, so each counts for less than in full.
_LABEL_WEIGHT = 0.25
_LEAST_PROBABILITY = 1e-9


def gains_over_threshold(logits: np.ndarray, threshold: float) -> np.ndarray:
    return logits.astype(np.float64) - math.log(threshold / (1 - threshold))


def threshold_boundaries(gains: np.ndarray) -> list[int]:
    """`learned`: each sentence that passes the threshold, and neither of whose neighbours is likelier."""
    padded = np.concatenate([[-np.inf], gains[1:], [-np.inf]])
    is_peak = (padded[1:-1] > padded[:-2]) & (padded[1:-1] >= padded[2:])
    return (np.flatnonzero(is_peak & (gains[1:] > 0)) + 1).tolist()


def joint_boundaries(gains: np.ndarray, probabilities: np.ndarray, may_repeat: bool) -> list[int]:
    """`joint`: the best boundaries and labels together, by Viterbi. With `may_repeat`, neighbours may share a label."""
    scores = _LABEL_WEIGHT * np.log(np.maximum(probabilities, _LEAST_PROBABILITY), dtype=np.float64)
    if scores.shape[1] == 1 and not may_repeat:
        return []
    totals = scores[0]
    # For each sentence and label: the label before a boundary here, or -1 if its section goes on.
    origins = np.full(scores.shape, -1, dtype=np.int32)
    for t, gain in enumerate(gains[1:].tolist(), start=1):
        origin: Any = (best := int(totals.argmax()))
        if not may_repeat:
            origin = np.full(len(totals), best)
            origin[best] = np.where(np.arange(len(totals)) == best, -np.inf, totals).argmax()
        opened = totals[origin] + gain
        origins[t] = np.where(opened > totals, origin, -1)
        totals = np.maximum(opened, totals) + scores[t]
    label, boundaries = int(totals.argmax()), []
    for t in range(len(scores) - 1, 0, -1):
        if origins[t, label] >= 0:
            label = int(origins[t, label])
            boundaries.append(t)
    return boundaries[::-1]
