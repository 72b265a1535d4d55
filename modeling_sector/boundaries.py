"""The learned boundary output, and the cues that help it. Shapes: B documents, S sentences."""

import torch
from torch import nn

from .configuration_sector import SectorConfig

_COHESION_SCALES = 4
_OPENING_IDS = 2
_OPENING_SIZE = 32
_HIDDEN_SIZE = 128
CUE_SIZE = _COHESION_SCALES + 1 + _OPENING_SIZE


class BoundaryCues(nn.Module):
    """What a sentence vector hides: its likeness to its neighbours, its length, and its first words.

    "He" and "However" rarely open a section, yet weigh almost nothing in an average.
    """

    def __init__(self, word_size: int) -> None:
        super().__init__()
        self.opening = nn.Linear(_OPENING_IDS * word_size, _OPENING_SIZE)

    def forward(
        self, directions: torch.Tensor, input_ids: torch.Tensor, lengths: torch.Tensor, table: torch.Tensor
    ) -> torch.Tensor:
        """Unit sentence vectors (B, S, width), zero at padding -> (B, S, CUE_SIZE)."""
        offsets = torch.arange(_OPENING_IDS, device=lengths.device)
        # One more column, so that even a document without ids has one to look up.
        positions = ((lengths.cumsum(1) - lengths)[..., None] + offsets).clamp(max=input_ids.shape[1])
        ids = nn.functional.pad(input_ids, (0, 1)).gather(1, positions.flatten(1)).view_as(positions)
        # Few words open sentences, so each is projected once, for each of its places.
        distinct, rows = ids.unique(return_inverse=True)
        words = nn.functional.normalize(table.detach()[distinct].float(), dim=-1)
        projected = torch.einsum("wd,opd->wpo", words, self.opening.weight.view(_OPENING_SIZE, _OPENING_IDS, -1))
        terms = nn.functional.embedding(rows.view_as(ids) * _OPENING_IDS + offsets, projected.flatten(0, 1))
        opening = ((terms * (offsets < lengths[..., None])[..., None]).sum(2) + self.opening.bias).tanh()
        return torch.cat([*cohesion(directions), lengths[..., None].to(opening.dtype).log1p() - 3, opening], dim=-1)


def cohesion(directions: torch.Tensor) -> list[torch.Tensor]:
    """For n = 1, 2, 4, 8: the cosine between the n sentences before each one and the n from it on, (B, S, 1)."""
    count, widest = directions.shape[1], 2 ** (_COHESION_SCALES - 1)
    # sums[t] is the sum of `size` vectors from the padded position t on.
    sums, cosines = nn.functional.pad(directions, (0, 0, widest, widest)), []
    for size in (2**scale for scale in range(_COHESION_SCALES)):
        if size > 1:
            sums = sums[:, : -size // 2] + sums[:, size // 2 :]
        norms = torch.linalg.vector_norm(sums, dim=-1).clamp(min=1e-3)
        before, after = slice(widest - size, widest - size + count), slice(widest, widest + count)
        products = torch.linalg.vecdot(sums[:, before], sums[:, after])
        cosines.append((products / (norms[:, before] * norms[:, after]))[..., None])
    return cosines


class BoundaryOutput(nn.Module):
    def __init__(self, config: SectorConfig, extra_size: int) -> None:
        super().__init__()
        self.hidden = nn.Linear(4 * config.lstm_size + extra_size, _HIDDEN_SIZE)
        self.output = nn.Linear(_HIDDEN_SIZE, 3 if config.cohesion_size else 1)

    def forward(self, states: torch.Tensor, extras: torch.Tensor, readings: torch.Tensor | None) -> torch.Tensor:
        """Both LSTMs' states (2, B, S, cells) at t - 1 and t, with t's extras and R readings -> (R, B, S, 1 or 3)."""
        before = nn.functional.pad(states, (0, 0, 1, 0))[:, :, :-1]
        shared, weight = torch.cat([*before, *states, extras], dim=-1), self.hidden.weight
        hidden = nn.functional.linear(shared, weight[:, : shared.shape[-1]], self.hidden.bias)[None]
        if readings is not None:
            hidden = hidden + readings @ weight[:, shared.shape[-1] :].T
        return self.output(hidden.relu())
