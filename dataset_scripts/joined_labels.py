"""Cells with several labels, such as "population, intervention"."""

import logging
import re
from collections.abc import Iterator, Sequence

from .corpus_formats.rows import Label
from .label_spelling import label_key
from .schema import CorpusError, Row, row_labels

logger = logging.getLogger(__name__)

_LIST_MARK, _ANY_JOINT = re.compile(r"[,;|\n，、；]"), re.compile(r"[,;|\n，、；/+&]|\band\b")


def split_joined_labels(rows: Sequence[Row]) -> None:
    """In place, a sentence's first label gets the rest as its `others`."""
    parts = dict(_joined(rows))
    for row in rows:
        for index, cell in enumerate(row.get("labels", ())):
            if cell in parts:
                row["labels"][index] = label = Label(parts[cell][0])
                label.place, label.others = getattr(cell, "place", ""), parts[cell][1:]


def refuse_joined_labels(rows: Sequence[Row]) -> None:
    for cell, parts in _joined(rows):
        raise CorpusError(
            f"{getattr(cell, 'place', 'A row')}: {str(cell)!r} is {len(parts)} labels, and only `rubricate fit` "
            "for roles takes more than one. Choose one, or give the class another name."
        )


def _joined(rows: Sequence[Row]) -> Iterator[tuple[str, list[str]]]:
    """A name may hold a comma too, as "signs, symptoms" does. What other cells hold alone tells the two apart."""
    cells = dict.fromkeys(label for row in rows for label in row_labels(row))
    alone = {label_key(cell): str(cell) for cell in reversed(cells)}
    # Headings are often lists, so for sections one known part is not enough.
    tests = [(_ANY_JOINT, all)] + [(_LIST_MARK, any)] * any("labels" in row for row in rows)
    for cell in cells:
        for joint, enough in tests:
            parts = [part.strip() for part in joint.split(cell) if part.strip()]
            if len(parts) > 1 and enough(label_key(part) in alone for part in parts):
                yield cell, list(dict.fromkeys(alone.get(label_key(part), part) for part in parts))
                break
        else:
            if _LIST_MARK.search(cell):
                logger.warning("%r is read as one label, since no row has a part of it alone.", str(cell))
