"""Time several ways of doing one job against each other."""

import gc
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any


def time_in_turns(jobs: Mapping[str, Callable[[int], Any]], parts: Sequence[Any], repeats: int) -> dict[str, float]:
    """The seconds that each job takes for all `parts`. A job is called with a part's index.

    The jobs take turns at each part, so that a busy moment of the machine falls on all alike. Of the repeats
    of a part, the quickest counts.
    """
    seconds = dict.fromkeys(jobs, 0.0)
    for index in range(len(parts)):
        rounds = [{name: _seconds(job, index) for name, job in jobs.items()} for _ in range(repeats)]
        for name in jobs:
            seconds[name] += min(own[name] for own in rounds)
    return seconds


def _seconds(job: Callable[[int], Any], index: int) -> float:
    gc.collect()  # or one job pays for what loading the other has left
    start = time.perf_counter()
    job(index)
    return time.perf_counter() - start


def in_parts(items: Sequence[Any], size: int) -> list[Sequence[Any]]:
    return [items[start : start + size] for start in range(0, len(items), size)]
