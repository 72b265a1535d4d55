"""A user's own model: how soon it starts, and how quickly it labels."""

import tempfile
from pathlib import Path

import rubricate

from ..store import Scores, Store
from .scaling import IMPORTS, run_python
from .throughput import abstract_texts, jobs_by_mode, light, warm_pipeline
from .timing import in_parts, time_in_turns

_EXAMPLES, _TEXTS, _TEXTS_A_TURN = 10, 60, 20


def measure_fitted(store: Store, repeats: int) -> Scores:
    train, texts = store.splits("pmc_rct")["train"], abstract_texts(store)[:_TEXTS]
    rows = [
        {"sentences": row["sentences"], "labels": [train.labels[id_] for id_ in row["labels"]]}
        for row in train.rows[:_EXAMPLES]
    ]
    with tempfile.TemporaryDirectory() as folder:
        usual, small = (
            rubricate.fit(rows, Path(folder, name), small=name == "small", quiet=True).folder
            for name in ("usual", "small")
        )
        parts, quick = in_parts(texts, _TEXTS_A_TURN), light(small)
        jobs = {**jobs_by_mode(usual, warm_pipeline(usual), parts), "small": lambda index: quick(parts[index])}
        seconds = time_in_turns(jobs, parts, repeats)
        (page := Path(folder, "page.txt")).write_text(texts[0], encoding="utf-8")
        starts = {
            "start": lambda _: run_python("-m", "rubricate", "roles", page, "--model", usual),
            "imports": lambda _: run_python("-c", IMPORTS),
        }
        return {"seconds": seconds | time_in_turns(starts, [page], repeats + 1), "documents": len(texts)}
