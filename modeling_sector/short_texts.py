"""Evidence for a boundary in a short text, which repeats too few words for the LSTMs to go by.

Shapes: B documents, S sentences.
"""

import torch
from torch import nn

_WINDOW, _LEAST_SIDE = 8, 3
# The evidence counts in full up to half of this, and then fades.
LONGEST_SHORT_TEXT = 96
_USUAL_CONTRAST, _LEAST_LIKENESS, _NEAR_PEAK = 0.1, 0.03, 0.05


def contrast(directions: torch.Tensor, counts: torch.Tensor) -> torch.Tensor:
    """Unit sentence vectors (B, S, width), zero at padding, and each document's sentences (B, 1) -> (B, S).

    It is the share of the likeness between sentences on one side of a place that is lost across it, at its peaks.
    """
    places = torch.arange(directions.shape[1], device=directions.device)
    sums = nn.functional.pad(directions.cumsum(1), (0, 0, 1, 0))
    before = sums[:, :-1] - sums.index_select(1, (places - _WINDOW).clamp(min=0))
    after = sums.index_select(1, (places + _WINDOW).clamp(max=directions.shape[1])) - sums[:, :-1]
    left, right = places.clamp(max=_WINDOW), (counts - places).clamp(0, _WINDOW)
    pairs = left * (left - 1) + right * (right - 1)
    within = (before.square().sum(-1) + after.square().sum(-1) - left - right) / pairs.clamp(min=1)
    across = torch.linalg.vecdot(before, after) / (left * right).clamp(min=1)
    lost = (
        (within - across) / (within.clamp(min=0) + _LEAST_LIKENESS) * (left * right).to(within.dtype).sqrt() / _WINDOW
    )
    lost = lost * (torch.minimum(left, right) >= _LEAST_SIDE) * (2 - 2 * counts / LONGEST_SHORT_TEXT).clamp(0, 1)
    is_peak = lost >= nn.functional.max_pool1d(lost[:, None], 5, stride=1, padding=2)[:, 0] - _NEAR_PEAK
    return (lost - _USUAL_CONTRAST).clamp(min=0) * is_peak
