"""Read the answers back from a workbook that `find` wrote, and a person has corrected."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from rubricate_core.reading.options import InputError
from rubricate_core.reading.source import Source
from rubricate_core.reading.workbook import Uncomputed, sheet_rows

from .examples import Example, Examples, Span, with_headings
from .verdicts import UNSURE

# The sheets, and those of the first one's columns that are no labels.
ANSWERS, PASSAGES, TEXTS, LABELS = "answers", "passages", "texts", "questions"
OWN_COLUMNS = ("id", "title", "source", "checked", "error")
LABEL_MARK, NO_TEXT = " (label)", "(no text)"

_PLACE = re.compile(r"\s*\((?:pages? [\d-]+|at [\d:]+)\)\s*$")
_SAYS_ABSENT = re.compile(r"\W*(?:absent|none|no|n/?a|not (?:found|present)|missing)?\W*", re.IGNORECASE)
_SAYS_NO = ("", "no", "n", "false", "0")
_LETTER, _BREAK = re.compile(r"[^\W_]"), re.compile(r"\n\s*\n|\.\.\.|…")

Table = list[tuple[str, dict[str, str]]]


def read_corrected_workbook(source: Source) -> Examples:
    """Rows that are checked, or have a changed cell, count. With none, the sure cells of all do."""
    sheets = {place.rpartition(", sheet ")[2]: _table(place, rows) for place, rows in sheet_rows(source)}
    if not {ANSWERS, PASSAGES, TEXTS} <= sheets.keys():
        raise InputError(
            f"{source.name} must be a workbook from `find`, with its sheets {ANSWERS}, {PASSAGES} and {TEXTS}."
        )
    described = {row.get("label", ""): row.get("description", "") for _, row in sheets.get(LABELS, ())}
    texts, offered = _by_id(sheets[TEXTS]), _by_id(sheets[PASSAGES])
    labels, reviewed, others = dict[str, str](), list[Example](), list[Example]()
    for place, row in sheets[ANSWERS]:
        cells = {name.removesuffix(LABEL_MARK): cell for name, cell in row.items() if name and name not in OWN_COLUMNS}
        labels |= {name: described.get(name, "") for name in cells}
        if row.get("id", "") in texts:
            example, is_reviewed = _example(place, row, cells, texts[row["id"]], offered[row["id"]])
            (reviewed if is_reviewed else others).append(example)
        elif any(cell.strip() and cell != NO_TEXT for cell in cells.values()):
            raise InputError(f"{place}: the sheet {TEXTS} has no document with the id {row.get('id', '')!r}.")
    if others:
        source.notify(
            f"{len(others)} of its rows are neither changed nor marked as checked, and are left out."
            if reviewed
            else "no row is changed or marked as checked, so all its cells but the unsure ones are taken as right."
        )
    return Examples(labels, reviewed or others)


def _table(place: str, rows: Iterable[tuple[int, list[str]]]) -> Table:
    header, table = list[str](), Table()
    for number, cells in rows:
        if not header:
            header = [name.strip() for name in cells] if {"id", "label"} & set(cells) else []
            continue
        for name, cell in zip(header, cells, strict=False):
            if isinstance(cell, Uncomputed):
                raise InputError(f"{place}, row {number}: {name} is {cell.fault}.")
        table.append((f"{place}, row {number}", dict(zip(header, [*cells, *[""] * len(header)], strict=False))))
    return table


def _by_id(table: Table) -> dict[str, list[dict[str, str]]]:
    rows = defaultdict[str, list[dict[str, str]]](list)
    for _, row in table:
        rows[row.get("id", "")].append(row)
    return rows


def _example(
    place: str,
    row: Mapping[str, str],
    cells: Mapping[str, str],
    parts: list[dict[str, str]],
    offered: list[dict[str, str]],
) -> tuple[Example, bool]:
    text, headings = "", []
    for part in sorted(parts, key=lambda part: int(part["start"])):
        text = text.ljust(int(part["start"])) + part["text"]
        headings += json.loads(part.get("headings") or "[]")
    is_checked, answers, unconfirmed = row.get("checked", "").strip().lower() not in _SAYS_NO, {}, []
    has_change = False
    for label, cell in cells.items():
        first = next((one for one in offered if one["label"] == label and one["rank"] in ("", "1")), {})
        words = _PLACE.sub("", cell)
        is_ours = bool(first) and _letters(words) == _letters(first["text"])
        if is_ours and not (is_checked or first.get("decided_by") == "examples"):
            if first["status"] == UNSURE:
                continue
            unconfirmed.append(label)
        # A column that she has added says nothing of the rows in which it is empty.
        has_change = (
            has_change or not (is_ours or (not first and not cell.strip())) or first.get("decided_by") == "examples"
        )
        if is_ours and first["text"]:
            answers[label] = [(int(first["start"]), min(int(first["end"]), len(text)))]
        elif first or cell.strip() or is_checked:
            answers[label] = [] if _SAYS_ABSENT.fullmatch(words) else _located(f"{place}, column {label}", words, text)
    return Example(with_headings(text, headings), answers, unconfirmed), is_checked or has_change


def _letters(text: str) -> str:
    return "".join(_LETTER.findall(text)).lower()


def _located(place: str, words: str, text: str) -> list[Span]:
    """Spaces, marks and capitals may differ. A blank line or an ellipsis parts several passages."""
    offsets = [found.start() for found in _LETTER.finditer(text) for _ in found[0].lower()]
    letters, spans = _letters(text), []
    for part in [words] if _letters(words) in letters else _BREAK.split(words):
        if wanted := _letters(_PLACE.sub("", part)):
            if (at := letters.find(wanted)) < 0:
                raise InputError(
                    f"{place}: the document does not say {' '.join(part.split())[:80]!r}. Copy its own words, "
                    "or empty the cell if it has no answer."
                )
            start, end = offsets[at], offsets[at + len(wanted) - 1] + 1
            spans.append((start, end + (text[end : end + 1] == part.rstrip()[-1:] and not part.rstrip()[-1].isalnum())))
    return spans
