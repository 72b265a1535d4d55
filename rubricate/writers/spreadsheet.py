"""CSV that a spreadsheet opens rightly."""

import csv
from collections.abc import Iterable
from typing import Any, TextIO

from .layout import Labelled, Layout
from .table_rows import table_rows
from .terminal import printable

_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def write_csv(output: TextIO, records: Iterable[Labelled], layout: Layout) -> None:
    write_csv_rows(output, table_rows(records, layout), layout)


def write_csv_rows(output: TextIO, rows: Iterable[Iterable[Any]], layout: Layout) -> None:
    output.write("\ufeff" * layout.byte_order_mark)
    # With all text in quotes, Excel does not take a header that starts with "ID" for a SYLK file.
    writer, is_terminal = csv.writer(output, quoting=csv.QUOTE_NONNUMERIC), output.isatty()
    for row in rows:
        writer.writerow([_as_text(cell, is_terminal) for cell in row])


def looks_like_formula(text: str) -> bool:
    return text.startswith(("\t", "\r")) or text.lstrip().startswith(_FORMULA_STARTS)


def _as_text(cell: Any, is_terminal: bool) -> Any:
    """An apostrophe keeps a cell from being run as a formula."""
    if not isinstance(cell, str):
        return cell
    cell = printable(cell) if is_terminal else cell.replace("\0", "\ufffd")
    return f"'{cell}" if looks_like_formula(cell) else cell
