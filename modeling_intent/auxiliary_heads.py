"""An output layer for each other corpus that shares in training. Shapes: B documents, S sentences, H heads."""

import torch
from torch import nn

from modeling_common.batching import IGNORED_LABEL


class AuxiliaryHeads(nn.Module):
    def __init__(self, hidden_size: int, head_sizes: list[int]) -> None:
        super().__init__()
        self.heads = nn.ModuleList(nn.Linear(hidden_size, size) for size in head_sizes)

    def forward(self, hidden: torch.Tensor, label_ids: torch.Tensor) -> torch.Tensor:
        """Each document's -log p(labels), (B,), from the label MLP's hidden layer and (B, S, H) labels."""
        # Every head runs on every document, as distributed training wants a gradient for each weight.
        losses = [
            nn.functional.cross_entropy(head(hidden).mT, own, ignore_index=IGNORED_LABEL, reduction="none")
            for head, own in zip(self.heads, label_ids.unbind(-1), strict=True)
        ]
        return torch.stack(losses).sum((0, 2))
