"""INTENT with the trainer's defaults, which improve on its paper: python -m benchmarks.improvements --data_dir DIR"""

from collections.abc import Sequence
from functools import partial
from statistics import fmean

from .intent import SEEDS, SMALL_CORPORA
from .page import NOT_RUN, cell, table, write_blocks
from .store import Scores, Store, argument_parser, store_of

_SEEDS = SEEDS[:3]


def _name(corpus: str, seed: int) -> str:
    return f"intent-best-{corpus}-seed{seed}"


def _run(store: Store, corpus: str, seed: int) -> Scores:
    return store.train("intent", _name(corpus, seed), corpus, ["--splits", "paper", "--seed", str(seed)], "best")[1]


def write_tables(store: Store) -> None:
    rows = []
    for corpus in SMALL_CORPORA:
        runs = [store.get(_name(corpus, seed)) for seed in _SEEDS]
        scores = [100 * run["test"]["micro_f1"] for run in runs if run]
        mean = f"{fmean(scores):.1f}" if len(scores) == len(runs) else NOT_RUN
        rows.append([f"`{corpus}`", *(cell(run, "test", "micro_f1") for run in runs), mean])
    write_blocks(store.page, {"intent defaults": table(["Micro-F1", *(f"Seed {own}" for own in _SEEDS), "Mean"], rows)})


def main(argv: Sequence[str] | None = None) -> None:
    store = store_of(argument_parser(__doc__).parse_args(argv))
    try:
        for seed in _SEEDS:
            for corpus in SMALL_CORPORA:
                store.measure(_name(corpus, seed), corpus, partial(_run, store, corpus, seed))
    finally:
        write_tables(store)


if __name__ == "__main__":
    main()
