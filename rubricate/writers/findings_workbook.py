"""`find`'s workbook. It holds each document's text too, so that it can be learnt from wherever it goes."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any, TextIO

from openpyxl.styles import PatternFill

from rubricate_core.finding.corrected_workbook import ANSWERS, LABELS, PASSAGES, TEXTS
from rubricate_core.finding.verdicts import UNSURE

from .findings import PASSAGE_HEADER, answer_header, answer_row, answer_text, passage_rows
from .layout import FINDINGS, Labelled, Layout
from .sheets import ROWS_A_SHEET, SHADE, new_cell, new_sheet, new_workbook
from .workbook import column_width

_ANSWER_WIDTH, _NAME_WIDTH = 60, 24
# A row shows about so much, and a cell holds far more.
_CHARS_A_ROW, _MOST_ANSWER_CHARS = 2000, 16_000


def write_findings_workbook(output: TextIO, records: Iterable[Labelled], layout: Layout) -> None:
    header, uses, rows = [*answer_header(layout), "checked"], Counter[str](), Counter[str]()
    shade = PatternFill("solid", fgColor=SHADE)

    def add(sheet: Any, row: Iterable[Any]) -> None:
        rows[sheet.title] += 1
        if rows[sheet.title] >= ROWS_A_SHEET:
            raise ValueError("That is too much for one workbook. Write CSV, JSON Lines or Parquet.")
        sheet.append([cell if hasattr(cell, "fill") else new_cell(sheet, cell) for cell in row])

    with new_workbook(output) as book:
        widths = [_NAME_WIDTH] * 2 + [_ANSWER_WIDTH] * len(layout.labels) + [_NAME_WIDTH] * 3
        answers = new_sheet(book, ANSWERS, header, widths, frozen="B2")
        passages = new_sheet(book, PASSAGES, PASSAGE_HEADER, [column_width(name, layout) for name in PASSAGE_HEADER])
        texts = new_sheet(book, TEXTS, ["id", "start", "text", "headings"], [_NAME_WIDTH, 10, 160, _NAME_WIDTH])
        for record in records:
            # The id ties the sheets together, and two exports may use the same.
            uses[record["id"]] += 1
            record = {**record, "id": record["id"] + f" ({uses[record['id']]})" * (uses[record["id"]] > 1)}
            cells = [new_cell(answers, answer_text(finding)[:_MOST_ANSWER_CHARS]) for finding in record[FINDINGS]]
            for cell, finding in zip(cells, record[FINDINGS], strict=True):
                if finding["status"] == UNSURE:
                    cell.fill = shade
            add(answers, answer_row(record, [cell or "" for cell in cells], layout))
            for row in passage_rows(record):
                add(passages, row)
            for row in (
                _text_rows(record["document"]["text"], record["document"]["headings"]) if "document" in record else ()
            ):
                add(texts, [record["id"], *row])
        if any(layout.descriptions.values()):
            labels = new_sheet(book, LABELS, ["label", "description"], [_NAME_WIDTH, _ANSWER_WIDTH])
            for pair in layout.descriptions.items():
                add(labels, pair)


def _text_rows(text: str, headings: list[list[int]]) -> Iterator[list[Any]]:
    """Each row ends with a line or a word, where it can. A workbook would not keep a carriage return."""
    text, edges = text.replace("\r\n", " \n").replace("\r", "\n").replace("\f", "\n"), [0]
    while (limit := edges[-1] + _CHARS_A_ROW) < len(text):
        found = (text.rfind(mark, edges[-1] + _CHARS_A_ROW // 4, limit) for mark in ("\n", ". ", " "))
        edges.append(next((at + 1 for at in found if at > 0), limit))
    for start, end in pairwise([*edges, len(text)] if text.strip() else []):
        own = [heading for heading in headings if start <= heading[0] < end]
        yield [start, text[start:end], json.dumps(own) if own else ""]
