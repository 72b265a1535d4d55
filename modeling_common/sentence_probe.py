"""What `rubricate.fit` learns: a linear probe on each sentence and its surroundings, and a chain over the labels.

It has few weights, so that a few documents settle them. Shapes: B documents, S sentences, N ids, L labels.
"""

from typing import NamedTuple

import torch
from torch import nn

from .label_chains import messages_both_ways

# What all of a document's sentences share tells of its subject, and not of their labels.
_SHARED_WEIGHT, _NEIGHBOUR_WEIGHT = 0.3, 0.45
_PLACES = 8
_HASH_FACTOR = 1_000_003
_LEAST_LOG = -30.0


class ProbeInputs(NamedTuple):
    """
    Args:
        dense: (B, S, any).
        keys, slots: Each word piece and each pair of them as a row of the probe's, once for each sentence that has
            it, with that sentence's slot among all B S.
        opens_paragraph: (B, S).
    """

    dense: torch.Tensor
    keys: torch.Tensor
    slots: torch.Tensor
    opens_paragraph: torch.Tensor


class SentenceProbe(nn.Module):
    """`rarities` weighs the rows (`fit` makes all alike), and `is_number` marks the pieces that count as one.

    `sharpness` is a factor on the logits, which calibrates them.
    """

    rarities: torch.Tensor
    is_number: torch.Tensor
    sharpness: torch.Tensor

    def __init__(self, vector_size: int, vocab_size: int, words: int, labels: int) -> None:
        super().__init__()
        self.register_buffer("rarities", torch.empty(words))
        self.register_buffer("is_number", torch.empty(vocab_size))
        self.register_buffer("sharpness", torch.empty(()))
        self.by_label = nn.ModuleDict(
            {"dense": nn.Linear(3 * vector_size + _PLACES + 4, labels), "words": nn.Linear(words, labels, bias=False)}
        )
        # Inside a paragraph and at its start, [from, to].
        self.transitions = nn.Parameter(torch.empty(2, labels, labels))

    def reset_parameters(self) -> None:
        for tensor in (self.rarities, self.is_number, self.transitions):
            nn.init.zeros_(tensor)
        nn.init.ones_(self.sharpness)

    def inputs(
        self, vectors: torch.Tensor, ids: torch.Tensor, slots: torch.Tensor, mask: torch.Tensor, opens: torch.Tensor
    ) -> ProbeInputs:
        """From the sentences' vectors (B, S, any), and their ids (N,) in order with each one's slot."""
        mask = mask.to(vectors.dtype)[..., None]
        vectors, counts = nn.functional.normalize(vectors, dim=-1) * mask, mask.sum(1, keepdim=True)
        centred = (vectors - _SHARED_WEIGHT * vectors.sum(1, keepdim=True) / counts) * mask
        beside = _NEIGHBOUR_WEIGHT * nn.functional.pad(centred, (0, 0, 1, 1))
        numbers = torch.arange(mask.shape[1], device=mask.device)[:, None].expand_as(mask)
        distances = (numbers + 0.5) / counts * (_PLACES - 1) - torch.arange(_PLACES, device=mask.device)
        lengths = (
            torch.zeros_like(mask).flatten().scatter_add(0, slots, torch.ones_like(slots).to(mask.dtype)).view_as(mask)
        )
        places = [(-distances.square()).exp(), numbers == 0, numbers == counts - 1, lengths.log1p() / 2 - 1.5]
        extras = torch.cat([part.to(mask.dtype) for part in (*places, opens[..., None])], dim=-1)

        # 0 stands before a sentence, and 1 for any number.
        pieces, size = torch.where(self.is_number[ids] > 0, 1, ids + 2), len(self.rarities)
        before = nn.functional.pad(pieces, (1, 0))[:-1] * (slots == nn.functional.pad(slots, (1, 0), value=-1)[:-1])
        keys = torch.cat([pieces, ((before + 1) * _HASH_FACTOR + pieces) * _HASH_FACTOR // 7]) % size
        uses = (slots.repeat(2) * size + keys).unique()
        return ProbeInputs(
            torch.cat([centred, beside[:, :-2], beside[:, 2:], extras], -1), uses % size, uses // size, opens
        )

    def word_values(self, inputs: ProbeInputs) -> torch.Tensor:
        """For each of the `keys`. Those of one sentence have unit length."""
        values = self.rarities[inputs.keys]
        squares = (
            torch.zeros_like(inputs.opens_paragraph, dtype=values.dtype)
            .flatten()
            .scatter_add(0, inputs.slots, values.square())
        )
        return values / squares.sqrt().clamp(min=1e-6)[inputs.slots]

    def scores(self, inputs: ProbeInputs) -> torch.Tensor:
        """(B, S, L), before the chain."""
        scores = self.by_label["dense"](inputs.dense)
        by_word = self.by_label["words"].weight.T[inputs.keys] * self.word_values(inputs)[:, None]  # type: ignore[index]
        return scores.flatten(0, 1).index_add(0, inputs.slots, by_word).view_as(scores)

    def forward(self, inputs: ProbeInputs, mask: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """What each sentence and those before it say of its label, and those after it. Their sum is the logits."""
        scores = self.scores(inputs)
        before, after = messages_both_ways(scores, self.transitions, inputs.opens_paragraph.long(), mask)
        ahead, behind = (side.log_softmax(-1).clamp(min=_LEAST_LOG) for side in (before + scores, after))
        return self.sharpness * ahead, self.sharpness * behind
