"""The processes that `accelerate launch` starts share a job, in training as in labelling. The first alone writes."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

ResultT = TypeVar("ResultT")


@dataclass(frozen=True)
class Team:
    rank: int = 0
    size: int = 1
    local_rank: int = 0

    @classmethod
    def of_this_process(cls) -> "Team":
        size = int(os.environ.get("WORLD_SIZE", 1)) if "RANK" in os.environ else 1
        return cls(int(os.environ["RANK"]), size, int(os.environ.get("LOCAL_RANK", 0))) if size > 1 else cls()

    @contextmanager
    def joined(self) -> Iterator[None]:
        if self.size == 1:
            yield
            return
        import torch.distributed

        # Only results travel, so the CPU's back end serves GPUs too.
        torch.distributed.init_process_group("gloo")
        try:
            yield
        finally:
            torch.distributed.destroy_process_group()

    def device(self) -> str | None:
        """A GPU for each process, where there are any."""
        import torch

        return (
            f"cuda:{self.local_rank % torch.cuda.device_count()}"
            if self.size > 1 and torch.cuda.is_available()
            else None
        )

    def gather(self, value: ResultT) -> list[ResultT]:
        """In the first process, every process's value; in the others, nothing."""
        if self.size == 1:
            return [value]
        import torch.distributed

        values: list[Any] = [None] * self.size if self.rank == 0 else []
        torch.distributed.gather_object(value, values or None)
        return values

    def from_first(self, compute: Callable[[], ResultT]) -> ResultT:
        """What `compute` gives in the first process, for all. All get its error too, so that none waits for ever."""
        if self.size == 1:
            return compute()
        import torch.distributed

        shared: list[Any] = [None, None]
        try:
            shared[0] = compute() if self.rank == 0 else None
        except Exception as error:
            shared[1] = error
        torch.distributed.broadcast_object_list(shared)
        if shared[1] is not None:
            raise shared[1]
        return shared[0]

    def map_documents(self, function: Callable[[list[Any]], list[Any]], documents: list[Any]) -> list[Any]:
        """Each document goes to exactly one process, and every process gets all the results."""
        parts = [function(documents[self.rank :: self.size])] * self.size
        if self.size > 1:
            import torch.distributed

            torch.distributed.all_gather_object(parts, parts[0])
        return [parts[index % self.size][index // self.size] for index in range(len(documents))]
