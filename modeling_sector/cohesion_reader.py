"""Two LSTMs of the boundary output's own, which read how a text hangs together. Shapes: B documents, S sentences."""

from typing import Any

import torch
from torch import nn

from modeling_common.recurrence import read_both_ways
from rubricate_core.sections.section_features import NUM_FLAGS

from .cohesion_cues import NUM_CUES, distinct_uses, ids_in_a_row, sentence_sums
from .configuration_sector import SectorConfig

_FIRST_IDS, _LAST_IDS = 3, 2
# A turn of speech opens with its speaker's name, and only then with "okay, next".
_OPENING_IDS = 12
_WORDING_SIZE = 48
_CUE_SCALE = 2.0
# So that the model can do without them, in a genre or a language whose wording it does not know.
_HIDDEN_WORDING_SHARE = 0.15
_DROPOUT = 0.15
_COMMON_AXES, _PASSAGE_IDS = 4, 64


class CohesionReader(nn.Module):
    rarities: torch.Tensor
    common_axes: torch.Tensor

    def __init__(self, config: SectorConfig) -> None:
        super().__init__()
        width, size = config.sentence_size, config.cohesion_size
        self.register_buffer("rarities", torch.empty(config.vocab_size))
        self.register_buffer("common_axes", torch.empty(min(_COMMON_AXES, width), width))
        self.subject = nn.Linear(width, _WORDING_SIZE)
        self.edges = nn.Linear((_FIRST_IDS + _LAST_IDS + 1) * width, _WORDING_SIZE)
        self.cue_words = nn.Linear(width, config.cue_words_size) if config.cue_words_size else None
        self.mix = nn.Linear(NUM_CUES + NUM_FLAGS + 2 * _WORDING_SIZE + config.cue_words_size, 2 * size)
        self.dropout = nn.Dropout(_DROPOUT)
        self.forward_lstm = nn.LSTM(2 * size, size, batch_first=True)
        self.backward_lstm = nn.LSTM(2 * size, size, batch_first=True)
        self.output_size = 4 * size

    def reset_parameters(self) -> None:
        nn.init.ones_(self.rarities)
        nn.init.zeros_(self.common_axes)

    @torch.no_grad()
    def fit(self, ids: torch.Tensor, table: torch.Tensor) -> None:
        """Take each id's rarity, from 0 to 1, and the directions that most passages share, from the training text."""
        surprise = (len(ids) + 2) / (ids.bincount(minlength=len(self.rarities)) + 1)
        self.rarities.copy_(surprise.log() / surprise.log().max())
        starts, weights = torch.arange(0, len(ids), _PASSAGE_IDS), self.rarities[ids].square()
        passages = nn.functional.normalize(
            nn.functional.embedding_bag(ids, table, starts, mode="sum", per_sample_weights=weights)
        )
        self.common_axes.copy_(torch.linalg.eigh(passages.T @ passages).eigenvectors.T[-len(self.common_axes) :])

    @torch.no_grad()
    def directions(self, input_ids: torch.Tensor, lengths: torch.Tensor, table: torch.Tensor) -> torch.Tensor:
        """Each sentence's unit vector, without what all text shares, (B, S, width)."""
        ids, slots = distinct_uses(input_ids, lengths)
        sums = sentence_sums(ids, slots, self.rarities[ids].square(), table, lengths.numel())
        own = sums - sums @ self.common_axes.T @ self.common_axes
        return nn.functional.normalize(own, dim=-1).view(*lengths.shape, -1)

    def wording(
        self, vectors: torch.Tensor, input_ids: torch.Tensor, lengths: torch.Tensor, table: torch.Tensor
    ) -> torch.Tensor:
        """From the sentence vectors (B, S, width) and their ids -> (B, S, any)."""
        parts = [self.subject(vectors), self.edges(edge_vectors(input_ids, lengths, table))]
        if self.cue_words is not None:
            distinct, rows = _distinct(ids_in_a_row(input_ids, lengths))
            found, sizes = self.cue_words(_CUE_SCALE * table[distinct]).relu(), lengths.flatten()
            strongest = nn.functional.embedding_bag(rows, found, sizes.cumsum(0) - sizes, mode="max")
            parts.append(strongest.view(*lengths.shape, -1) / _CUE_SCALE)
        if self.training:
            parts = [part * (torch.rand_like(part[:, :1, :1]) > _HIDDEN_WORDING_SHARE) for part in parts]
        return torch.cat(parts, dim=-1)

    def forward(
        self, cues: torch.Tensor, flags: torch.Tensor, wording: torch.Tensor, mask: torch.Tensor, also_wordless: bool
    ) -> torch.Tensor:
        """Thrice (B, S, any) -> (1 or 2, B, S, output_size). The second reading is as if the wording were 0."""
        plain, worded = self.mix.weight.split([NUM_CUES + NUM_FLAGS, wording.shape[-1]], dim=1)
        wordless = nn.functional.linear(torch.cat([cues, flags], dim=-1), plain, self.mix.bias)
        readings = [wordless + wording @ worded.T, *([wordless] if also_wordless else [])]
        mixed = self.dropout(torch.cat(readings).relu_())
        states = read_both_ways(self.forward_lstm, self.backward_lstm, mixed, mask.repeat(len(readings), 1))
        return torch.cat([mixed, *states], dim=-1).view(len(readings), *mask.shape, -1)


def _distinct(ids: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """As `unique` with its inverse, which is slow in ONNX Runtime."""
    size: Any = nn.functional.pad(ids, (0, 1)).max() + 1
    is_used = ids.new_zeros(size).scatter(0, ids, torch.ones_like(ids))
    return is_used.nonzero()[:, 0], (is_used.cumsum(0) - 1)[ids]


@torch.no_grad()
def edge_vectors(input_ids: torch.Tensor, lengths: torch.Tensor, table: torch.Tensor) -> torch.Tensor:
    """The vectors of each sentence's first and last ids, and the sum of its opening ones, side by side."""
    device, sizes = lengths.device, lengths[..., None]
    opening, closing = torch.arange(_OPENING_IDS, device=device), torch.arange(-_LAST_IDS, 0, device=device)
    places = torch.cat(
        [opening[:_FIRST_IDS].expand(*lengths.shape, -1), sizes + closing, opening.expand(*lengths.shape, -1)], -1
    )
    scales = table.new_tensor([1.0] * (_FIRST_IDS + _LAST_IDS) + [_OPENING_IDS**-0.5] * _OPENING_IDS)
    weights = ((places >= 0) & (places < sizes)) * scales
    # One more column, so that even a document without ids has one to look up.
    positions = ((lengths.cumsum(1) - lengths)[..., None] + places).clamp(min=0).clamp(max=input_ids.shape[1])
    ids = nn.functional.pad(input_ids, (0, 1)).gather(1, positions.flatten(1)).view_as(positions)
    single = _FIRST_IDS + _LAST_IDS
    edges = nn.functional.embedding(ids[..., :single], table) * weights[..., :single, None]
    summed = weights[..., None, single:] @ nn.functional.embedding(ids[..., single:], table)
    return torch.cat([edges, summed], dim=2).flatten(2)
