"""Fit the small networks that `rubricate_core.matching.fitted_layers` runs."""

from collections.abc import Callable

import numpy as np
import torch
from torch import nn

_SEED, _RATE = 42, 0.02


class Layers(nn.Module):
    """`usual` is a sample of inputs, which gives their range and scale."""

    def __init__(self, usual: torch.Tensor, hidden: int, outputs: int) -> None:
        super().__init__()
        generator, size = torch.Generator().manual_seed(_SEED), usual.shape[1]
        self.range = {
            "least": usual.amin(0),
            "most": usual.amax(0),
            "mean": usual.mean(0),
            "scale": usual.std(0) + 1e-3,
        }
        self.linear, self.bias = nn.Parameter(torch.zeros(size, outputs)), nn.Parameter(torch.zeros(outputs))
        self.inner = nn.Parameter(torch.randn(size, hidden, generator=generator) / size**0.5)
        self.inner_bias, self.outer = nn.Parameter(torch.zeros(hidden)), nn.Parameter(torch.zeros(hidden, outputs))

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        inputs = (inputs - self.range["mean"]) / self.range["scale"]
        return inputs @ self.linear + torch.tanh(inputs @ self.inner + self.inner_bias) @ self.outer + self.bias

    def stored(self, name: str) -> dict[str, np.ndarray]:
        parts = {**self.range, **dict(self.named_parameters())}
        return {f"{name}.{part}": values.detach().numpy() for part, values in parts.items()}


def minimise(
    module: nn.Module,
    loss_of: Callable[[torch.Tensor], torch.Tensor],
    weights: torch.Tensor,
    decay: float,
    steps: int = 600,
    batch_size: int = 256,
) -> None:
    """`loss_of` gets the indices of cases, which are drawn by their `weights`."""
    optimizer, generator = torch.optim.Adam(module.parameters(), _RATE), torch.Generator().manual_seed(_SEED)
    for step in range(steps):
        optimizer.param_groups[0]["lr"] = _RATE * (1 - step / steps)
        size = sum(values.square().sum() for values in module.parameters() if values.ndim > 1)
        optimizer.zero_grad()
        (loss_of(torch.multinomial(weights, batch_size, True, generator=generator)) + decay * size).backward()
        optimizer.step()
