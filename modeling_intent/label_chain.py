"""A linear-chain CRF over the labels. Shapes: B documents, S sentences, I labels."""

import torch
from torch import nn

from modeling_common.recurrence import reverse_documents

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
        transitions = _TRANSITION_SCALE * self.transitions
        from_before = _messages(scores, transitions)[0]
        from_after = _messages(reverse_documents(scores, sentence_mask), transitions.T)[0]
        return (from_before + scores + reverse_documents(from_after, sentence_mask)).log_softmax(-1)

    def log_partition(self, scores: torch.Tensor, sentence_mask: torch.Tensor) -> torch.Tensor:
        """The log of the summed weight of all label sequences, (B,)."""
        return (_messages(scores, _TRANSITION_SCALE * self.transitions)[1] * sentence_mask).sum(1)


def _messages(scores: torch.Tensor, transitions: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """What the earlier sentences say of each one's label (B, S, I), and each step's log normaliser (B, S).

    Normalising at each step keeps a long document's messages as precise as a short one's.
    """
    message = torch.zeros_like(scores[:, 0])
    messages, normalisers = [], []
    for own in scores.unbind(1):
        messages.append(message)
        normalisers.append((message + own).logsumexp(-1, keepdim=True))
        message = ((message + own - normalisers[-1])[..., None] + transitions).logsumexp(1)
    return torch.stack(messages, 1), torch.cat(normalisers, 1)
