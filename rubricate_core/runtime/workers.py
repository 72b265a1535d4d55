"""Share parts of a job with other processes. Most of the work is Python's own, which threads cannot share."""

import multiprocessing
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from typing import Any, TypeVar

ItemT = TypeVar("ItemT")

# Each takes about 200 MB, and one process must still hand out all the work.
_MOST_CORES = 8
# One at work and one waiting, so that a worker is never idle.
_PARTS_A_WORKER = 2
_MOST_WAITING = 16
_IDLE_SECONDS = 30


def usable_cores() -> int:
    """As many as the process may use, unless `OMP_NUM_THREADS` says fewer."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return min(cores, int(limit)) if limit.isdecimal() and int(limit) else cores


def default_workers() -> int:
    """None in a process that is itself a worker, as under `datasets.map` or `accelerate launch`."""
    if multiprocessing.parent_process() or "RANK" in os.environ or usable_cores() == 1:
        return 0
    from loky import cpu_count  # it also knows a container's limit

    return min(usable_cores(), cpu_count(), _MOST_CORES) - 1


def shared_map(function: Callable[[ItemT], Any], parts: Iterable[ItemT], workers: int) -> Iterator[Any]:
    """Each part's result in order: from a worker or, while those are busy, from this process."""
    # Unlike multiprocessing's, its workers neither fork a process with threads nor run the user's script again.
    from loky import get_reusable_executor

    limits = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
    executor, waiting = get_reusable_executor(workers, timeout=_IDLE_SECONDS, env=limits), deque[Future[Any]]()
    for part in parts:
        if sum(not own.done() for own in waiting) < _PARTS_A_WORKER * workers:
            waiting.append(executor.submit(function, part))
        else:
            waiting.append(Future())
            waiting[-1].set_result(function(part))
        while waiting and (waiting[0].done() or len(waiting) > _MOST_WAITING * workers):
            yield waiting.popleft().result()
    for own in waiting:
        yield own.result()
