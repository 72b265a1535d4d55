"""An Excel workbook with wrapped cells and a frozen header, in which text stays text."""

import errno
import io
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, TextIO

from .layout import Labelled, Layout
from .spreadsheet import looks_like_formula
from .table_rows import table_rows

ROWS_A_SHEET = 1_048_576

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# Excel reads `_x0041_` as "A".
_ESCAPE_LOOKALIKE = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")
_WIDTHS = {"text": 90, "title": 36, "authors": 28, "path": 36, "context": 36, "keywords": 36, "section_title": 28}
_NUMBER_COLUMNS = ("score", "start", "end", "year", "first_page", "last_page", "seconds")
_LABEL_WIDTH, _NUMBER_WIDTH, _OTHER_WIDTH = 55, 10, 18


def write_workbook(output: TextIO, records: Iterable[Labelled], layout: Layout) -> None:
    from lxml.etree import SerialisationError
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Alignment, Font
    from openpyxl.utils import get_column_letter

    book, wrapped = Workbook(write_only=True), Alignment(wrap_text=True, vertical="top")
    book.properties.creator = "rubricate"

    def cell(sheet: Any, value: Any, is_header: bool = False) -> Any:
        if value == "":
            return None
        if not isinstance(value, str):
            made = WriteOnlyCell(sheet, value)
        else:
            made = WriteOnlyCell(sheet, _ESCAPE_LOOKALIKE.sub("_x005F_", _NOT_IN_XML.sub("\ufffd", value)))
            made.data_type, made.quotePrefix = "s", looks_like_formula(value)
        made.alignment = wrapped
        if is_header:
            made.font = Font(bold=True)
        return made

    def new_sheet() -> Any:
        sheet = book.create_sheet(f"{layout.key} {len(book.worksheets) + 1}".removesuffix(" 1"))
        sheet.freeze_panes = "A2"
        for number, name in enumerate(header, start=1):
            sheet.column_dimensions[get_column_letter(number)].width = _width(name, layout)
        sheet.append([cell(sheet, name, is_header=True) for name in header])
        return sheet

    rows = table_rows(records, layout)
    header = next(rows)
    # A zip file that fails on the disk would complain again when it is collected.
    packed = io.BytesIO()
    try:
        sheet = new_sheet()
        for number, row in enumerate(rows):
            if number and not number % (ROWS_A_SHEET - 1):
                sheet = new_sheet()
            sheet.append([cell(sheet, value) for value in row])
        book.save(packed)
    except BaseException as error:
        for sheet in book.worksheets:
            with suppress(Exception):
                sheet.close()
        if isinstance(error, SerialisationError):  # the rows wait in a temporary file
            raise OSError(errno.ENOSPC, f"{os.strerror(errno.ENOSPC)} for a temporary file ({error})") from error
        raise
    output.buffer.write(packed.getbuffer())


def _width(column: str, layout: Layout) -> int:
    if layout.wide and column in layout.labels:
        return _LABEL_WIDTH
    return _WIDTHS.get(column, _NUMBER_WIDTH if column in _NUMBER_COLUMNS else _OTHER_WIDTH)
