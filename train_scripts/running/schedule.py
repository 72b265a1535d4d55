"""The batches and the learning rate of each step. Both follow from the seed and the step alone."""

import math
import random
from collections.abc import Sequence

from .arguments import RunArguments

# Documents are sorted by length within pools of this many batches: little padding, yet still random.
_BATCHES_PER_POOL = 16
# As in the SECTOR authors' code.
_DECAY_PER_EPOCH = 0.85


def epoch_batches(lengths: Sequence[int], batch_size: int, seed: int, epoch: int) -> list[list[int]]:
    """Every document's index once, in batches of similar length."""
    generator = random.Random(f"{seed}/{epoch}")
    order = generator.sample(range(len(lengths)), len(lengths))
    pool_size = batch_size * _BATCHES_PER_POOL
    batches = []
    for start in range(0, len(order), pool_size):
        pool = sorted(order[start : start + pool_size], key=lengths.__getitem__)
        batches += [pool[offset : offset + batch_size] for offset in range(0, len(pool), batch_size)]
    generator.shuffle(batches)
    return batches


def rate_factor(args: RunArguments, step: int, steps_per_epoch: int, epochs: int) -> float:
    """The share of the peak learning rate at `step`, which counts from 0."""
    total = epochs * steps_per_epoch
    warmup = int(args.warmup_ratio * total)
    if step < warmup:
        return (step + 1) / (warmup + 1)
    progress = (step - warmup) / (total - warmup)
    return {
        "linear": 1 - progress,
        "cosine": (1 + math.cos(math.pi * progress)) / 2,
        "constant": 1.0,
        "exponential": _DECAY_PER_EPOCH ** (step // steps_per_epoch),
    }[args.lr_scheduler_type]
