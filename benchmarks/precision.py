"""bf16 training against fp32, on a CPU: python -m benchmarks.precision --data_dir DIR

The fp32 runs are those of `benchmarks.intent` and `benchmarks.sector`.
"""

import json
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch
from accelerate.state import AcceleratorState
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils._python_dispatch import TorchDispatchMode

from train_scripts import train_intent, train_sector

from . import intent, sector
from .page import cell, table, write_blocks
from .store import Scores, Store, parse_arguments

_INTENT, _SECTOR = intent.Run("csabstract"), sector.Run("wiki_disease", "emb")
_TRAINERS: dict[Any, Callable[[list[str]], None]] = {_INTENT: train_intent.main, _SECTOR: train_sector.main}


class QuickBfloat16Products(TorchDispatchMode):
    """Multiplies bf16 matrices as bf16 hardware does: sums in fp32, with the result rounded to bf16.

    Without bf16 instructions, torch's own kernels take about nine times as long as fp32.
    """

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        aten = torch.ops.aten
        if func.overloadpacket in (aten.mm, aten.addmm, aten.bmm) and args[0].dtype == torch.bfloat16:
            return func(*(matrix.float() for matrix in args), **(kwargs or {})).bfloat16()
        return func(*args, **(kwargs or {}))


def _train_in_bf16(store: Store, run: intent.Run | sector.Run, trainer: Callable[[list[str]], None]) -> Scores:
    name = f"{run.name}-bf16"
    AcceleratorState._reset_state(reset_partial_state=True)
    # The fused attention kernel is as slow, and would hide its products from the mode.
    with QuickBfloat16Products(), sdpa_kernel(SDPBackend.MATH):
        trainer(store.trainer_arguments(name, run.corpus, [*run.flags(), "--bf16"]))
    return json.loads((store.runs_dir / name / "results.json").read_text(encoding="utf-8"))


def main(argv: Sequence[str] | None = None) -> None:
    store, _ = parse_arguments(argv, __doc__)
    for run, trainer in _TRAINERS.items():
        store.measure(f"{run.name}-bf16", run.corpus, partial(_train_in_bf16, store, run, trainer))
    rows = [
        [title, *(cell(store.get(run.name + suffix), "test", key) for suffix in ("", "-bf16"))]
        for title, run, key in (
            ("INTENT, `csabstract`, micro-F1", _INTENT, "micro_f1"),
            ("SECTOR `emb`, `wiki_disease`, Pk", _SECTOR, "pk"),
            ("SECTOR `emb`, `wiki_disease`, sentence accuracy", _SECTOR, "sentence_accuracy"),
        )
    ]
    write_blocks(store.page, {"precision": table(["Trained in", "fp32", "bf16"], rows)})


if __name__ == "__main__":
    main()
