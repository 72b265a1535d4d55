"""CSV, TSV and Web of Science's tables: a row is a record, or else the table is a document."""

import csv
from collections.abc import Iterator
from functools import partial
from itertools import islice

from rubricate_core.text.paragraph_spans import is_closed
from rubricate_core.text.records import Record

from .columns import Columns, column_key, names_id_or_title, names_text
from .delimited_rows import CUT_OFF, DELIMITERS, Header, Row, Rows, find_header
from .options import InputError
from .source import Source
from .table_documents import ROWS_TRIED, TableDocument, lists_texts, may_be_document
from .transcripts import as_captions, names_captions, transcript_record

_TABLE_SUFFIXES = (".csv", ".tsv", ".tab")
_WHISPER_COLUMNS = ["start", "end", "text"]
_LONGEST_NAME, _MOST_TITLE_CHARS, _ROWS_TO_CHECK = 80, 600, 200


def begins(source: Source) -> bool:
    """Its name says so; or it starts with a header, and the rest is rows."""
    header = _header(source)
    if header is None:
        return False
    if source.options.text_column:
        return True
    has_text, has_id = names_text(header.names, source.options), names_id_or_title(header.names)
    are_names = sum(len(name) <= _LONGEST_NAME and not name.endswith(".") for name in header.names) >= 0.8 * len(
        header.names
    )
    if source.suffix in _TABLE_SUFFIXES:
        return has_text or (are_names and (header.width > 1 or header.names[0].count(" ") < 3))
    # "Images, text, and sound" is no header, nor is a row of a Markdown table.
    is_markdown = header.delimiter == "|" and (header.is_spaced or not header.names[0])
    if not are_names or is_markdown or len(header.names) < 2 or not (has_id or (has_text and not header.is_spaced)):
        return False
    lines = [f"{line}\n" for line in source.head.split("\n")]
    titles = [line.strip() for line in lines[: header.line - 1]]
    if sum(map(len, titles)) > _MOST_TITLE_CHARS or any(line[:2] == "# " or _has_sentences(line) for line in titles):
        return False
    return _rows_fit(source, header, lines, least_share=0.5 if has_text and has_id else 0.9, needs_rows=not has_text)


def begins_with_header(source: Source) -> bool:
    header = find_header(source.head.partition("\n")[0], partial(names_text, options=source.options))
    return header is not None and header.width > 1 and names_text(header.names, source.options) and begins(source)


def _has_sentences(line: str) -> bool:
    """A title row has one short one at most."""
    return is_closed(line) and (". " in line or line.count(" ") > 11 or line.endswith(":"))


def _rows_fit(source: Source, header: Header, lines: list[str], least_share: float, needs_rows: bool) -> bool:
    try:
        rows = list(islice(Rows(source, header, enumerate(lines, start=1)), _ROWS_TO_CHECK))
    except InputError:
        return False
    has_prose = any(not error and _is_stray_line(header, cells) for _, cells, error in rows)
    fitting = sum(not error and len(cells) >= len(header.names) for _, cells, error in rows)
    return not has_prose and fitting >= least_share * len(rows) and (bool(rows) or not needs_rows)


def _is_stray_line(header: Header, cells: list[str]) -> bool:
    return len(cells) == 1 < len(header.names) and " " in cells[0].strip()


def _header(source: Source, delimiters: str = DELIMITERS) -> Header | None:
    return find_header(source.head, partial(names_text, options=source.options), delimiters)


def _is_whispers(head: str) -> bool:
    """It quotes nothing, so a quotation mark is part of the speech."""
    rows = [line.split("\t", 2) for line in head.split("\n")[1:] if line]
    is_plain = all(len(cells) == 3 and cells[0].isdecimal() and '""' not in cells[2] for cells in rows)
    return (
        is_plain and '"' in head and bool(as_captions([dict(zip(_WHISPER_COLUMNS, row, strict=True)) for row in rows]))
    )


def _as_document(source: Source, delimiter: str) -> Record:
    lines = source.read_all().splitlines(keepends=True)
    lines = lines[lines[0].startswith("sep=") :]
    try:
        rows = list(csv.reader(lines, delimiter=delimiter, strict=True))
    except csv.Error:  # a stray quote must not swallow the rows below it
        rows = list(csv.reader(lines, delimiter=delimiter, quoting=csv.QUOTE_NONE))
    (document := TableDocument(source)).add_sheet("", enumerate(rows, start=1))
    return document.record()


def read(source: Source, delimiters: str = DELIMITERS) -> Iterator[Record]:
    header = _header(source, delimiters)
    if header is None:
        raise InputError(f"{source.name} is empty, so it has no header row.")
    first_rows = csv.reader(
        source.head.split("\n", header.line + ROWS_TRIED)[header.line : -1], delimiter=header.delimiter
    )
    if may_be_document(source) and not lists_texts(source, header.names, list(first_rows)):
        yield _as_document(source, header.delimiter)
        return
    if list(header.names) == _WHISPER_COLUMNS and not source.options.text_column and _is_whispers(source.head):
        spoken = [line.split("\t", 2) for line in source.read_all().split("\n")[1:] if line]
        captions = as_captions([dict(zip(header.names, cells, strict=False)) for cells in spoken], source)
        yield transcript_record(source, captions)
        return
    columns = Columns.among(source.name, header.names, source.options)
    if any(
        line.strip(' "' + DELIMITERS) and not line.startswith("sep=")
        for line in source.head.split("\n")[: header.line - 1]
    ):
        source.notify(f"the header is on line {header.line}, and the lines above it are left out.")
    keys = [column_key(name) for name in header.names]
    positions = {key: keys.index(key) for key in columns.keys.intersection(keys)}
    rows = Rows(source, header, source.lines())
    last_text = max(positions[key] for key in columns.texts if key in positions)
    lines: Iterator[Row] = iter(rows)
    if not source.options.text_column and names_captions(header.names):
        table = list(lines)
        if not any(error for *_, error in table) and (
            captions := as_captions([dict(zip(header.names, cells, strict=False)) for _, cells, _ in table], source)
        ):
            yield transcript_record(source, captions)
            return
        lines = iter(table)
    for line, cells, error in lines:
        if error == CUT_OFF and len(cells) > last_text + 1:
            source.notify(f"its last row, on line {line}, is short. If the file is cut off, later rows are missing.")
            error = None
        if not error and _is_stray_line(header, cells) and keys[0] not in columns.texts:
            error = f"1 cell, but the header has {len(keys)}; a cell with a line break may lack its quotes"
        values = {key: cells[position] for key, position in positions.items() if position < len(cells)}
        yield columns.record(source.place(line), values.get, error)
    if rows.unquoted:
        source.notify(f"{len(rows.unquoted)} rows, from line {rows.unquoted[0]}, have quotes that are read as text.")
