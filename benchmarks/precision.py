"""bf16 training against fp32, on a CPU: python -m benchmarks.precision --data_dir DIR

It reuses the fp32 runs of `benchmarks.intent` and `benchmarks.sector`.
"""

import json
from collections.abc import Callable, Sequence
from functools import partial
from statistics import fmean
from typing import Any

import torch
from accelerate.state import AcceleratorState
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils._python_dispatch import TorchDispatchMode

from train_scripts import train_intent, train_sector

from . import intent, sector
from .page import NOT_RUN, cell, table, write_blocks
from .store import Scores, Store, parse_arguments

_INTENT_RUNS = [intent.Run("csabstract")]
_SECTOR_RUNS = [sector.Run("wiki_disease", "emb"), sector.Run("wiki_disease", "emb", seed=43)]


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


def _row(store: Store, title: str, runs: Sequence[intent.Run | sector.Run], key: str) -> list[str]:
    full, mixed = ([store.get(run.name + suffix) for run in runs] for suffix in ("", "-bf16"))
    differences = [b["test"][key] - a["test"][key] for a, b in zip(full, mixed, strict=True) if a and b]
    mean = f"{100 * fmean(differences):+.1f}" if len(differences) == len(runs) else NOT_RUN
    return [title, *(", ".join(cell(results, "test", key) for results in side) for side in (full, mixed)), mean]


def main(argv: Sequence[str] | None = None) -> None:
    store, _ = parse_arguments(argv, __doc__)
    runs: list[intent.Run | sector.Run] = [*_INTENT_RUNS, *_SECTOR_RUNS]
    for run in runs:
        trainer = train_intent.main if run in _INTENT_RUNS else train_sector.main
        store.measure(run.name, run.corpus, partial(run.measure, store))
        store.measure(f"{run.name}-bf16", run.corpus, partial(_train_in_bf16, store, run, trainer))
    rows = [
        _row(store, "INTENT, `csabstract`, micro-F1; seed 42", _INTENT_RUNS, "micro_f1"),
        _row(store, "SECTOR `emb`, `wiki_disease`, Pk; seeds 42, 43", _SECTOR_RUNS, "pk"),
        _row(store, "The same, sentence accuracy", _SECTOR_RUNS, "sentence_accuracy"),
    ]
    write_blocks(store.page, {"precision": table(["Trained in", "fp32", "bf16", "Mean difference"], rows)})


if __name__ == "__main__":
    main()
