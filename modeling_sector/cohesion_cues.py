"""How each sentence hangs together with the text around it, in numbers that mean the same in any language.

Nothing here is learned. Shapes: B documents, S sentences, N ids.
"""

import numpy as np
import torch
from torch import nn

_WINDOW_SCALES = 7
# The windows that a sentence alone is compared with.
_OWN_WINDOWS = (2, 8, 32)
# A word's distance to its nearest other use is 1, 2, up to 4, ... up to 64, more, or it has none.
_DISTANCES = 9
_LINK_REACHES = (2, 6, 16, 48)
_PLAIN_SCALES = 5
NUM_CUES = 2 * (_WINDOW_SCALES + _PLAIN_SCALES + 2 * len(_OWN_WINDOWS) + len(_LINK_REACHES) + 1) + 2 * _DISTANCES + 5


@torch.no_grad()
def cohesion_cues(
    input_ids: torch.Tensor,
    lengths: torch.Tensor,
    mask: torch.Tensor,
    table: torch.Tensor,
    rarities: torch.Tensor,
    common_axes: torch.Tensor,
) -> torch.Tensor:
    """(B, N) and twice (B, S) -> (B, S, NUM_CUES).

    It needs each id's vector, its rarity from 0 to 1, and the unit directions that any two texts in one language share.
    """
    mask, width = mask.to(table.dtype), lengths.shape[1]
    counts = mask.sum(1, keepdim=True)
    ids, slots = distinct_uses(input_ids, lengths)
    # The uses of one id in one document lie together, in order.
    is_repeat = nn.functional.pad((ids[1:] == ids[:-1]) & (slots[1:] // width == slots[:-1] // width), (1, 0))[
        : len(ids)
    ]
    groups = (~is_repeat).cumsum(0) - 1
    sizes = counts.flatten()[slots // width]
    weights = rarities[ids].square() * ((sizes + 1) / groups.bincount()[groups]).log() / (sizes + 1).log()
    distances = torch.where(is_repeat, slots - slots.roll(1), 0)

    vectors = sentence_sums(ids, slots, weights, table, mask.numel())
    vectors, totals = vectors.view(*mask.shape, -1), _sum_at(slots, weights, mask.numel()).view_as(mask)
    # Less what the whole document shares, a change of subtopic shows. With it, that two texts are unrelated.
    plain = _cosines(vectors - vectors @ common_axes.T @ common_axes, _PLAIN_SCALES, ())
    vectors -= totals[..., None] * (vectors.sum(1, keepdim=True) / totals.sum(1).clamp(min=1e-6)[:, None, None])

    cosines = [*plain, *_cosines(vectors, _WINDOW_SCALES, _OWN_WINDOWS)]
    raw = torch.stack([*cosines, *_crossing_links(slots, distances, weights, totals), lengths.log1p() / 3], -1)
    mean = (raw * mask[..., None]).sum(1, keepdim=True) / counts[..., None]
    spread = (((raw - mean).square() * mask[..., None]).sum(1, keepdim=True) / counts[..., None]).sqrt()
    shares = [_distance_shares(slots, own, weights, totals) for own in (distances, distances.roll(-1))]
    before = torch.arange(width, device=mask.device).expand_as(mask).to(mask.dtype)
    after = (counts - before).clamp(min=1)
    places = [before.log1p() / 2 - 2, after.log() / 2 - 2, 2 * before / counts - 1, counts.log().expand_as(mask) - 5]
    cues = [2 * raw, (raw - mean) / (spread + 0.02), *shares, torch.stack([*places, totals.log1p()], -1)]
    return torch.cat(cues, dim=-1) * mask[..., None]


def distinct_uses(input_ids: torch.Tensor, lengths: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """Each id once for each sentence that has it, with that sentence's slot among all B S. Sorted by id."""
    is_id = torch.arange(input_ids.shape[1], device=input_ids.device) < lengths.sum(1, keepdim=True)
    uses = input_ids[is_id] * lengths.numel() + torch.repeat_interleave(lengths.flatten())
    uses = _sorted(uses).unique_consecutive()
    return uses // lengths.numel(), uses % lengths.numel()


def sentence_sums(
    ids: torch.Tensor, slots: torch.Tensor, weights: torch.Tensor, table: torch.Tensor, size: int
) -> torch.Tensor:
    order = _sorted(slots * len(slots) + torch.arange(len(slots), device=slots.device)) % max(len(slots), 1)
    offsets = torch.searchsorted(slots[order], torch.arange(size, device=slots.device))
    return nn.functional.embedding_bag(ids[order], table, offsets, mode="sum", per_sample_weights=weights[order])


def _sorted(values: torch.Tensor) -> torch.Tensor:
    """numpy sorts several times as fast as torch does on a CPU."""
    return torch.from_numpy(np.sort(values.numpy())) if values.is_cpu else values.sort().values


def _sum_at(slots: torch.Tensor, values: torch.Tensor, size: int) -> torch.Tensor:
    return values.new_zeros(size).index_add_(0, slots, values)


def _cosines(vectors: torch.Tensor, scales: int, own_windows: tuple[int, ...]) -> list[torch.Tensor]:
    """Between the n sentences before each one and the n from it on; and between it alone and either side."""
    count, own_norms = vectors.shape[1], torch.linalg.vector_norm(vectors, dim=-1).clamp(min=1e-3)
    # sums[t] is the sum of the `size` vectors before t, for each t whose window is wanted.
    sums, cosines = nn.functional.pad(vectors, (0, 0, 1, 1)), []
    for size in (2**scale for scale in range(scales)):
        if size > 1:
            halves, sums = sums, nn.functional.pad(sums, (0, 0, 0, size // 2))
            sums[:, size // 2 :] += halves
        norms = torch.linalg.vector_norm(sums, dim=-1).clamp(min=1e-3)
        before, onwards, later = (slice(shift, shift + count) for shift in (0, size, size + 1))
        cosines.append(torch.linalg.vecdot(sums[:, before], sums[:, onwards]) / (norms[:, before] * norms[:, onwards]))
        if size in own_windows:
            cosines += [
                torch.linalg.vecdot(vectors, sums[:, side]) / (own_norms * norms[:, side]) for side in (before, later)
            ]
    return cosines


def _crossing_links(
    slots: torch.Tensor, distances: torch.Tensor, weights: torch.Tensor, totals: torch.Tensor
) -> list[torch.Tensor]:
    """For each reach, the weight of the words whose successive uses lie on both sides of a sentence's start."""
    typical = totals.sum(1, keepdim=True) / (totals > 0).sum(1, keepdim=True).clamp(min=1) + 1e-6
    size, crossings = totals.numel() + 1, []
    for reach in _LINK_REACHES:
        own = weights * ((distances > 0) & (distances <= reach))
        steps = _sum_at(slots - distances + 1, own, size) - _sum_at(slots + 1, own, size)
        # A link's end may lie in the next document's first slot, which no link crosses.
        steps = steps[:-1].view_as(totals).index_fill(1, slots.new_zeros(1), 0)
        crossings.append((4 * steps.cumsum(1).clamp(min=0) / typical / reach**0.5).log1p() / 2)
    return crossings


def _distance_shares(
    slots: torch.Tensor, distances: torch.Tensor, weights: torch.Tensor, totals: torch.Tensor
) -> torch.Tensor:
    """How each sentence's weight is shared among the distances, (B, S, _DISTANCES)."""
    edges = torch.tensor([0, *(2**power for power in range(_DISTANCES - 2))], device=slots.device)
    sums = _sum_at(slots * _DISTANCES + torch.bucketize(distances, edges), weights, totals.numel() * _DISTANCES)
    return 3 * sums.view(*totals.shape, _DISTANCES) / (totals[..., None] + 0.1)
