"""The names that people give to the columns of labelled sentences."""

import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from typing import Any

from ..schema import CorpusError

_NAMES = {
    "id": ("document_id", "doc_id", "abstract_id", "paper_id", "article_id", "pmid", "document", "id"),
    "sentence": ("sentence", "sentence_text", "text"),
    "label": ("label", "role", "intent", "category", "class"),
    "sentences": ("sentences",),
    "labels": ("labels",),
}
# Without an id, each row is a document.
SENTENCE_ROW = ("sentence", "label")
# As spreadsheets, pandas and people name a copy of a column.
_COPY_MARK = re.compile(r"[.(]?\d+\)?$")


def find_columns(names: Iterable[str]) -> dict[str, str]:
    """Map each of our column names to the one among `names` that means it, in any letter case."""
    given = {_key(name): name for name in reversed(list(names))}
    found = {}
    for column, aliases in _NAMES.items():
        matches = [given[key] for alias in aliases if (key := _key(alias)) in given]
        if matches:
            found[column] = matches[0]
    return found


def resembles_header(names: Iterable[str]) -> bool:
    """Whether both columns are there, if some misspelling is allowed, or else the id and one of them."""
    keys = list(map(_key, names))
    near = [
        any(get_close_matches(_key(alias), keys, cutoff=0.75) for alias in _NAMES[column])
        for column in ("id", *SENTENCE_ROW)
    ]
    return sum(near) > 1


def check_one_label(place: str, names: Sequence[str], cells: Sequence[Any]) -> None:
    """A second column of labels may only repeat the first, which alone is read."""
    read = names.index(find_columns(names)["label"])
    kinds = (_key(names[read]), "label")
    for name, cell in zip(names, cells, strict=False):
        is_filled = cell is not None and str(cell).strip()
        if is_filled and _COPY_MARK.sub("", _key(name)) in kinds and str(cell).strip() != str(cells[read]).strip():
            raise CorpusError(
                f"{place}: a second column of labels, {name!r}, has {cell!r} where {names[read]!r} has "
                f"{cells[read]!r}. Keep one column, or give the other a different name."
            )


def _key(name: str) -> str:
    return re.sub(r"[\s_-]+", "", str(name).lower())
