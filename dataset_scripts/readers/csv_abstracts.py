"""CSV or TSV with a row a sentence: the document's id, the sentence and its label."""

import csv
import io
from collections.abc import Iterator
from itertools import islice

from ..schema import Record
from .columns import SENTENCE_ROW, find_columns
from .records import group_sentences
from .text_file import TextFile

_DELIMITERS = ",;\t|"
_MAX_TITLE_ROWS = 30


def read_csv_abstracts(file: TextFile) -> list[Record]:
    return group_sentences(_rows(file)) if file.text.strip() else []


def _find_header(file: TextFile) -> tuple[int, str, list[str]]:
    """The header's line, delimiter and cells. Title rows may stand above it."""
    for number, line in islice(file.lines(), _MAX_TITLE_ROWS):
        for delimiter in _DELIMITERS:
            cells = next(csv.reader([line[: csv.field_size_limit()]], delimiter=delimiter, skipinitialspace=True))
            if set(SENTENCE_ROW) <= set(find_columns(cells)):
                return number, delimiter, cells
    number, line = next((number, line) for number, line in file.lines() if line.strip())
    raise file.error(number, f"expected a header with the columns id, sentence and label, found {line[:120]!r}.")


def _rows(file: TextFile) -> Iterator[tuple[str, str, str, str]]:
    header_line, delimiter, header = _find_header(file)
    columns = find_columns(header)
    positions = [header.index(columns[name]) for name in SENTENCE_ROW]
    body = islice(io.StringIO(file.text), header_line, None)
    reader = csv.reader(body, delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        number = header_line + reader.line_num + 1
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            raise file.error(number, f"a quote is not closed, or not doubled inside a cell ({error}).") from error
        if not "".join(cells).strip() or cells == header:
            continue
        if len(cells) <= max(positions) or "".join(cells[len(header) :]).strip():
            raise file.error(number, f"{len(cells)} cells, but the header has {len(header)}. Is a quote missing?")
        id_, sentence, label = (cells[position].strip() for position in positions)
        if not id_:
            raise file.error(number, "the document id is empty. Repeat it on every row of a document.")
        # A stray quote that a later one happens to close swallows the rows between them.
        if any(line.startswith(id_ + delimiter) for line in sentence.split("\n")[1:]):
            raise file.error(number, "a quote is not closed, so this cell runs into the next rows.")
        yield file.place(number), id_, sentence, label
