"""Know a document again, so that a score on what a model was trained on can say so."""

import hashlib
from typing import Any

import regex

_NO_LETTER = regex.compile(r"[^\p{L}]+")
_KEY_BYTES = 6


def document_key(row: dict[str, Any]) -> str:
    """What two copies of a document share, however each was tokenised and split, or had its numbers masked."""
    text = row["text"] if "text" in row else " ".join(row["sentences"])
    letters = _NO_LETTER.sub("", text.casefold()) or text
    return hashlib.blake2b(letters.encode(errors="replace"), digest_size=_KEY_BYTES).hexdigest()
