"""Share parts of a job with other processes. Most of the work is Python's own, which threads cannot share."""

import logging
import multiprocessing
import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from contextvars import ContextVar
from logging.handlers import QueueHandler
from queue import SimpleQueue
from typing import Any, TypeVar

ItemT = TypeVar("ItemT")

# Each takes about 200 MB, and one process must still hand out all the work.
_MOST_CORES = 8
# One at work and one waiting, so that a worker is never idle.
_PARTS_A_WORKER = 2
_MOST_WAITING = 16
_IDLE_SECONDS = 30

# Set in another scheduler's worker, which has one core unless that says otherwise.
is_one_of_many = ContextVar("is_one_of_many", default=False)


def usable_cores() -> int:
    """As many as the process may use, unless `OMP_NUM_THREADS` says fewer."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    limit = os.environ.get("OMP_NUM_THREADS", "1" if is_one_of_many.get() else "")
    return min(cores, int(limit)) if limit.isdecimal() and int(limit) else cores


def default_workers() -> int:
    """None in a process that is itself a worker, as under `datasets.map` or `accelerate launch`."""
    if multiprocessing.parent_process() or "RANK" in os.environ or usable_cores() == 1:
        return 0
    from loky import cpu_count  # it also knows a container's limit

    return min(usable_cores(), cpu_count(), _MOST_CORES) - 1


def shared_map(
    function: Callable[[ItemT], Any], parts: Iterable[ItemT], workers: int, may_travel: Callable[[ItemT], bool]
) -> Iterator[Any]:
    """Each part's result in order: from a worker or, while those are busy, from this process."""
    waiting = deque[Future[Any]]()
    for part in parts:
        if sum(not future.done() for future in waiting) < _PARTS_A_WORKER * workers and may_travel(part):
            waiting.append(_pool.executor(workers).submit(_with_notices, function, part))
        else:
            waiting.append(Future())
            waiting[-1].set_result((function(part), []))
        while waiting and (waiting[0].done() or len(waiting) > _MOST_WAITING * workers):
            yield _received(waiting.popleft())
    yield from map(_received, waiting)


class _Pool:
    """Workers are kept between calls, for as long as all that they inherited is still true of this process."""

    def __init__(self) -> None:
        self._executor: Any = None
        self._inherited: Any = None
        self._lock = threading.Lock()
        # Nothing is ever sent. The workers see it close when this process ends, however it does.
        self._lifeline: Any = None

    def executor(self, workers: int) -> Any:
        # Unlike multiprocessing's, its workers neither fork a process with threads nor run the user's script again.
        from loky import ProcessPoolExecutor

        with self._lock:
            if (inherited := (workers, *_inheritance())) != self._inherited or self._is_broken():
                if self._executor:
                    self._executor.shutdown(wait=True)
                self._lifeline, self._inherited = self._lifeline or multiprocessing.Pipe(duplex=False), inherited
                limits = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
                start = {"initializer": _end_with_parent, "initargs": self._lifeline[:1]}
                self._executor = ProcessPoolExecutor(workers, timeout=_IDLE_SECONDS, env=limits, **start)
            return self._executor

    def _is_broken(self) -> bool:
        try:
            self._executor.submit(int)
        except RuntimeError:  # a worker was killed
            return True
        return False

    def leave_to_parent(self) -> None:
        """After a fork, the workers and the threads that feed them are the parent's."""
        for end in self._lifeline or ():
            end.close()
        _left_to_parent.append(self._executor)
        self.__init__()  # type: ignore[misc]


_pool = _Pool()
# Collecting one would stop the parent's workers.
_left_to_parent: list[Any] = []
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.leave_to_parent)


def _inheritance() -> tuple[Any, ...]:
    """The folder is known by its inode too, since another may have taken its name."""
    folder, user = os.stat(os.curdir), (os.geteuid(), os.getegid()) if hasattr(os, "geteuid") else ()
    return folder.st_dev, folder.st_ino, dict(os.environ), list(sys.path), user


def _end_with_parent(lifeline: Any) -> None:
    def wait() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(1)

    threading.Thread(target=wait, daemon=True).start()


def _with_notices(function: Callable[[ItemT], Any], part: ItemT) -> tuple[Any, list[logging.LogRecord]]:
    """In a worker. What the readers log goes back with the result, to the caller's own handlers."""
    notices = SimpleQueue[logging.LogRecord]()
    logging.root.addHandler(handler := QueueHandler(notices))
    try:
        return function(part), [notices.get() for _ in range(notices.qsize())]
    finally:
        logging.root.removeHandler(handler)


def _received(future: Future[Any]) -> Any:
    result, notices = future.result()
    for notice in notices:
        if (logger := logging.getLogger(notice.name)).isEnabledFor(notice.levelno):
            logger.handle(notice)
    return result
