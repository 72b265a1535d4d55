"""The small networks that turn evidence into scores. They ship with the package, and know no label by name."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np
import safetensors.numpy

Weights = Mapping[str, np.ndarray]


@cache
def shipped_weights(file: Path) -> Weights:
    return safetensors.numpy.load_file(file)


def run_layers(weights: Weights, name: str, inputs: np.ndarray) -> np.ndarray:
    """Linear in its inputs, plus one hidden layer. Inputs beyond all that it was fitted on count as the furthest."""
    inputs = inputs.clip(weights[f"{name}.least"], weights[f"{name}.most"])
    inputs = (inputs - weights[f"{name}.mean"]) / weights[f"{name}.scale"]
    hidden = np.tanh(inputs @ weights[f"{name}.inner"] + weights[f"{name}.inner_bias"])
    return inputs @ weights[f"{name}.linear"] + hidden @ weights[f"{name}.outer"] + weights[f"{name}.bias"]
