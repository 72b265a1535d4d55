"""Rank chunks for each question, and measure how much of its evidence the best ones hold."""

import gzip
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer

from rubricate_core.matching.meanings import ENGLISH, meanings, unit
from rubricate_core.ready.sources import HubOptions

# The same for every chunker, so that no chunk size is favoured.
BUDGET_CHARS = 2000
_K1, _B = 1.5, 0.75


class Chunk(NamedTuple):
    corpus: str
    start: int
    end: int
    # What is ranked. It may have more than the text between the offsets.
    indexed: str


@dataclass(frozen=True)
class Collection:
    """The texts of one index, and the questions that are put to it."""

    texts: dict[str, str]
    questions: list[dict[str, Any]]


def mixed_texts(data_dir: Path, split: str) -> list[Collection]:
    folder = data_dir / "retrieval"
    questions = map(json.loads, (folder / "questions.jsonl").read_text(encoding="utf-8").splitlines())
    texts = {file.stem: file.read_bytes().decode() for file in sorted(folder.glob("*.txt"))}
    return [Collection(texts, [question for question in questions if question["split"] == split])]


def long_questions(data_dir: Path, split: str) -> list[Collection]:
    """Each document is its own index."""
    rows = map(json.loads, gzip.decompress((data_dir / f"long_questions/{split}.jsonl.gz").read_bytes()).splitlines())
    return [
        Collection({row["id"]: row["text"]}, [{**question, "corpus": row["id"]} for question in row["questions"]])
        for row in rows
    ]


Ranking = Callable[[Sequence[str], Sequence[Chunk]], np.ndarray]


def bm25_scores(questions: Sequence[str], chunks: Sequence[Chunk]) -> np.ndarray:
    """(questions, chunks)."""
    words = CountVectorizer(token_pattern=r"\w+", dtype=np.float64)
    counts = words.fit_transform(chunk.indexed for chunk in chunks).tocoo()
    lengths, holders = np.bincount(counts.row, counts.data, len(chunks)), np.bincount(counts.col)
    rarities = np.log1p((len(chunks) - holders + 0.5) / (holders + 0.5))
    saturation = _K1 * (1 - _B + _B * lengths[counts.row] / lengths.mean())
    counts.data = rarities[counts.col] * counts.data * (_K1 + 1) / (counts.data + saturation)
    return (words.transform(questions) @ counts.T).toarray()


def minilm_scores(questions: Sequence[str], chunks: Sequence[Chunk]) -> np.ndarray:
    return embed(questions) @ embed([chunk.indexed for chunk in chunks]).T


_vectors: dict[str, np.ndarray] = {}


def embed(texts: Sequence[str]) -> np.ndarray:
    """Unit vectors, by the encoder in int8. Each text is encoded once."""
    keys = [" ".join(text.split()) for text in texts]
    if new := [key for key in dict.fromkeys(keys) if key not in _vectors]:
        _vectors.update(zip(new, unit(meanings(HubOptions()).encoder(ENGLISH)(new)), strict=True))
    return np.stack([_vectors[key] for key in keys])


def recalls(questions: Sequence[dict[str, Any]], chunks: Sequence[Chunk], scores: np.ndarray) -> np.ndarray:
    """For each question, the share of its evidence in the first `BUDGET_CHARS` of the ranked chunks."""
    shares = []
    for question, order in zip(questions, np.argsort(-scores, axis=1, kind="stable"), strict=True):
        wanted = {place for start, end in question["evidence"] for place in range(start, end)}
        missing, left = set(wanted), BUDGET_CHARS
        for chunk in (chunks[index] for index in order):
            taken = min(chunk.end - chunk.start, left)
            if chunk.corpus == question["corpus"]:
                missing.difference_update(range(chunk.start, chunk.start + taken))
            if not (left := left - taken):
                break
        shares.append(1 - len(missing) / len(wanted))
    return np.array(shares)
