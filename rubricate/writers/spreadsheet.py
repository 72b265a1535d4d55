"""CSV that a spreadsheet opens rightly."""

import csv
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import Any, TextIO

from .layout import Labelled, Layout

_FORMULA_STARTS = tuple("=+-@＝＋－＠")
# Excel spills what exceeds 32,767 UTF-16 units over the next rows, and one is kept for the apostrophe.
_CELL_UNITS = 32_766


def write_csv(output: TextIO, records: Iterable[Labelled], layout: Layout) -> None:
    output.write("\ufeff" * layout.byte_order_mark)
    # With all text in quotes, Excel does not take a header that starts with "ID" for a SYLK file.
    writer = csv.writer(output, quoting=csv.QUOTE_NONNUMERIC)
    span_columns = ["label", "score", "start", "end", "text", *["headings"] * (layout.key == "sections")]
    columns = layout.shown_labels if layout.wide else span_columns
    writer.writerow(map(_as_text, ["id", "title", *columns, "error"]))
    for record in records:
        if layout.wide:
            rows = [list(layout.by_label(record).values())]
        else:
            rows = [[_span_cell(span[column]) for column in columns] for span in layout.spans(record)]
        for cells in rows or [[""] * len(columns)]:
            for row in _within_cell_limit([record["title"], *cells, record.get("error", "")]):
                writer.writerow(map(_as_text, [record["id"], *row]))


def _span_cell(value: Any) -> Any:
    if isinstance(value, float):
        return round(value, 4)
    return ", ".join(value) if isinstance(value, list) else value


def _as_text(cell: Any) -> Any:
    """An apostrophe keeps a cell from being run as a formula."""
    if not isinstance(cell, str):
        return cell
    cell = cell.replace("\0", "\ufffd")
    return f"'{cell}" if cell.startswith(("\t", "\r")) or cell.lstrip().startswith(_FORMULA_STARTS) else cell


def _within_cell_limit(cells: list[Any]) -> Iterator[tuple[Any, ...]]:
    """The row, and further ones that hold only the rest of its overlong cells."""
    return zip_longest(*(_parts(cell) if isinstance(cell, str) else [cell] for cell in cells), fillvalue="")


def _parts(text: str) -> list[str]:
    size = _CELL_UNITS if text.isascii() or max(text) <= "\uffff" else _CELL_UNITS // 2
    return [text[start : start + size] for start in range(0, len(text), size)] or [""]
