"""How well each chunker's chunks serve search: python -m benchmarks.retrieval --data_dir DIR"""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

from rubricate import Document

from ..page import NOT_RUN, cell, table, two_digits, write_blocks
from ..peers import versions
from ..speed.timing import time_in_turns
from ..store import Scores, Store, argument_parser, store_of
from .chunkers import OURS, PEERS, Chunker, ours
from .recall import Chunk, Collection, Ranking, bm25_scores, long_questions, minilm_scores, mixed_texts, recalls

SIZE = 500
RANKINGS: dict[str, Ranking] = {"BM25": bm25_scores, "MiniLM": minilm_scores}
_CHUNKERS = OURS | PEERS
_PACKAGES = ("langchain-text-splitters", "semantic-text-splitter", "chonkie", "model2vec", "semchunk")
_TRIES, _LEAST_HEADINGS = 3, 3


def chunks_of(collection: Collection, chunker: Chunker) -> list[Chunk]:
    return [Chunk(name, *own) for name, text in collection.texts.items() for own in chunker(text)]


def _mean_chars(chunks: Sequence[Sequence[Chunk]]) -> float:
    return float(np.mean([chunk.end - chunk.start for own in chunks for chunk in own]))


def _recalls(collections: Sequence[Collection], chunks: Sequence[list[Chunk]], rank: Ranking) -> np.ndarray:
    return np.concatenate(
        [
            recalls(one.questions, own, rank([question["question"] for question in one.questions], own))
            for one, own in zip(collections, chunks, strict=True)
        ]
    )


def measure_recall(store: Store, collections: Sequence[Collection], name: str) -> Scores:
    """Each is compared with ours question by question. A peer is also tried at the limit that gives our mean size."""

    def cut(chunker: str, size: int) -> list[list[Chunk]]:
        made = _CHUNKERS[chunker][1](store, size)
        return [chunks_of(collection, made) for collection in collections]

    reference, chunks, size = cut("ours", SIZE), cut(name, SIZE), SIZE
    scores = {"as given": _compared(collections, chunks, reference)}
    if name in PEERS:
        for _ in range(_TRIES):
            chunks = cut(name, size := round(size * _mean_chars(reference) / _mean_chars(chunks)))
        scores["same size"] = {"limit": size, **_compared(collections, chunks, reference)}
    return scores


def _compared(collections: Sequence[Collection], chunks: list[list[Chunk]], reference: list[list[Chunk]]) -> Scores:
    scores: Scores = {"mean_chars": _mean_chars(chunks)}
    for column, rank in RANKINGS.items():
        shares, mixed = _recalls(collections, chunks, rank), len(collections[0].questions)
        gaps = shares - _recalls(collections, reference, rank)
        scores[column] = {"recall": shares.mean(), "mixed": shares[:mixed].mean(), "long": shares[mixed:].mean()}
        scores[column] |= {"gap": gaps.mean(), "error": gaps.std(ddof=1) / len(gaps) ** 0.5, "questions": len(gaps)}
    return scores


def _measure_speed(store: Store, collection: Collection) -> Scores:
    """Once each, since most of them cache what they have seen."""
    torch.set_num_threads(1)
    chunkers = {name: make(store, SIZE) for name, (_, make) in _CHUNKERS.items()}
    for chunker in chunkers.values():
        chunker("A first call. It loads what is left. " * 40)
    texts = list(collection.texts.values())
    jobs: Any = {name: lambda index, own=chunker: own(texts[index]) for name, chunker in chunkers.items()}
    return {"seconds": time_in_turns(jobs, texts, 1), "versions": versions(*_PACKAGES)}


def _figures(scores: Scores | None, *keys: str) -> list[str]:
    """The mean size, and for each ranking the score with its difference from ours."""
    figures = [cell(scores, *keys, "mean_chars", scale=1, digits=0)]
    for column in RANKINGS:
        recall, gap, error = (cell(scores, *keys, column, key) for key in ("recall", "gap", "error"))
        figures.append(
            f"{recall} ({'' if gap[0] == '-' else '+'}{gap} ± {error})"
            if error[0].isdigit() and float(error)
            else recall
        )
    return figures


def write_tables(store: Store) -> None:
    speed, rows, same_size = store.get("retrieval-speed"), [], []
    for name, (title, _) in _CHUNKERS.items():
        scores = store.get(f"retrieval-{name}")
        ratio = two_digits(speed["seconds"]["ours"] / speed["seconds"][name]) + "x" if speed else NOT_RUN
        rows.append([title, *_figures(scores, "as given"), ratio])
        same_size += [[title, *_figures(scores, "same size")]] * (name in PEERS)
    text = table(["Chunker", "Mean characters", *RANKINGS, "Speed"], rows)
    headed = [
        [title, *_figures(store.get("retrieval-headed"), key)]
        for key, title in (("text", "The text alone"), ("context", "with `context` before it"))
    ]
    blocks = {
        "retrieval": text + (f"\n\nThe peers: {speed['versions']}." if speed else ""),
        "same size": table(["At our mean size", "Mean characters", *RANKINGS], same_size),
        "context": table(["Documents with headings", "Mean characters", *RANKINGS], headed),
    }
    write_blocks(store.page, blocks)


def _measure_context(store: Store, data_dir: Path) -> Scores:
    """On those of `long_questions` that have written headings."""
    collections = [one for one in long_questions(data_dir, "test") if _has_headings(*one.texts.values())]
    plain, with_context = (
        [chunks_of(one, ours(store, SIZE, before)) for one in collections] for before in ("", "context")
    )
    scores = {"text": _compared(collections, plain, plain), "context": _compared(collections, with_context, plain)}
    return {**scores, "documents": len(collections)}


def _has_headings(text: str) -> bool:
    return sum(block.kind == "heading" for block in Document(text).blocks) >= _LEAST_HEADINGS


def main(argv: Sequence[str] | None = None) -> None:
    parser = argument_parser(__doc__, page="chunking.md")
    store = store_of(parser.parse_args(argv))
    if not store.tables_only:
        if store.data_dir is None or not all(
            (store.data_dir / name).is_dir() for name in ("retrieval", "long_questions")
        ):
            parser.error("--data_dir must hold retrieval/ and long_questions/")
        collections = [*mixed_texts(store.data_dir, "test"), *long_questions(store.data_dir, "test")]
        for name in _CHUNKERS:
            store.measure(f"retrieval-{name}", None, partial(measure_recall, store, collections, name))
        store.measure("retrieval-headed", None, partial(_measure_context, store, store.data_dir))
        store.measure("retrieval-speed", None, partial(_measure_speed, store, collections[0]))
    write_tables(store)


if __name__ == "__main__":
    main()
