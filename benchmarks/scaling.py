"""What Ray's workers gain, and whether one's death costs a row: python -m benchmarks.scaling --data_dir DIR"""

import os
import signal
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import pyarrow as pa

from rubricate.integrations.arrow import Sections

from .page import NOT_RUN, table, write_blocks
from .peers import versions
from .store import Scores, Store, argument_parser, store_of

_CORPUS, _BATCH, _ROUNDS = "wiki_general", 32, 5
_OPTIONS: dict[str, Any] = {"max_chars": 500, "return_context": True}
_CHARS_A_PAGE, _PAGES = 3000, 10_000_000


class _DyingOnce(Sections):
    """One worker is killed, with a batch done and not handed in."""

    def __init__(self, marker: Path, **options: Any) -> None:
        super().__init__(**options)
        self._marker = marker

    def __call__(self, batch: Any) -> Any:
        rows = super().__call__(batch)
        if int(batch["source"][0].as_py()) == 4 * _BATCH and not self._marker.exists():
            self._marker.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return rows


def _on_workers(batches: list[pa.Table], step: type[Sections], **options: Any) -> Iterator[pa.Table]:
    import ray

    rows = ray.data.from_arrow(batches).map_batches(
        step,
        fn_constructor_kwargs=options,
        compute=ray.data.ActorPoolStrategy(size=2),
        batch_format="pyarrow",
        batch_size=None,
    )
    return iter(rows.iter_batches(batch_size=None, batch_format="pyarrow", prefetch_batches=0))


def _second_pass_seconds(results: Iterator[pa.Table], rows: int) -> float:
    """The first pass, in which the workers start and meet the words, does not count."""
    count, marks = 0, []
    for batch in results:
        if (count := count + len(batch)) >= rows:
            marks.append((count, time.perf_counter()))
    (first_count, start), (last_count, end) = marks[0], marks[-1]
    return (end - start) * rows / (last_count - first_count)


def measure(store: Store) -> Scores:
    """One process and two workers take turns, each with one thread."""
    os.environ.update(OMP_NUM_THREADS="1", RAY_USAGE_STATS_ENABLED="0", RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0")
    import ray

    texts = [row["text"] for row in store.splits(_CORPUS)["train"].rows]
    documents = pa.table({"source": list(map(str, range(len(texts)))), "text": texts})
    batches, step = [documents.slice(start, _BATCH) for start in range(0, len(texts), _BATCH)], Sections(**_OPTIONS)
    ids = Counter(pa.concat_tables(map(step, batches))["id"].to_pylist())
    ray.init(num_cpus=2, include_dashboard=False, log_to_driver=False)
    ray.data.DataContext.get_current().enable_progress_bars = False
    one, two = [], []
    for _ in range(_ROUNDS):
        start = time.perf_counter()
        pa.concat_tables(map(step, batches))
        one.append(time.perf_counter() - start)
        two.append(_second_pass_seconds(_on_workers(2 * batches, Sections, **_OPTIONS), ids.total()))
    with TemporaryDirectory() as folder:
        results = _on_workers(batches, _DyingOnce, marker=(marker := Path(folder, "killed")), **_OPTIONS)
        after, was_killed = Counter(pa.concat_tables(results)["id"].to_pylist()), marker.exists()
    ray.shutdown()
    return {
        "ratios": [alone / shared for alone, shared in zip(one, two, strict=True)],
        "pages_a_worker_second": sum(map(len, texts)) / _CHARS_A_PAGE / median(two) / 2,
        "rows": ids.total(),
        "was_killed": was_killed,
        "lost": (ids - after).total(),
        "repeated": (after - ids).total(),
        "versions": versions("ray"),
    }


def main(argv: Sequence[str] | None = None) -> None:
    store = store_of(argument_parser(__doc__, page="scaling.md").parse_args(argv))
    store.measure("scaling", _CORPUS, partial(measure, store))
    text = NOT_RUN
    if scores := store.get("scaling"):
        ratios, rate = scores["ratios"], scores["pages_a_worker_second"]
        rows = {
            "Two workers' speed, over one process's": f"{median(ratios):.2f}x",
            "In the worst and the best round": f"{min(ratios):.2f}x and {max(ratios):.2f}x",
            f"Of {scores['rows']:,} rows, lost and repeated when a worker is killed": "{lost} and {repeated}".format(
                **scores
            ),
            "Pages a second, for each worker": f"{rate:.0f}",
            "An estimate from that: core-hours for ten million pages": f"{_PAGES / rate / 3600:.0f}",
        }
        text = table([scores["versions"], scores["cpu"]], list(map(list, rows.items())))
    write_blocks(store.page, {"scaling": text})


if __name__ == "__main__":
    main()
