"""The rows that CSV and workbooks share. Columns that are newer than `error` follow it, so older ones stay put."""

from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import Any

from .layout import PATH_SEPARATOR, Labelled, Layout

# Excel spills what exceeds 32,767 UTF-16 units over the next rows, and one is kept for an apostrophe.
_CELL_UNITS = 32_766
_SECTION_COLUMNS = ["section_title", "path", "first_page", "last_page", "seconds"]
_CONTEXT_COLUMNS = ["context", "keywords", "parent_start", "parent_end"]
# For each of these options, its columns come last.
_LAST_COLUMNS = {"return_context": "chunk_id", "llm": "titled_by", "summaries": "summary"}


def table_rows(records: Iterable[Labelled], layout: Layout) -> Iterator[list[Any]]:
    """The header first. Every record has a row, even one with nothing to show."""
    is_sections = layout.key == "sections"
    first, later = ["label", "score", "start", "end", "text", *["headings"] * is_sections], []
    if layout.wide:
        first = layout.shown_labels
    elif is_sections:
        later = _SECTION_COLUMNS + _CONTEXT_COLUMNS * bool(layout.options.get("return_context"))
    last = [column for option, column in _LAST_COLUMNS.items() if layout.options.get(option) and not layout.wide]
    names = layout.label_columns if layout.wide else first
    yield ["id", "title", *names, "error", *later, *layout.record_columns, *last]
    for record in records:
        error, about = record.get("error", ""), layout.about(record).values()
        for values in [layout.by_label(record)] if layout.wide else map(_span_cells, layout.spans(record) or [{}]):
            before, after, end = ([values.get(column, "") for column in columns] for columns in (first, later, last))
            for row in within_cell_limit([record["title"], *before, error, *after, *about, *end]):
                yield [record["id"], *row]


def _span_cells(span: dict[str, Any]) -> dict[str, Any]:
    cells = {name: round(value, 4) if isinstance(value, float) else value for name, value in span.items()}
    if "path" in span:
        cells |= {
            "section_title": span["title"],
            "path": PATH_SEPARATOR.join(span["path"]),
            "chunk_id": span.get("id", ""),
        }
        cells |= {name: ", ".join(span.get(name, ())) for name in ("headings", "keywords")}
        cells |= zip(("first_page", "last_page"), span.get("pages", ()), strict=False)
        cells |= zip(("parent_start", "parent_end"), span.get("parent", ()), strict=False)
    return cells


def within_cell_limit(cells: list[Any]) -> Iterable[Iterable[Any]]:
    """The row, and further ones that hold only the rest of its overlong cells."""
    if all(not isinstance(cell, str) or len(cell) <= _CELL_UNITS // 2 for cell in cells):
        return [cells]
    return zip_longest(*(_parts(cell) if isinstance(cell, str) else [cell] for cell in cells), fillvalue="")


def _parts(text: str) -> list[str]:
    size = _CELL_UNITS if text.isascii() or max(text) <= "\uffff" else _CELL_UNITS // 2
    return [text[start : start + size] for start in range(0, len(text), size)] or [""]
