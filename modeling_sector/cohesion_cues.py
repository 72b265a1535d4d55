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
_DISTANCE_BINS = [0, *(1 + distance.bit_length() for distance in range(2 ** (_DISTANCES - 3) + 1))]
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
    rows = slots // width
    is_repeat = (ids == _previous(ids)) & (rows == _previous(rows))
    groups, sizes = (~is_repeat).long().cumsum(0) - 1, counts.flatten()[rows]
    uses = _sum_at(groups, torch.ones_like(sizes), groups.shape[0])[groups]
    weights = rarities[ids].square() * ((sizes + 1) / uses).log() / (sizes + 1).log()
    distances = torch.where(is_repeat, slots - _previous(slots), 0)

    vectors = sentence_sums(ids, slots, weights, table, mask.numel())
    vectors, totals = vectors.view(*mask.shape, -1), _sum_at(slots, weights, mask.numel()).view_as(mask)
    # Less what the whole document shares, a change of subtopic shows. With it, that two texts are unrelated.
    plain = _cosines(vectors - vectors @ common_axes.T @ common_axes, _PLAIN_SCALES, ())
    vectors = vectors - totals[..., None] * (
        vectors.sum(1, keepdim=True) / totals.sum(1).clamp(min=1e-6)[:, None, None]
    )

    cosines = [*plain, *_cosines(vectors, _WINDOW_SCALES, _OWN_WINDOWS)]
    raw = torch.stack(
        [*cosines, *_crossing_links(slots, distances, weights, totals), lengths.to(mask.dtype).log1p() / 3], -1
    )
    mean = (raw * mask[..., None]).sum(1, keepdim=True) / counts[..., None]
    spread = (((raw - mean).square() * mask[..., None]).sum(1, keepdim=True) / counts[..., None]).sqrt()
    shares = [
        _distance_shares(slots, own, weights, totals) for own in (distances, nn.functional.pad(distances, (0, 1))[1:])
    ]
    before = torch.arange(width, device=mask.device).expand_as(mask).to(mask.dtype)
    after = (counts - before).clamp(min=1)
    places = [before.log1p() / 2 - 2, after.log() / 2 - 2, 2 * before / counts - 1, counts.log().expand_as(mask) - 5]
    cues = [2 * raw, (raw - mean) / (spread + 0.02), *shares, torch.stack([*places, totals.log1p()], -1)]
    return torch.cat(cues, dim=-1) * mask[..., None]


def ids_in_a_row(input_ids: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
    """Those of all documents, without the padding."""
    return input_ids[torch.arange(input_ids.shape[1], device=input_ids.device) < lengths.sum(1, keepdim=True)]


def ids_with_slots(input_ids: torch.Tensor, lengths: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """The ids in a row, each with its sentence's slot among all B S."""
    ids, ends = ids_in_a_row(input_ids, lengths), lengths.flatten().cumsum(0)
    return ids, _sum_at(ends, torch.ones_like(ends), ids.shape[0] + 1).cumsum(0)[:-1]


def distinct_uses(input_ids: torch.Tensor, lengths: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """Each id once for each sentence that has it, with that sentence's slot among all B S. Sorted by id."""
    ids, slots = ids_with_slots(input_ids, lengths)
    uses = _sorted(ids * lengths.numel() + slots)
    uses = uses[uses != _previous(uses)]
    return uses // lengths.numel(), uses % lengths.numel()


def sentence_sums(
    ids: torch.Tensor, slots: torch.Tensor, weights: torch.Tensor, table: torch.Tensor, size: int
) -> torch.Tensor:
    if torch.jit.is_tracing():  # ONNX Runtime adds rows in any order, where torch needs each sentence's together
        return table.new_zeros(size, table.shape[1]).index_add(0, slots, table[ids] * weights[:, None])
    order = _sorted(slots * len(slots) + torch.arange(len(slots), device=slots.device)) % max(len(slots), 1)
    offsets = torch.searchsorted(slots[order], torch.arange(size, device=slots.device))
    return nn.functional.embedding_bag(ids[order], table, offsets, mode="sum", per_sample_weights=weights[order])


def _sorted(values: torch.Tensor) -> torch.Tensor:
    """numpy sorts several times as fast as torch does on a CPU."""
    if values.is_cpu and not torch.jit.is_tracing():
        return torch.from_numpy(np.sort(values.numpy()))
    return values.sort().values


def _previous(values: torch.Tensor) -> torch.Tensor:
    return nn.functional.pad(values, (1, 0), value=-1)[:-1]


def _sum_at(slots: torch.Tensor, values: torch.Tensor, size: int) -> torch.Tensor:
    return values.new_zeros(size).scatter_add(0, slots, values)


def _cosines(vectors: torch.Tensor, scales: int, own_windows: tuple[int, ...]) -> list[torch.Tensor]:
    """Between the n sentences before each one and the n from it on; and between it alone and either side."""
    count, own_norms = vectors.shape[1], torch.linalg.vector_norm(vectors, dim=-1).clamp(min=1e-3)
    # sums[t] is the sum of the `size` vectors before t, for each t whose window is wanted.
    sums, cosines = nn.functional.pad(vectors, (0, 0, 1, 1)), []
    for size in (2**scale for scale in range(scales)):
        if size > 1:
            half = sums.new_zeros(sums.shape[0], size // 2, sums.shape[2])
            sums = torch.cat([sums, half], 1) + torch.cat([half, sums], 1)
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
        steps = nn.functional.pad(steps[:-1].view_as(totals)[:, 1:], (1, 0))
        crossings.append((4 * steps.cumsum(1).clamp(min=0) / typical / reach**0.5).log1p() / 2)
    return crossings


def _distance_shares(
    slots: torch.Tensor, distances: torch.Tensor, weights: torch.Tensor, totals: torch.Tensor
) -> torch.Tensor:
    """How each sentence's weight is shared among the distances, (B, S, _DISTANCES)."""
    bins = torch.tensor(_DISTANCE_BINS, device=slots.device)
    sums = _sum_at(slots * _DISTANCES + bins[distances.clamp(max=len(bins) - 1)], weights, totals.numel() * _DISTANCES)
    return 3 * sums.view(*totals.shape, _DISTANCES) / (totals[..., None] + 0.1)
