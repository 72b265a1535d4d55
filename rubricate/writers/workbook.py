"""A workbook of sentences or sections, in which the labels are easy to correct."""

import logging
from collections.abc import Iterable
from typing import Any, TextIO

from openpyxl.formatting.rule import Rule
from openpyxl.styles import PatternFill
from openpyxl.styles.differential import DifferentialStyle
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from .layout import DOUBT_BELOW, Labelled, Layout
from .sheets import ROWS_A_SHEET, SHADE, new_cell, new_sheet, new_workbook
from .table_rows import table_rows

logger = logging.getLogger(__name__)

_LONGEST_INLINE_LIST, _LEAST_SURE_ROWS = 250, 10
_WIDTHS = {
    "text": 90,
    "title": 36,
    "authors": 28,
    "path": 36,
    "context": 36,
    "keywords": 36,
    "section_title": 28,
    "summary": 55,
}
_NUMBER_COLUMNS = ("score", "start", "end", "year", "first_page", "last_page", "seconds")
_LABEL_WIDTH, _NUMBER_WIDTH, _OTHER_WIDTH = 55, 10, 18


def write_workbook(output: TextIO, records: Iterable[Labelled], layout: Layout) -> None:
    def next_sheet() -> Any:
        title = f"{layout.key} {len(book.worksheets) + 1}".removesuffix(" 1")
        sheet = new_sheet(book, title, header, [column_width(name, layout) for name in header])
        if not layout.wide:
            _ease_correcting(sheet, header, choices)
        return sheet

    rows = table_rows(records, layout)
    header, least_sure = next(rows), list[tuple[float, int]]()
    # Excel takes a short list in place, and any other only from cells.
    names = ",".join(layout.labels)
    is_plain = len(names) < _LONGEST_INLINE_LIST and all(label.replace(" ", "").isalnum() for label in layout.labels)
    choices = f'"{names}"' if is_plain else f"labels!$A$1:$A${len(layout.labels)}"
    with new_workbook(output) as book:
        sheet = next_sheet()
        for number, row in enumerate(rows):
            if number and not number % (ROWS_A_SHEET - 1):
                sheet = next_sheet()
            sheet.append([new_cell(sheet, value) for value in row])
            if not layout.wide and number < ROWS_A_SHEET - 1 and (score := row[header.index("score")]) != "":
                least_sure[:] = sorted([*least_sure, (score, number + 2)])[:_LEAST_SURE_ROWS]
        if not (layout.wide or is_plain):
            (sheet := book.create_sheet("labels")).sheet_state = "hidden"
            for label in layout.labels:
                sheet.append([new_cell(sheet, label)])
    if doubtful := [str(row) for score, row in least_sure if score < DOUBT_BELOW]:
        logger.warning("The least sure rows are %s. The workbook shades the least sure tenth.", ", ".join(doubtful))


def _ease_correcting(sheet: Any, header: list[str], choices: str) -> None:
    """A drop-down list that also takes a new label, the lowest scores shaded, and a filter to sort by them."""
    label, score = (get_column_letter(header.index(name) + 1) for name in ("label", "score"))
    cells = f"{label}2:{label}{ROWS_A_SHEET}"
    sheet.data_validations.append(
        DataValidation(type="list", formula1=choices, sqref=cells, allow_blank=True, showErrorMessage=False)
    )
    shade = DifferentialStyle(fill=PatternFill(bgColor=SHADE))
    lowest = Rule("top10", rank=10, percent=True, bottom=True, dxf=shade)
    sheet.conditional_formatting.add(f"{score}2:{score}{ROWS_A_SHEET}", lowest)
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(header))}{ROWS_A_SHEET}"


def column_width(column: str, layout: Layout) -> int:
    if layout.wide and column in layout.label_columns:
        return _LABEL_WIDTH
    return _WIDTHS.get(column, _NUMBER_WIDTH if column in _NUMBER_COLUMNS else _OTHER_WIDTH)
