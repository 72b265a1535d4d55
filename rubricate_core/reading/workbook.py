"""Excel workbooks. Each sheet that has a text column is read."""

import re
import warnings
from collections.abc import Iterator
from contextlib import closing
from itertools import chain, islice
from typing import IO, Any

from rubricate_core.text.records import Record

from .archives import has_member, open_archive
from .columns import Columns, column_key, describe_columns, names_id_or_title, names_text
from .delimited_rows import MOST_TITLE_ROWS
from .options import InputError
from .source import Source

_EXCELS_LAST_ROW = 1_048_576
_CONTROL_ESCAPE, _LINE_BREAK = re.compile("_x(00[01][0-9A-Fa-f])_"), re.compile("\r\n?|\v")

Row = tuple[int, tuple[Any, ...]]


def begins(source: Source) -> bool:
    return has_member(source, b"xl/")


def read(source: Source) -> Iterator[Record]:
    with open_archive(source, "xlsx workbook") as file, closing(_open(file)) as workbook:
        unread: dict[str, list[str]] = {}
        for sheet in workbook.worksheets:
            place = f"{source.name}, sheet {sheet.title}"
            rows = _filled_rows(place, sheet)
            top: list[Row] = []
            # No further than need be, so that a fault below does not cost the rows above it.
            for row in islice(rows, MOST_TITLE_ROWS):
                top.append(row)
                if names_text(_names(row[1]), source.options) and names_id_or_title(_names(row[1])):
                    break
            if header := _find_header(source, top):
                yield from _read_rows(source, place, header[1], chain(top[top.index(header) + 1 :], rows))
            else:
                unread[sheet.title] = _names(max((cells for _, cells in top), key=_filled, default=()))
        if len(unread) == len(workbook.worksheets):
            Columns.among(source.name, max(unread.values(), key=len, default=[]), source.options)
        for title, names in unread.items():
            if names:
                source.notify(f"the sheet {title} has no text column, and is left out. {describe_columns(names)}")


def sheet_rows(source: Source) -> Iterator[tuple[str, Iterator[tuple[int, list[str]]]]]:
    """Each sheet's place, and its filled rows as text, with their numbers."""
    with open_archive(source, "xlsx workbook") as file, closing(_open(file)) as workbook:
        for sheet in workbook.worksheets:
            place = f"{source.name}, sheet {sheet.title}"
            yield place, ((number, _names(tuple(map(_unescape, own)))) for number, own in _filled_rows(place, sheet))


def _open(file: IO[bytes]) -> Any:
    import openpyxl  # with defusedxml installed, it refuses XML entities

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about styles, which nothing here reads
        return openpyxl.load_workbook(file, read_only=True, data_only=True)


def _filled_rows(place: str, sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs record too small a size
    for number, cells in enumerate(sheet.iter_rows(values_only=True), start=1):
        # openpyxl makes up every row that the file skips.
        if number > _EXCELS_LAST_ROW:
            raise InputError(f"{place} has a row beyond {_EXCELS_LAST_ROW:,}, which is Excel's last.")
        if cells and _filled(cells):
            yield number, cells


def _find_header(source: Source, top: list[Row]) -> Row | None:
    """A title row may be the one word "Abstracts". Under a row as wide as itself, "Abstract" is a value."""
    headers = [
        row
        for index, row in enumerate(top)
        if names_text(_names(row[1]), source.options)
        and all(_filled(cells) < max(_filled(row[1]), 2) for _, cells in top[:index])
    ]
    return next((row for row in headers if names_id_or_title(_names(row[1]))), headers[0] if headers else None)


def _read_rows(source: Source, place: str, header: tuple[Any, ...], rows: Iterator[Row]) -> Iterator[Record]:
    names = _names(header)
    columns, keys = Columns.among(place, names, source.options), [column_key(name) for name in names]
    for number, cells in rows:
        values = dict(reversed(list(zip(keys, map(_unescape, cells), strict=False))))
        yield columns.record(f"{place}, row {number}", values.get)


def _unescape(cell: Any) -> Any:
    """A workbook writes a control character as `_x000D_`."""
    if not isinstance(cell, str) or "_x00" not in cell:
        return cell
    return _LINE_BREAK.sub("\n", _CONTROL_ESCAPE.sub(lambda found: chr(int(found[1], 16)), cell))


def _names(cells: tuple[Any, ...]) -> list[str]:
    return ["" if cell is None else str(cell) for cell in cells]


def _filled(cells: tuple[Any, ...]) -> int:
    return sum(bool(name.strip()) for name in _names(cells))
