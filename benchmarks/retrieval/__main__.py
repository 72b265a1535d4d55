"""How well each chunker's chunks serve search: python -m benchmarks.retrieval --data_dir DIR"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import torch

from ..page import NOT_RUN, cell, table, two_digits, write_blocks
from ..peers import versions
from ..speed.timing import time_in_turns
from ..store import Scores, Store, argument_parser, store_of
from .chunkers import OURS, PEERS, Chunker
from .recall import Chunk, Collection, bm25_scores, minilm_scores, recalls

SIZE = 500
# For each column: the greatest size, and the ranking.
COLUMNS = {
    "BM25": (SIZE, bm25_scores),
    "MiniLM": (SIZE, minilm_scores),
    "BM25, twice the size": (2 * SIZE, bm25_scores),
}
_CHUNKERS = OURS | PEERS
_PACKAGES = ("langchain-text-splitters", "semantic-text-splitter", "chonkie", "model2vec", "semchunk")


def chunks_of(collection: Collection, chunker: Chunker) -> list[Chunk]:
    return [Chunk(name, *own) for name, text in collection.texts.items() for own in chunker(text)]


def measure_recall(store: Store, collection: Collection, name: str) -> Scores:
    chunks = {size: chunks_of(collection, _CHUNKERS[name][1](store, size)) for size in (SIZE, 2 * SIZE)}
    scores: Scores = {"mean_chars": float(np.mean([chunk.end - chunk.start for chunk in chunks[SIZE]]))}
    questions = collection.questions
    for column, (size, rank) in COLUMNS.items():
        shares = recalls(questions, chunks[size], rank([question["question"] for question in questions], chunks[size]))
        scores[column] = {
            split: _summary(shares[[question["split"] == split for question in questions]])
            for split in ("validation", "test")
        }
    return scores


def _summary(shares: np.ndarray) -> dict[str, float]:
    return {"recall": float(shares.mean()), "error": float(shares.std(ddof=1) / len(shares) ** 0.5)}


def _measure_speed(store: Store, collection: Collection) -> Scores:
    """Once each, since most of them cache what they have seen."""
    torch.set_num_threads(1)
    chunkers = {name: make(store, SIZE) for name, (_, make) in _CHUNKERS.items()}
    for chunker in chunkers.values():
        chunker("A first call. It loads what is left. " * 40)
    texts = list(collection.texts.values())
    jobs: Any = {name: lambda index, own=chunker: own(texts[index]) for name, chunker in chunkers.items()}
    return {"seconds": time_in_turns(jobs, texts, 1), "versions": versions(*_PACKAGES)}


def write_tables(store: Store) -> None:
    speed, rows = store.get("retrieval-speed"), []
    for name, (title, _) in _CHUNKERS.items():
        scores = store.get(f"retrieval-{name}")
        figures = [" ± ".join(cell(scores, column, "test", key) for key in ("recall", "error")) for column in COLUMNS]
        ratio = two_digits(speed["seconds"]["ours"] / speed["seconds"][name]) + "x" if speed else NOT_RUN
        rows.append([title, cell(scores, "mean_chars", scale=1, digits=0), *figures, ratio])
    text = table(["Chunker", "Mean characters", *COLUMNS, "Speed"], rows)
    write_blocks(store.page, {"retrieval": text + (f"\n\nThe peers: {speed['versions']}." if speed else "")})


def main(argv: Sequence[str] | None = None) -> None:
    parser = argument_parser(__doc__, page="chunking.md")
    store = store_of(parser.parse_args(argv))
    if not store.tables_only:
        if store.data_dir is None or not (store.data_dir / "retrieval").is_dir():
            parser.error("--data_dir must hold retrieval/, with the texts and questions.jsonl")
        collection = Collection.read(store.data_dir / "retrieval")
        for name in _CHUNKERS:
            store.measure(f"retrieval-{name}", None, partial(measure_recall, store, collection, name))
        store.measure("retrieval-speed", None, partial(_measure_speed, store, collection))
    write_tables(store)


if __name__ == "__main__":
    main()
