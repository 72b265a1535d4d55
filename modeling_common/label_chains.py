"""Forward and backward through a chain of labels. Shapes: B documents, S sentences, L labels, K kinds of step."""

from typing import Any

import torch

from .recurrence import reverse_documents


def messages_both_ways(
    scores: torch.Tensor, transitions: torch.Tensor, kinds: torch.Tensor, mask: torch.Tensor
) -> tuple[torch.Tensor, torch.Tensor]:
    """What the sentences before each one say of its label, and those after it. Each is (B, S, L).

    Args:
        transitions: (K, L, L), [kind, from, to].
        kinds: (B, S), the kind of the step into each sentence.
    """
    leaving = reverse_documents(torch.cat([kinds[:, 1:], kinds[:, :1]], 1)[..., None], mask)[..., 0]
    from_after = messages_ahead(reverse_documents(scores, mask), transitions.transpose(1, 2), leaving)
    return messages_ahead(scores, transitions, kinds), reverse_documents(from_after, mask)


def messages_ahead(scores: torch.Tensor, transitions: torch.Tensor, kinds: torch.Tensor) -> torch.Tensor:
    """Normalising at each step keeps a long document's messages as precise as a short one's."""
    return (_ExportedLoop.apply if torch.jit.is_tracing() else _loop)(scores, transitions, kinds)


def _loop(scores: torch.Tensor, transitions: torch.Tensor, kinds: torch.Tensor) -> torch.Tensor:
    messages = [torch.zeros_like(scores[:, 0])]
    for sentence, kind in zip(scores.unbind(1), kinds.unbind(1)[1:], strict=False):
        messages.append(((messages[-1] + sentence).log_softmax(-1)[..., None] + transitions[kind]).logsumexp(1))
    return torch.stack(messages, 1)


class _ExportedLoop(torch.autograd.Function):
    """A traced loop would fit one length alone. The exporter turns this operator into a Scan."""

    @staticmethod
    def forward(_context: Any, *inputs: torch.Tensor) -> torch.Tensor:
        return _loop(*inputs)

    @staticmethod
    def symbolic(graph: Any, scores: Any, transitions: Any, kinds: Any) -> Any:
        return graph.op("rubricate::ChainMessages", scores, transitions, kinds).setType(scores.type())
