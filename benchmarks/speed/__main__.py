"""Speed and memory of the ready models: python -m benchmarks.speed --data_dir DIR"""

import os
from collections.abc import Callable, Sequence
from functools import partial

import torch
from threadpoolctl import threadpool_limits

from ..store import Scores, Store, argument_parser, store_of
from . import scaling, throughput
from .fast_accuracy import measure_fast_accuracy
from .fitted import measure_fitted
from .tables import write_tables

Measure = Callable[[Store, int], Scores]
_MEASURES: dict[str, tuple[str, Measure]] = {
    "abstracts": ("pmc_rct", throughput.measure_abstracts),
    "small": ("pmc_rct", throughput.measure_small),
    "export": ("pmc_rct", throughput.measure_export),
    "training": ("pmc_rct", throughput.measure_training_step),
    "general": ("wiki_general", throughput.measure_general),
    "fitted": ("pmc_rct", measure_fitted),
    "length": ("wiki_general", scaling.measure_long_documents),
    "lines": ("wiki_general", scaling.measure_short_lines),
    "records": ("pmc_rct", scaling.measure_many_records),
    "start": ("pmc_rct", scaling.measure_cold_start),
    "cores": ("wiki_general", scaling.measure_cores),
    "accuracy": ("pmc_rct", measure_fast_accuracy),
}


def _with_settings(measure: Measure, store: Store, repeats: int, threads: int) -> Scores:
    return {**measure(store, repeats), "repeats": repeats, "threads": threads}


def main(argv: Sequence[str] | None = None) -> None:
    parser = argument_parser(__doc__, page="speed.md")
    parser.add_argument("--threads", type=int, default=1, help="for both sides of each ratio")
    parser.add_argument("--repeats", type=int, default=2, help="the quickest counts")
    parser.add_argument("--again", action="store_true", help="measure again what is kept already")
    args = parser.parse_args(argv)
    store = store_of(args)
    try:
        for name, (corpus, measure) in _MEASURES.items() if not store.tables_only else ():
            # The first is for the processes that a measurement starts, and the second for the tokenizers.
            os.environ.update(dict.fromkeys(("OMP_NUM_THREADS", "RAYON_NUM_THREADS"), str(args.threads)))
            torch.set_num_threads(args.threads)
            if args.again and (not store.only or f"speed-{name}" in store.only):
                store.forget(f"speed-{name}")
            with threadpool_limits(args.threads):
                store.measure(
                    f"speed-{name}", corpus, partial(_with_settings, measure, store, args.repeats, args.threads)
                )
    finally:
        write_tables(store)


if __name__ == "__main__":
    main()
