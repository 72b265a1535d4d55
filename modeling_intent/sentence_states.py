"""From an encoder's windows to one state a sentence. Shapes: B documents, W windows, T tokens, S sentences."""

from typing import Any

import torch
from torch import nn

from modeling_common.recurrence import read_both_ways
from rubricate_core.text.groups import batch_by_length

from .configuration_intent import IntentConfig

# A long document's windows go through the encoder in passes of this many tokens, to bound memory.
_TOKENS_PER_PASS = 16384
# A CPU gains nothing from large passes, and small ones pad less.
_TOKENS_PER_CPU_PASS, _TOKENS_PER_LIGHT_CPU_PASS = 1024, 4096


class SentenceContext(nn.Module):
    """Adds to each sentence's state what an LSTM has read before it and after it."""

    def __init__(self, state_size: int, config: IntentConfig) -> None:
        super().__init__()
        self.dropout = nn.Dropout(config.classifier_dropout)
        self.forward_lstm = nn.LSTM(state_size, config.context_size, batch_first=True)
        self.backward_lstm = nn.LSTM(state_size, config.context_size, batch_first=True)

    def forward(self, states: torch.Tensor, sentence_mask: torch.Tensor) -> torch.Tensor:
        """(B, S, size) -> (B, S, size + 2 context_size)."""
        both_ways = read_both_ways(self.forward_lstm, self.backward_lstm, self.dropout(states), sentence_mask)
        return torch.cat([states, *both_ways], dim=-1)


def read_sentences(
    encoder: Any,
    config: IntentConfig,
    input_ids: torch.Tensor,
    attention_mask: torch.Tensor,
    sentence_ids: torch.Tensor,
    num_sentences: int,
) -> torch.Tensor:
    """Thrice (B, W, T) -> the encoder's states, pooled where each sentence is read, (B, S, config.sentence_size)."""
    documents, windows = attention_mask[..., 0].nonzero(as_tuple=True)
    lengths = attention_mask[documents, windows].sum(-1).tolist()
    cpu_budget = _TOKENS_PER_LIGHT_CPU_PASS if config.encoder_config is None else _TOKENS_PER_CPU_PASS
    parts = []
    # A document's last window is often short, so windows are batched by their own length.
    for batch in batch_by_length(lengths, cpu_budget if input_ids.device.type == "cpu" else _TOKENS_PER_PASS):
        rows = documents[batch], windows[batch], slice(lengths[batch[-1]])
        hidden = encoder(input_ids=input_ids[rows], attention_mask=attention_mask[rows])[0].flatten(0, 1).float()
        (tokens,) = (sentence_ids[rows].flatten() >= 0).nonzero(as_tuple=True)
        slots = (rows[0][:, None] * num_sentences + sentence_ids[rows]).flatten()[tokens]
        slots, sizes = slots.unique_consecutive(return_counts=True)
        modes = ("sum", "max") if config.sentence_pooling == "mean_max" else ("sum",)
        pooled = [nn.functional.embedding_bag(tokens, hidden, sizes.cumsum(0) - sizes, mode=mode) for mode in modes]
        parts.append((slots, sizes, *pooled))

    # A sentence that is longer than a window has several parts.
    slots, sizes, sums, *maxima = map(torch.cat, zip(*parts, strict=True))
    zeros = sums.new_zeros(len(input_ids) * num_sentences, sums.shape[-1])
    counts = sizes.new_zeros(len(zeros)).index_add(0, slots, sizes).clamp(min=1)
    states = [zeros.index_add(0, slots, sums) / counts[:, None]]
    states += [
        zeros.scatter_reduce(0, slots[:, None].expand_as(own), own, "amax", include_self=False) for own in maxima
    ]
    return torch.cat(states, dim=-1).unflatten(0, (len(input_ids), num_sentences))
