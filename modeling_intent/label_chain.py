"""A linear-chain CRF over the labels. Shapes: B documents, S sentences, I labels."""

import torch
from torch import nn

from modeling_common.label_chains import messages_ahead, messages_both_ways

# Adam moves each weight by about its rate a step, which is too little for scores that start at zero.
_TRANSITION_SCALE = 5.0


class LabelChain(nn.Module):
    def __init__(self, num_labels: int) -> None:
        super().__init__()
        self.transitions = nn.Parameter(torch.empty(num_labels, num_labels))  # [from, to]

    def reset_parameters(self) -> None:
        nn.init.zeros_(self.transitions)

    def forward(self, scores: torch.Tensor, sentence_mask: torch.Tensor) -> torch.Tensor:
        """Each sentence's marginal log-probabilities, (B, S, I)."""
        before, after = messages_both_ways(scores, *self._steps(sentence_mask), sentence_mask)
        return (before + scores + after).log_softmax(-1)

    def log_partition(self, scores: torch.Tensor, sentence_mask: torch.Tensor) -> torch.Tensor:
        """The log of the summed weight of all label sequences, (B,)."""
        return ((messages_ahead(scores, *self._steps(sentence_mask)) + scores).logsumexp(-1) * sentence_mask).sum(1)

    def _steps(self, sentence_mask: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """All are of one kind."""
        return _TRANSITION_SCALE * self.transitions[None], torch.zeros_like(sentence_mask, dtype=torch.long)
