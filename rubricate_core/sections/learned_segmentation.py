"""Boundaries from the learned boundary output. `gains[t]` is what opening a section at sentence t is worth."""

import math
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

# Neighbouring sentences' labels rest on much the same evidence, so each counts for less than in full.
_LABEL_WEIGHT = 0.25
_LEAST_PROBABILITY = 1e-9
# More than any change of labels can be worth.
_CERTAIN_GAIN = 1e3
# As a share of the expected length of a section.
_POOLING_REACH = 0.2
# In sentences, on either side: the stretch over which that length is estimated.
_NEIGHBOURHOOD = 1000
# Chosen on validation splits. A boundary that is missing annoys less than a wrong one, so the sum is rounded down.
_FAINTEST_PEAK, _SURE_PEAK, _POOLED_SHARE, _DOUBT, _LEAST_TOTAL = 0.1, 0.5, 0.85, 0.5, 1.0
_EXPECTED_REACH = 0.26
# An hour of the training podcasts has about eleven chapters.
_CHAPTERS_A_ROOT_MINUTE, _DURATION_SHARE = 1.4, 0.75
# No length of a recording argues against this.
_PLAIN_BOUNDARY = 0.6


def gains_over_threshold(logits: np.ndarray, threshold: float, headed: Sequence[int] = ()) -> np.ndarray:
    gains = logits.astype(np.float64) - math.log(threshold / (1 - threshold))
    gains[list(headed)] = _CERTAIN_GAIN
    return gains


def expected_boundaries(
    probabilities: np.ndarray, headed: Sequence[int] = (), minutes: float | None = None
) -> tuple[list[int], np.ndarray]:
    """`expected`: the strongest peaks of `pooled`, as many as the probabilities add up to, and any that are sure.

    A recording's `minutes` steady that number, which the model judges least surely in speech of a new kind.
    """
    peaks, strengths = pooled_boundaries(probabilities, _FAINTEST_PEAK, headed, _EXPECTED_REACH)
    peaks = sorted(
        set(peaks).difference(headed),
        key=lambda t: -(strengths[t] ** _POOLED_SHARE) * probabilities[t] ** (1 - _POOLED_SHARE),
    )
    total = probabilities.sum() - probabilities[list(headed)].sum()
    if minutes and minutes > 0:
        usual = max(_CHAPTERS_A_ROOT_MINUTE * math.sqrt(minutes) - 1, 0)
        count = int(total ** (1 - _DURATION_SHARE) * usual**_DURATION_SHARE + 0.5)
        count = max(count, sum(probabilities[peaks] > _PLAIN_BOUNDARY))
    else:
        count = max(int(total - _DOUBT), sum(strengths[peaks] > _SURE_PEAK)) if total >= _LEAST_TOTAL else 0
    return sorted([*headed, *peaks[:count]]), strengths


def threshold_boundaries(gains: np.ndarray) -> list[int]:
    """`learned`: each sentence that passes the threshold, and neither of whose neighbours is likelier."""
    padded = np.concatenate([[-np.inf], gains[1:], [-np.inf]])
    is_peak = (padded[1:-1] > padded[:-2]) & (padded[1:-1] >= padded[2:])
    return (np.flatnonzero(is_peak & (gains[1:] > 0)) + 1).tolist()


def pooled_boundaries(
    probabilities: np.ndarray, threshold: float, headed: Sequence[int] = (), width: float = _POOLING_REACH
) -> tuple[list[int], np.ndarray]:
    """`pooled`: the highest peaks in turn, each if the probabilities around it add up to more than the threshold.

    In a meeting, one boundary's probability spreads over many sentences, and in a leaflet over few. So one threshold
    serves both. Also returns what each sentence had: a peak its sum, and any other its own probability.
    """
    count, totals = len(probabilities), np.concatenate([[0.0], probabilities.cumsum()])
    places = np.arange(count)
    lows, highs = np.maximum(places - _NEIGHBOURHOOD, 0), np.minimum(places + _NEIGHBOURHOOD, count)
    reaches = np.maximum(np.rint(width * (highs - lows) / (1 + totals[highs] - totals[lows])), 1).astype(int)
    padded = np.concatenate([[0.0], probabilities, [0.0]])
    candidates = np.flatnonzero((probabilities > padded[:-2]) & (probabilities >= padded[2:]) | (probabilities > 0.5))
    turns = [*headed, *candidates[np.argsort(-probabilities[candidates], kind="stable")].tolist()]
    # The stretches are short, so a list is quicker than an array.
    left, strengths, boundaries = probabilities.tolist(), probabilities.copy(), []
    for turn, (t, reach) in enumerate(zip(turns, reaches[turns].tolist(), strict=True)):
        around = slice(max(t - reach, 0), t + reach + 1)
        if turn >= len(headed) and (not left[t] or left[t] < max(left[around])):
            strengths[t] = left[t] or strengths[t]
            continue
        strengths[t] = min(total := sum(left[around]), 1.0)
        if total > threshold or turn < len(headed):
            boundaries.append(t)
            # One boundary accounts for a probability of 1, so two sure ones may stand close together.
            share, left[t] = max(total - 1, 0) / max(total - left[t], _LEAST_PROBABILITY), 0
            left[around] = [share * own for own in left[around]]
    return sorted(boundaries), strengths


def joint_boundaries(
    gains: np.ndarray, probabilities: np.ndarray, may_repeat: bool, headed: Collection[int] = ()
) -> list[int]:
    """`joint`: the best boundaries and labels together, by Viterbi.

    Neighbours may share a label with `may_repeat`, and on both sides of a sentence in `headed`.
    """
    scores = _LABEL_WEIGHT * np.log(np.maximum(probabilities, _LEAST_PROBABILITY), dtype=np.float64)
    if scores.shape[1] == 1 and not may_repeat:
        return []
    totals = scores[0]
    # For each sentence and label: the label before a boundary here, or -1 if its section goes on.
    origins = np.full(scores.shape, -1, dtype=np.int32)
    for t, gain in enumerate(gains[1:].tolist(), start=1):
        origin: Any = (best := int(totals.argmax()))
        if not may_repeat and t not in headed:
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
