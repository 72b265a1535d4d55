"""Rank chunks for each question, and measure how much of its evidence the best ones hold."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from sklearn.feature_extraction.text import CountVectorizer

from rubricate_core.text.groups import batch_by_length
from train_scripts.starting.pretrained import MINILM, load_encoder

# The same for every chunker, so that no chunk size is favoured.
BUDGET_CHARS = 2000
_K1, _B = 1.5, 0.75
_MINILM_TOKENS, _TOKENS_PER_PASS = 256, 2048


class Chunk(NamedTuple):
    corpus: str
    start: int
    end: int
    # What is ranked. It may have more than the text between the offsets.
    indexed: str


@dataclass(frozen=True)
class Collection:
    texts: dict[str, str]
    questions: list[dict[str, Any]]

    @classmethod
    def read(cls, folder: Path) -> "Collection":
        lines = (folder / "questions.jsonl").read_text(encoding="utf-8").splitlines()
        texts = {file.stem: file.read_bytes().decode() for file in sorted(folder.glob("*.txt"))}
        return cls(texts, list(map(json.loads, lines)))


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


@cache
def _minilm() -> tuple[Any, Any]:
    return load_encoder(MINILM)


def embed(texts: Sequence[str]) -> np.ndarray:
    """Unit vectors, as sentence-transformers makes them. Each text is encoded once."""
    encoder, tokenizer = _minilm()
    if new := [text for text in dict.fromkeys(texts) if text not in _vectors]:
        ids = tokenizer(new, truncation=True, max_length=_MINILM_TOKENS)["input_ids"]
        for batch in batch_by_length(list(map(len, ids)), _TOKENS_PER_PASS):
            inputs = tokenizer.pad({"input_ids": [ids[index] for index in batch]}, return_tensors="pt")
            with torch.inference_mode():
                sums = (encoder(**inputs)[0] * inputs["attention_mask"][..., None]).sum(1)
            _vectors.update(
                zip((new[index] for index in batch), torch.nn.functional.normalize(sums).numpy(), strict=True)
            )
    return np.stack([_vectors[text] for text in texts])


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
