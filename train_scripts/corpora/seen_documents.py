"""Know a document again, so that a score on what a model was trained on can say so."""

import hashlib
from collections.abc import Iterable
from typing import Any

import regex

_NO_LETTER = regex.compile(r"[^\p{L}]+")
_KEY_BYTES = 6


def document_key(row: dict[str, Any]) -> str:
    """What two copies of a document share, however each was tokenised and split, or had its numbers masked."""
    text = row["text"] if "text" in row else " ".join(row["sentences"])
    letters = _NO_LETTER.sub("", text.casefold()) or text
    return hashlib.blake2b(letters.encode(errors="replace"), digest_size=_KEY_BYTES).hexdigest()


def remember(processor: Any, rows: Iterable[dict[str, Any]], earlier: Iterable[str] = ()) -> None:
    processor.seen_documents = sorted({*processor.seen_documents, *earlier, *map(document_key, rows)})


def count_seen(processor: Any, rows: Iterable[dict[str, Any]]) -> int:
    seen = set(processor.seen_documents)
    return sum(document_key(row) in seen for row in rows) if seen else 0


def leak_warning(seen: int, documents: int, split: str) -> str:
    return (
        f"The model, or one that it started from, was trained on {seen:,} of the {documents:,} documents "
        f"of the {split} split, so its scores there are too high."
    )
