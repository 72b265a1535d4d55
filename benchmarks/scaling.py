"""What Ray's workers gain, and whether one's death costs a row: python -m benchmarks.scaling --data_dir DIR"""

import os
import signal
import time
from collections import Counter
from collections.abc import Sequence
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

_CORPUS, _BLOCK, _ROUNDS = "wiki_general", 40, 3
_CHARS_A_PAGE, _PAGES = 3000, 10_000_000


class _DyingOnce(Sections):
    """The worker that first gets past the start is killed, with its batch done and not handed in."""

    marker: Path

    def __call__(self, batch: Any) -> Any:
        rows = super().__call__(batch)
        if int(batch["source"][0].as_py()) >= 4 * _BLOCK and not self.marker.exists():
            self.marker.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return rows


def measure(store: Store) -> Scores:
    """One process and two workers take turns. The first round, in which each meets the words, does not count."""
    os.environ.update(RAY_USAGE_STATS_ENABLED="0", RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0")
    import ray

    texts = [row["text"] for row in store.splits(_CORPUS)["train"].rows]
    documents = pa.table({"source": list(map(str, range(len(texts)))), "text": texts})
    blocks = [documents.slice(start, _BLOCK) for start in range(0, len(texts), _BLOCK)]
    options: dict[str, Any] = {"max_chars": 500, "return_context": True}
    step, seconds = Sections(**options), dict[str, list[float]](one=[], two=[])
    ray.init(num_cpus=2, include_dashboard=False, log_to_driver=False)
    ray.data.DataContext.get_current().enable_progress_bars = False
    dataset = ray.data.from_arrow(blocks)

    def on_ray(own: Sections) -> list[str]:
        batches = dataset.map_batches(own, batch_format="pyarrow", batch_size=None).iter_batches(
            batch_size=None, batch_format="pyarrow"
        )
        return [id_ for batch in batches for id_ in batch["id"].to_pylist()]

    jobs = {
        "one": lambda: [id_ for block in blocks for id_ in step(block)["id"].to_pylist()],
        "two": partial(on_ray, step),
    }
    for name in [*jobs] * (_ROUNDS + 1):
        start, ids = time.perf_counter(), jobs[name]()
        seconds[name].append(time.perf_counter() - start)
    with TemporaryDirectory() as folder:
        (dying := _DyingOnce(**options)).marker = Path(folder, "killed")
        after, was_killed = Counter(on_ray(dying)), dying.marker.exists()
    ray.shutdown()
    return {
        **{name: median(own[1:]) for name, own in seconds.items()},
        "pages": sum(map(len, texts)) / _CHARS_A_PAGE,
        "rows": len(ids),
        "was_killed": was_killed,
        "lost": (Counter(ids) - after).total(),
        "repeated": (after - Counter(ids)).total(),
        "versions": versions("ray"),
    }


def main(argv: Sequence[str] | None = None) -> None:
    store = store_of(argument_parser(__doc__, page="scaling.md").parse_args(argv))
    store.measure("scaling", _CORPUS, partial(measure, store))
    text = NOT_RUN
    if scores := store.get("scaling"):
        rows = [
            ["Two workers' speed, over one process's", f"{scores['one'] / scores['two']:.2f}x"],
            [
                f"Of {scores['rows']:,} rows, lost and repeated when a worker is killed",
                f"{scores['lost']} and {scores['repeated']}",
            ],
            ["Pages a second, for each worker", f"{scores['pages'] / scores['two'] / 2:.0f}"],
            [
                "An estimate from that: core-hours for ten million pages",
                f"{_PAGES / scores['pages'] * scores['two'] * 2 / 3600:.0f}",
            ],
        ]
        text = table([scores["versions"], scores["cpu"]], rows)
    write_blocks(store.page, {"scaling": text})


if __name__ == "__main__":
    main()
