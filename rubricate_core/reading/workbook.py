"""Workbooks. A sheet that lists texts gives a record a row. The other sheets make one document."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from itertools import chain, islice, repeat
from typing import IO, Any

from rubricate_core.text.records import Record

from . import old_workbooks
from .archives import as_input_error, has_member, open_archive
from .columns import Columns, column_key, describe_columns, names_export, names_id_or_title, names_text
from .delimited_rows import MOST_TITLE_ROWS
from .options import InputError
from .source import Source
from .table_documents import ROWS_TRIED, TableDocument, lists_texts, may_be_document

_FORMULA = re.compile(rb"<(?:\w+:)?f[ >/]")
_EXCELS_LAST_ROW = 1_048_576
_CONTROL_ESCAPE, _LINE_BREAK = re.compile("_x(00[01][0-9A-Fa-f])_"), re.compile("\r\n?|\v")

Row = tuple[int, tuple[Any, ...]]


class Uncomputed(str):
    """A blank in place of a formula's result."""

    fault = "a formula with no stored value, or with an error. Open the workbook in a spreadsheet, and save it"


def begins(source: Source) -> bool:
    return has_member(source, b"xl/")


def read(source: Source) -> Iterator[Record]:
    unread, document, has_records, is_export = dict[str, list[str]](), TableDocument(source), False, False
    for title, is_hidden, rows in _sheets(source):
        top: list[Row] = []
        # No further than need be, so that a fault below does not cost the rows above it.
        for row in islice(rows, MOST_TITLE_ROWS):
            top.append(row)
            if names_text(_names(row[1]), source.options) and names_id_or_title(_names(row[1])):
                break
        header = _find_header(source, top)
        names = _names(header[1] if header else max((cells for _, cells in top), key=_filled, default=()))
        if header and may_be_document(source) and not names_text(names, source.options, surely=True):
            top += islice(rows, ROWS_TRIED)
        below = top[top.index(header) + 1 :] if header else []
        if header and lists_texts(source, names, [cells for _, cells in below]):
            has_records, is_export = True, is_export or names_export(names)
            yield from _read_rows(source, f"{source.name}, sheet {title}", header[1], chain(below, rows))
        elif not may_be_document(source) or is_export:
            unread[title] = names
        elif is_hidden and top:
            source.notify(f"the sheet {title} is hidden, and is left out.")
        else:
            document.add_sheet(title, ((number, tuple(map(_unescape, cells))) for number, cells in chain(top, rows)))
    if document or (may_be_document(source) and not has_records):
        yield document.record()
    elif not has_records:
        Columns.among(source.name, max(unread.values(), key=len, default=[]), source.options)
    for title, names in unread.items():
        if names:
            source.notify(f"the sheet {title} has no text column, and is left out. {describe_columns(names)}")


def _sheets(source: Source) -> Iterator[tuple[str, bool, Iterator[Row]]]:
    """Each one's name, whether it is hidden, and its filled rows."""
    if old_workbooks.begins_xls(source) or old_workbooks.begins_ods(source):
        for title, is_hidden, rows in old_workbooks.read_sheets(source):
            numbered = enumerate((tuple(None if cell == "" else cell for cell in row) for row in rows), start=1)
            yield title, is_hidden, (row for row in numbered if _filled(row[1]))
        return
    with open_archive(source, "xlsx workbook") as file, closing(_open(file)) as workbook:
        for sheet, formulas in _with_formulas(file, workbook):
            cells = _filled_rows(f"{source.name}, sheet {sheet.title}", sheet, formulas)
            yield sheet.title, sheet.sheet_state != "visible", _named_faults(source, cells)


def _named_faults(source: Source, rows: Iterator[Row]) -> Iterator[Row]:
    with as_input_error(source, "xlsx workbook"):
        yield from rows


def sheet_rows(source: Source) -> Iterator[tuple[str, Iterator[tuple[int, list[str]]]]]:
    """Each sheet's place, and its filled rows as text, with their numbers."""
    with open_archive(source, "xlsx workbook") as file, closing(_open(file)) as workbook:
        for sheet, formulas in _with_formulas(file, workbook):
            # Our own list for the drop-down is no part of the data.
            if (sheet.title, sheet.sheet_state) != ("labels", "hidden"):
                rows = _filled_rows(place := f"{source.name}, sheet {sheet.title}", sheet, formulas)
                yield place, ((number, _names(tuple(map(_unescape, cells)))) for number, cells in rows)


def _open(file: IO[bytes], data_only: bool = True) -> Any:
    import openpyxl  # with defusedxml installed, it refuses XML entities

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about styles, which nothing here reads
        return openpyxl.load_workbook(file, read_only=True, data_only=data_only)


def _with_formulas(file: IO[bytes], workbook: Any) -> Iterator[tuple[Any, Any]]:
    """Each sheet's values and, if the workbook has any, its formulas. openpyxl reads one or the other."""
    with zipfile.ZipFile(file) as archive:
        parts = (archive.open(name) for name in archive.namelist() if "/worksheets/" in name)
        has_formulas = any(_FORMULA.search(block) for part in parts for block in iter(partial(part.read, 1 << 24), b""))
    return zip(workbook.worksheets, _open(file, False).worksheets if has_formulas else repeat(None), strict=False)


def _filled_rows(place: str, sheet: Any, formulas: Any) -> Iterator[Row]:
    for view in filter(None, (sheet, formulas)):
        view.reset_dimensions()  # some programs record too small a size
    written = formulas.iter_rows() if formulas else repeat(())
    # A program that computes nothing stores no value or 0, and asks for all to be computed on loading.
    stand_ins = (None, 0) if sheet.parent.calculation and sheet.parent.calculation.fullCalcOnLoad else (None,)
    for number, (row, as_written) in enumerate(zip(sheet.iter_rows(), written, strict=False), start=1):
        # openpyxl makes up every row that the file skips.
        if number > _EXCELS_LAST_ROW:
            raise InputError(f"{place} has a row beyond {_EXCELS_LAST_ROW:,}, which is Excel's last.")
        cells = list(map(_value, row))
        for column, (cell, formula) in enumerate(zip(row, as_written, strict=False)):
            if formula.data_type == "f" and cell.data_type == "n" and cell.value in stand_ins:
                cells[column] = Uncomputed()
        if _filled(tuple(cells)) or any(isinstance(cell, Uncomputed) for cell in cells):
            yield number, tuple(cells)


def _value(cell: Any) -> Any:
    if cell.data_type == "n" and cell.value is not None and cell.number_format.endswith("%"):
        return f"{100 * cell.value:.12g}%"
    return Uncomputed() if cell.data_type == "e" else cell.value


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
        record = columns.record(f"{place}, row {number}", values.get)
        if not record.text and any(isinstance(values.get(key), Uncomputed) for key in columns.texts):
            record = columns.record(f"{place}, row {number}", values.get, f"the text is {Uncomputed.fault}")
        yield record


def _unescape(cell: Any) -> Any:
    """A workbook writes a control character as `_x000D_`."""
    if not isinstance(cell, str) or "_x00" not in cell:
        return cell
    return _LINE_BREAK.sub("\n", _CONTROL_ESCAPE.sub(lambda found: chr(int(found[1], 16)), cell))


def _names(cells: tuple[Any, ...]) -> list[str]:
    return ["" if cell is None else cell if isinstance(cell, str) else str(cell) for cell in cells]


def _filled(cells: tuple[Any, ...]) -> int:
    return sum(bool(name.strip()) for name in _names(cells))
