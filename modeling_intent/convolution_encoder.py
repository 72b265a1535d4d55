"""A very light encoder in place of a transformer: word piece vectors, and convolutions over them."""

import torch
from torch import nn

from .configuration_intent import IntentConfig

# A role shows most in a sentence's first words, so those know their place.
_PLACES = 16
_HIDDEN_PIECES_SHARE = 0.1
_DROPOUT = 0.15


class ConvolutionEncoder(nn.Module):
    supports_gradient_checkpointing = False

    def __init__(self, config: IntentConfig) -> None:
        super().__init__()
        self.separator_id, self.widths = config.separator_id, list(config.convolution_widths or ())
        self.pieces = nn.Embedding(config.vocab_size, config.piece_size)
        self.scale = config.piece_scale or 1.0
        self.places = nn.Embedding(_PLACES, config.piece_size)
        sizes = [config.piece_size, *[config.convolution_size] * len(self.widths)]
        # As linear layers over neighbours side by side, they need no transposed copy of the states.
        self.layers = nn.ModuleList(
            nn.Linear(width * size, config.convolution_size) for width, size in zip(self.widths, sizes, strict=False)
        )
        self.dropout = nn.Dropout(_DROPOUT)

    def get_input_embeddings(self) -> nn.Embedding:
        return self.pieces

    def forward(self, input_ids: torch.Tensor, attention_mask: torch.Tensor) -> tuple[torch.Tensor]:
        """Twice (windows, T) -> ((windows, T, convolution_size),)."""
        positions = torch.arange(input_ids.shape[1], device=input_ids.device)
        is_separator = (input_ids == self.separator_id).long()
        numbers = is_separator.cumsum(1)
        starts = input_ids.new_zeros(input_ids.shape[0], input_ids.shape[1] + 1)
        places = positions - starts.scatter_add(1, numbers, positions * is_separator).gather(1, numbers)
        states = self.scale * self.pieces(input_ids)
        if self.training:
            states = self.dropout(states) * (torch.rand_like(states[..., :1]) > _HIDDEN_PIECES_SHARE)
        states = states + self.places(places.clamp(max=_PLACES - 1))
        for depth, (width, layer) in enumerate(zip(self.widths, self.layers, strict=True)):
            read = layer(_with_neighbours(states * attention_mask[..., None], width)).relu_()
            states = states + read if depth else read
        return (states,)


def _with_neighbours(states: torch.Tensor, width: int) -> torch.Tensor:
    padded = nn.functional.pad(states, (0, 0, (width - 1) // 2, width // 2))
    return torch.cat([padded[:, shift : shift + states.shape[1]] for shift in range(width)], dim=-1)
