"""What all our workbooks share: wrapped cells and a frozen header, in which text stays text."""

import errno
import io
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, TextIO

from lxml.etree import SerialisationError
from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment, Font
from openpyxl.utils import get_column_letter

from .spreadsheet import looks_like_formula

ROWS_A_SHEET, SHADE = 1_048_576, "FFE699"

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# Excel reads `_x0041_` as "A".
_ESCAPE_LOOKALIKE = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")
_WRAPPED = Alignment(wrap_text=True, vertical="top")


@contextmanager
def new_workbook(output: TextIO) -> Iterator[Any]:
    book = Workbook(write_only=True)
    book.properties.creator = "rubricate"
    # A zip file that fails on the disk would complain again when it is collected.
    packed = io.BytesIO()
    try:
        yield book
        book.save(packed)
    except BaseException as error:
        for sheet in book.worksheets:
            with suppress(Exception):
                sheet.close()
        if isinstance(error, SerialisationError):  # the rows wait in a temporary file
            raise OSError(errno.ENOSPC, f"{os.strerror(errno.ENOSPC)} for a temporary file ({error})") from error
        raise
    output.buffer.write(packed.getbuffer())


def new_sheet(book: Any, title: str, header: Sequence[str], widths: Sequence[int], frozen: str = "A2") -> Any:
    sheet = book.create_sheet(title)
    sheet.freeze_panes = frozen
    for number, width in enumerate(widths, start=1):
        sheet.column_dimensions[get_column_letter(number)].width = width
    cells = [new_cell(sheet, name) for name in header]
    for cell in cells:
        cell.font = Font(bold=True)
    sheet.append(cells)
    return sheet


def new_cell(sheet: Any, value: Any) -> Any:
    if value == "":
        return None
    if not isinstance(value, str):
        cell = WriteOnlyCell(sheet, value)
    else:
        cell = WriteOnlyCell(sheet, _ESCAPE_LOOKALIKE.sub("_x005F_", _NOT_IN_XML.sub("\ufffd", value)))
        cell.data_type, cell.quotePrefix = "s", looks_like_formula(value)
    cell.alignment = _WRAPPED
    return cell
