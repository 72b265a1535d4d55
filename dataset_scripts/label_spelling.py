"""Labels typed by people: `Method`, `method` and `METHOD.` are one label, and `metods` is a slip."""

import logging
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile

from .schema import CorpusError, Row, row_labels

logger = logging.getLogger(__name__)

# A slip is so many times rarer than the label that it resembles. Shorter labels than this often differ by a letter.
_RARER, _SHORTEST_WITH_SLIPS = 5, 5


def unify_label_spelling(records: Sequence[Row]) -> None:
    """Give each label its commonest spelling, in place, and warn of every change."""
    counts = Counter(label for record in records for label in row_labels(record))
    commonest: dict[str, str] = {}
    spelling = {}
    for label, count in counts.most_common():
        spelling[label] = commonest.setdefault(label_key(label), label)
        if spelling[label] != label:
            logger.warning("%sReading the label %r as %r, %d times.", _place(label), label, spelling[label], count)
    for record in records:
        if "labels" in record:
            record["labels"] = [
                label if spelling.get(label, label) == label else spelling[label] for label in record["labels"]
            ]
        for section in record.get("sections", ()):
            if section["label"] and spelling[section["label"]] != section["label"]:
                section["label"] = spelling[section["label"]]


def refuse_slips(records: Sequence[Row]) -> None:
    counts = Counter(label for record in records for label in row_labels(record))
    for label, count in counts.items():
        for other, uses in counts.most_common():
            if uses >= _RARER * count and _is_slip(label_key(label), label_key(other)):
                raise CorpusError(
                    f"{_place(label)}the label {label!r} ({count} time{'s' * (count > 1)}) looks like a misspelling of "
                    f"{other!r} ({uses} times). Correct it, or give it a more different name."
                )


def label_key(label: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", label).casefold().rstrip(".:").split())


def _place(label: str) -> str:
    return f"{place}: " if (place := getattr(label, "place", "")) else ""


def _is_slip(label: str, other: str) -> bool:
    """Another number, other marks, or one letter added, lost, changed or moved."""
    if _stem(label) == _stem(other):
        return True
    start = _shared_start(label, other)
    end = _shared_start(label[start:][::-1], other[start:][::-1])
    own, theirs = label[start : len(label) - end], other[start : len(other) - end]
    # "Phase I" and "phase II", or "arm A" and "arm B", are no slips.
    word = other[other.rfind(" ", 0, start) + 1 :].partition(" ")[0]
    is_near = max(len(own), len(theirs)) == 1 or (len(own) == 2 and own == theirs[::-1])
    return is_near and (own + theirs).isalpha() and len(word) >= _SHORTEST_WITH_SLIPS


def _shared_start(label: str, other: str) -> int:
    return sum(takewhile(bool, map(str.__eq__, label, other)))


def _stem(label: str) -> str:
    letters = "".join(own for own in label if own not in " _-")
    return letters.removesuffix("s").removesuffix("ie").removesuffix("y") if len(letters) > 3 else letters
