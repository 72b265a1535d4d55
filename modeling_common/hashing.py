"""One way to tell whether two sets of weights are the same."""

import hashlib
from collections.abc import Mapping

import torch


def hash_tensors(weights: Mapping[str, torch.Tensor], settings: str = "") -> str:
    """Of names, shapes and values, whatever their device, precision or file. The packed manifests store it."""
    digest = hashlib.sha256(settings.encode())
    for name, weight in sorted(weights.items()):
        digest.update(f"{name} {tuple(weight.shape)}".encode())
        digest.update(weight.detach().cpu().float().contiguous().numpy().data)
    return digest.hexdigest()
