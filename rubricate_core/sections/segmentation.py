"""Boundaries from topics alone, as in the paper. A boundary at t means that sentence t opens a section.

Shapes: S sentences, E topic embedding, L labels.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

_AXES = 16
_SIGMA = 2.5
_LAGGED_SIGMA = 1.5
_LAGGED_DROPPED_AXES = 2
# Movement this small is rounding, which differs from batch to batch.
_LEAST_SQUARED_NORM = 1e-6
_DEVIATION_DECIMALS = 7


def section_means(probabilities: np.ndarray, boundaries: Sequence[int]) -> np.ndarray:
    """(S, L) -> (sections, L)."""
    edges = [0, *boundaries, len(probabilities)]
    return np.stack([probabilities[start:end].mean(0, dtype=np.float64) for start, end in pairwise(edges)])


def merge_same_label(boundaries: Sequence[int], probabilities: np.ndarray, but_for: Sequence[int] = ()) -> list[int]:
    """Drop each boundary that has the same best label on both sides, unless that is one of `but_for`."""
    labels = section_means(probabilities, boundaries).argmax(1)
    return [
        boundary
        for boundary, (left, right) in zip(boundaries, pairwise(labels), strict=True)
        if left != right or left in but_for
    ]


def paragraph_boundaries(opens_paragraph: Sequence[bool], probabilities: np.ndarray) -> list[int]:
    """`nl`."""
    return merge_same_label([t for t, opens in enumerate(opens_paragraph) if opens and t], probabilities)


def label_change_boundaries(probabilities: np.ndarray) -> list[int]:
    """`max`: a section ends where its best label is not among the next sentence's top two."""
    boundaries = []
    section = np.zeros(probabilities.shape[1])
    for t, sentence in enumerate(probabilities):
        if t and (sentence > sentence[section.argmax()]).sum() >= 2:
            boundaries.append(t)
            section[:] = 0
        section += sentence
    return boundaries


def best_label_changes(probabilities: np.ndarray) -> list[int]:
    """`labels`."""
    return (np.flatnonzero(np.diff(probabilities.argmax(1))) + 1).tolist()


def label_movement(probabilities: np.ndarray) -> np.ndarray:
    """The share of each sentence's probability that lies on other labels than the one before has it on."""
    return np.append(0, np.abs(np.diff(probabilities, axis=0), dtype=np.float64).sum(1) / 2)


def embedding_deviation(forward: np.ndarray, backward: np.ndarray) -> np.ndarray:
    """`emd`: d_t = cd(Z_t-1, Z_t), from two (S, E) arrays."""
    return _movement(_smooth(_project((forward + backward) / 2, centre=True), _SIGMA))


def bidirectional_deviation(forward: np.ndarray, backward: np.ndarray, form: str) -> np.ndarray:
    """`bemd`: the geometric mean of the two directions' movement."""
    if form == "symmetric":
        ahead, behind = (_movement(_smooth(_project(side, centre=True), _SIGMA)) for side in (forward, backward))
        return np.sqrt(ahead * _shift(behind, 1))
    ahead, behind = (
        _movement(_smooth(_project(side, centre=False)[:, _LAGGED_DROPPED_AXES:], _LAGGED_SIGMA))
        for side in (forward, backward)
    )
    # Each direction reacts one sentence late: cd(F_t, F_t+1) goes with cd(B_t-2, B_t-1).
    return np.sqrt(_shift(ahead, 1) * _shift(behind, -1))


def peaks(deviation: np.ndarray) -> list[int]:
    """The strict local maxima. The first and last sentence have one neighbour, and so are none."""
    d = deviation.round(_DEVIATION_DECIMALS)
    return (np.flatnonzero((d[1:-1] > d[:-2]) & (d[1:-1] > d[2:])) + 1).tolist()


def _project(embeddings: np.ndarray, centre: bool) -> np.ndarray:
    """Onto this document's principal axes."""
    points = embeddings.astype(np.float64)
    if centre:
        points -= points.mean(0)
    left, singular_values, _ = np.linalg.svd(points, full_matrices=False)
    return left[:, :_AXES] * singular_values[:_AXES]


def _smooth(points: np.ndarray, sigma: float) -> np.ndarray:
    radius = int(4 * sigma + 0.5)
    kernel = np.exp(-0.5 * (np.arange(-radius, radius + 1) / sigma) ** 2)
    padded = np.pad(points, ((radius, radius), (0, 0)), mode="symmetric")
    return np.lib.stride_tricks.sliding_window_view(padded, len(kernel), axis=0) @ (kernel / kernel.sum())


def _movement(points: np.ndarray) -> np.ndarray:
    """The cosine distance from each point to the one before it; 0 for the first, and near the origin."""
    squared_norms = np.square(points).sum(1)
    is_measurable = np.minimum(squared_norms[:-1], squared_norms[1:]) > _LEAST_SQUARED_NORM
    norms = np.sqrt(np.where(is_measurable, squared_norms[:-1] * squared_norms[1:], 1))
    distances = (1 - (points[:-1] * points[1:]).sum(1) / norms).clip(min=0) * is_measurable
    return np.concatenate([[0.0], distances])


def _shift(values: np.ndarray, by: int) -> np.ndarray:
    """result[t] = values[t + by], and 0 beyond the ends; `by` is 1 or -1."""
    return np.pad(values, 1)[1 + by : 1 + by + len(values)]
