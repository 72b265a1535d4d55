"""A workbook or CSV that is no list of texts, as one document: each sheet a heading, and each table a table."""

import datetime
from collections.abc import Iterable, Sequence
from itertools import chain
from statistics import median
from typing import Any

from rubricate_core.text.records import Record

from .columns import Columns, column_key, names_export, names_text
from .composing import Composer
from .options import InputError
from .source import Source

# A row's number and its cells.
Row = tuple[int, Sequence[Any]]

AS_DOCUMENT = "table"
ROWS_TRIED = 50
# A shorter description is one field among others, as in a price list.
_LEAST_TEXT_CHARS = 100


def may_be_document(source: Source) -> bool:
    options = source.options
    return options.input_format == AS_DOCUMENT or (options.full_text and not (options.text_column or options.id_column))


def lists_texts(source: Source, names: Sequence[str], rows: Sequence[Sequence[Any]]) -> bool:
    """Whether each of these first rows is a record, with its text in one column."""
    options = source.options
    if options.input_format == AS_DOCUMENT or not names_text(names, options):
        return False
    if options.input_format or names_text(names, options, surely=True) or not may_be_document(source):
        return True
    columns, keys = Columns.among(source.name, names, options), list(map(column_key, names))
    texts = [str(cell) for row in rows for key, cell in zip(keys, row, strict=False) if key in columns.texts and cell]
    loses_nothing = set(filter(None, keys)) <= columns.keys
    return loses_nothing or names_export(names) or (bool(texts) and median(map(len, texts)) >= _LEAST_TEXT_CHARS)


class TableDocument:
    def __init__(self, source: Source) -> None:
        self._source, self._composer, self._size = source, Composer(), 0

    def add_sheet(self, title: str, rows: Iterable[Row]) -> None:
        """A blank row ends a table, unless the rows below go on in its columns."""
        table: list[list[str]] = []
        last = 0
        for number, cells in rows:
            texts = list(map(_cell_text, cells))
            if not (filled := [text for text in texts if text]):
                continue
            if (size := self._size + sum(map(len, filled)) + 3 * len(texts)) > self._source.options.max_record_chars:
                raise InputError(f"{self._source.name}: {self._source.options.too_long}.")
            if not last:
                self._composer.heading(1, title)
            if table and number > last + 1 and not _goes_on(table, texts):
                self._add_table(table)
                table = []
            if len(filled) == 1 and not table:
                self._composer.paragraph(filled[0])
            else:
                table.append(texts)
            self._size, last = size, number
        self._add_table(table)

    def _add_table(self, rows: list[list[str]]) -> None:
        used = sorted({column for row in rows for column, text in enumerate(row) if text})
        self._composer.table([[row[column] if column < len(row) else "" for column in used] for row in rows])

    def record(self) -> Record:
        return Record(self._source.name, text=self._composer.text, blocks=self._composer.blocks)

    def __bool__(self) -> bool:
        return bool(self._composer.blocks)


def _goes_on(table: list[list[str]], row: list[str]) -> bool:
    """A header has no numbers, and a title no neighbours."""
    filled = {column for column, text in enumerate(row) if text}
    columns = {column for own in chain(table[:2], table[-1:]) for column, text in enumerate(own) if text}
    has_number, had_number = (any(text[:1].isdigit() for text in own) for own in (row, table[-1]))
    return len(filled) > 1 and filled <= columns and (has_number or (not had_number and filled == columns))


def _cell_text(cell: Any) -> str:
    if isinstance(cell, datetime.datetime):
        return str(cell.date() if cell.time() == datetime.time() else cell.replace(microsecond=0))
    if isinstance(cell, float):
        return f"{cell:.15g}"
    return "" if cell is None else str(cell).strip()
