"""An Excel workbook with wrapped cells and a frozen header, in which text stays text."""

import errno
import io
import logging
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, TextIO

from .layout import DOUBT_BELOW, Labelled, Layout
from .spreadsheet import looks_like_formula
from .table_rows import table_rows

logger = logging.getLogger(__name__)

ROWS_A_SHEET = 1_048_576
_LONGEST_INLINE_LIST, _LEAST_SURE_ROWS = 250, 10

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
        if not layout.wide:
            _ease_correcting(sheet, header, choices)
        sheet.append([cell(sheet, name, is_header=True) for name in header])
        return sheet

    rows = table_rows(records, layout)
    header, least_sure = next(rows), list[tuple[float, int]]()
    # Excel takes a short list in place, and any other only from cells.
    names = ",".join(layout.labels)
    is_plain = len(names) < _LONGEST_INLINE_LIST and all(label.replace(" ", "").isalnum() for label in layout.labels)
    choices = f'"{names}"' if is_plain else f"labels!$A$1:$A${len(layout.labels)}"
    # A zip file that fails on the disk would complain again when it is collected.
    packed = io.BytesIO()
    try:
        sheet = new_sheet()
        for number, row in enumerate(rows):
            if number and not number % (ROWS_A_SHEET - 1):
                sheet = new_sheet()
            sheet.append([cell(sheet, value) for value in row])
            if not layout.wide and number < ROWS_A_SHEET - 1 and (score := row[header.index("score")]) != "":
                least_sure[:] = sorted([*least_sure, (score, number + 2)])[:_LEAST_SURE_ROWS]
        if not (layout.wide or is_plain):
            (sheet := book.create_sheet("labels")).sheet_state = "hidden"
            for label in layout.labels:
                sheet.append([cell(sheet, label)])
        book.save(packed)
    except BaseException as error:
        for sheet in book.worksheets:
            with suppress(Exception):
                sheet.close()
        if isinstance(error, SerialisationError):  # the rows wait in a temporary file
            raise OSError(errno.ENOSPC, f"{os.strerror(errno.ENOSPC)} for a temporary file ({error})") from error
        raise
    output.buffer.write(packed.getbuffer())
    if doubtful := [str(row) for score, row in least_sure if score < DOUBT_BELOW]:
        logger.warning("The least sure rows are %s. The workbook shades the least sure tenth.", ", ".join(doubtful))


def _ease_correcting(sheet: Any, header: list[str], choices: str) -> None:
    """A drop-down list that also takes a new label, the lowest scores shaded, and a filter to sort by them."""
    from openpyxl.formatting.rule import Rule
    from openpyxl.styles import PatternFill
    from openpyxl.styles.differential import DifferentialStyle
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.datavalidation import DataValidation

    label, score = (get_column_letter(header.index(name) + 1) for name in ("label", "score"))
    cells = f"{label}2:{label}{ROWS_A_SHEET}"
    sheet.data_validations.append(
        DataValidation(type="list", formula1=choices, sqref=cells, allow_blank=True, showErrorMessage=False)
    )
    shade = DifferentialStyle(fill=PatternFill(bgColor="FFE699"))
    lowest = Rule("top10", rank=10, percent=True, bottom=True, dxf=shade)
    sheet.conditional_formatting.add(f"{score}2:{score}{ROWS_A_SHEET}", lowest)
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(header))}{ROWS_A_SHEET}"


def _width(column: str, layout: Layout) -> int:
    if layout.wide and column in layout.label_columns:
        return _LABEL_WIDTH
    return _WIDTHS.get(column, _NUMBER_WIDTH if column in _NUMBER_COLUMNS else _OTHER_WIDTH)
