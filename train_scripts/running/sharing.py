"""The processes that `accelerate launch` starts share a job, in training as in labelling. The first alone writes.

A lone process imports no torch here.
"""

import os
from collections.abc import Callable
from typing import Any, TypeVar

ResultT = TypeVar("ResultT")


def process_count() -> int:
    return int(os.environ.get("WORLD_SIZE", 1)) if "RANK" in os.environ else 1


def process_index() -> int:
    return int(os.environ["RANK"]) if process_count() > 1 else 0


def joined_state() -> Any:
    """Accelerate's state. Unless told, it would let CPU processes each work alone."""
    import torch
    from accelerate import PartialState

    return PartialState(cpu=not torch.accelerator.is_available())


def gather(value: ResultT) -> list[ResultT]:
    """Every process's value, in their order."""
    if process_count() == 1:
        return [value]
    from accelerate.utils import gather_object

    return gather_object([value])


def from_first(compute: Callable[[], ResultT]) -> ResultT:
    """What `compute` gives in the first process, for all. All get its error too, so that none waits for ever."""
    if process_count() == 1:
        return compute()
    from accelerate.utils import broadcast_object_list

    shared: list[Any] = [None, None]
    try:
        shared[0] = None if process_index() else compute()
    except Exception as error:
        shared[1] = error
    value, failure = broadcast_object_list(shared)
    if failure is not None:
        raise failure
    return value


def map_documents(function: Callable[[list[Any]], list[Any]], documents: list[Any]) -> list[Any]:
    """Each document goes to exactly one process, and every process gets all the results."""
    count = process_count()
    parts = gather(function(documents[process_index() :: count]))
    return [parts[index % count][index // count] for index in range(len(documents))]
