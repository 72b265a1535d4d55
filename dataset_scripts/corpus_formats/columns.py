"""The names that people give to the columns of labelled sentences."""

import re
from collections.abc import Iterable

_NAMES = {
    "id": ("document_id", "doc_id", "abstract_id", "paper_id", "article_id", "pmid", "document", "id"),
    "sentence": ("sentence", "sentence_text", "text"),
    "label": ("label", "role", "intent"),
    "sentences": ("sentences",),
    "labels": ("labels",),
}
SENTENCE_ROW = ("id", "sentence", "label")


def find_columns(names: Iterable[str]) -> dict[str, str]:
    """Map each of our column names to the one among `names` that means it, in any letter case."""
    given = {re.sub(r"[\s_-]+", "", name.lower()): name for name in reversed(list(names))}
    found = {}
    for column, aliases in _NAMES.items():
        matches = [given[key] for alias in aliases if (key := alias.replace("_", "")) in given]
        if matches:
            found[column] = matches[0]
    return found
