"""Read a padded batch of documents in both directions."""

import torch
from torch import nn

# cuDNN is reported to fail from 65,536 steps on.
MOST_STEPS = 32768


def read_both_ways(
    forward_lstm: nn.LSTM, backward_lstm: nn.LSTM, inputs: torch.Tensor, sentence_mask: torch.Tensor
) -> tuple[torch.Tensor, torch.Tensor]:
    """(B, S, any) -> each direction's states, in sentence order.

    Reversing each document within its own length keeps the padding last for both LSTMs. That equals
    packing, and trains twice as fast on a CPU.
    """
    backward_states = _read(backward_lstm, reverse_documents(inputs, sentence_mask))
    return _read(forward_lstm, inputs), reverse_documents(backward_states, sentence_mask)


def _read(lstm: nn.LSTM, inputs: torch.Tensor) -> torch.Tensor:
    if not inputs.is_cuda:
        return lstm(inputs)[0]
    parts, memory = [], None
    for part in inputs.split(MOST_STEPS, dim=1):
        states, memory = lstm(part, memory)
        parts.append(states)
    return parts[0] if len(parts) == 1 else torch.cat(parts, dim=1)


def reverse_documents(sequences: torch.Tensor, sentence_mask: torch.Tensor) -> torch.Tensor:
    """Reverse each document's sentences in (B, S, any), and leave its padding where it is."""
    positions = torch.arange(sentence_mask.shape[1], device=sentence_mask.device)
    mirrored = sentence_mask.sum(1, keepdim=True) - 1 - positions
    offsets = sentence_mask.shape[1] * torch.arange(sequences.shape[0], device=positions.device)[:, None]
    # Copying whole rows is several times as fast as `gather`.
    rows = (offsets + torch.where(mirrored >= 0, mirrored, positions)).flatten()
    return sequences.flatten(0, 1).index_select(0, rows).view(sequences.shape)
