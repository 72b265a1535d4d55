"""CSV, TSV or a workbook, with a row a sentence or a section: the document's id, the text and its label.

Our own output is such a table, also after its rows have been corrected and sorted.
"""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from rubricate_core.reading.delimited_rows import MOST_TITLE_ROWS, Header, Rows, find_header
from rubricate_core.reading.workbook import Uncomputed, sheet_rows

from ..schema import CorpusError, Row
from .columns import SENTENCE_ROW, check_one_label, find_columns, resembles_header
from .rows import checked_label, group_sentences, ids_for_rows, joined_spans
from .text_file import TextFile

logger = logging.getLogger(__name__)

# A row's place, and its cells by their columns' names. Those of `SENTENCE_ROW` have our names.
TableRow = tuple[str, dict[str, str]]
_EXPECTED = "expected a header with the columns text and label, and id if rows belong together"
_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def read_delimited(file: TextFile) -> list[Row]:
    return _documents(_delimited_rows(file))


def read_workbook(file: TextFile) -> list[Row]:
    return _documents(_workbook_rows(file))


def _is_header(names: Sequence[str]) -> bool:
    return set(SENTENCE_ROW) <= set(find_columns(names))


def sentence_header(head: str) -> Header | None:
    header = find_header(head, _is_header)
    return header if header and _is_header(header.names) else None


def _named(place: str, names: Sequence[str], cells: Sequence[str]) -> dict[str, str]:
    check_one_label(place, names, cells := [*cells, *[""] * (len(names) - len(cells))])
    row, columns = dict(reversed(list(zip(names, cells, strict=False)))), find_columns(names)
    ours = {name: row[columns[name]] for name in ("id", *SENTENCE_ROW) if name in columns}
    for name, cell in ours.items():
        if isinstance(cell, Uncomputed):
            raise CorpusError(f"{place}: the {name} is {cell.fault}.")
    return row | ours


def _delimited_rows(file: TextFile) -> Iterator[TableRow]:
    with file.source() as source:
        if (header := sentence_header(source.head)) is None:
            number, line = next((number, line) for number, line in file.lines() if line.strip())
            raise file.error(number, f"{_EXPECTED}, found {line[:120]!r}.")
        needed = max(header.names.index(name) for name in find_columns(header.names).values())
        for number, cells, fault in Rows(source, header, source.lines()):
            if fault or len(cells) <= needed:
                raise file.error(number, f"{fault or f'{len(cells)} cells, but the header has {len(header.names)}'}.")
            # We write an apostrophe before what could be run as a formula.
            row = _named(
                file.place(number),
                header.names,
                [cell[cell[:1] == "'" and cell[1:].lstrip()[:1] in _FORMULA_STARTS :] for cell in cells],
            )
            # A stray quote that a later one happens to close swallows the rows between them.
            id_ = row.get("id", "").strip()
            if id_ and any(line.startswith(id_ + header.delimiter) for line in row["sentence"].splitlines()[1:]):
                raise file.error(number, "a quote is not closed, so this cell runs into the next rows.")
            yield file.place(number), row


def _workbook_rows(file: TextFile) -> Iterator[TableRow]:
    has_header = False
    with file.source(is_text=False) as source:
        for place, rows in sheet_rows(source):
            above: list[list[str]] = []
            for _, names in islice(rows, MOST_TITLE_ROWS):
                if _is_header(names):
                    has_header = True
                    yield from ((at := f"{place}, row {number}", _named(at, names, cells)) for number, cells in rows)
                    break
                above.append(names)
            else:
                if near := next(filter(resembles_header, above), None):
                    raise CorpusError(f"{place}: {_EXPECTED}, found {', '.join(filter(None, near))}.")
                if above:
                    logger.warning("%s has no columns text and label, and is left out.", place)
    if not has_header:
        raise CorpusError(f"{file.name}: {_EXPECTED} in some sheet. Write the workbook without --wide.")


def _documents(rows: Iterable[TableRow]) -> list[Row]:
    filled = [(place, row) for place, row in rows if "".join(row.values()).strip()]
    ids = iter(ids_for_rows([place for place, row in filled if "id" not in row]))
    for place, row in filled:
        row["id"] = row["id"] if "id" in row else next(ids)
        if not row["id"].strip():
            raise CorpusError(f"{place}: the document id is empty. Repeat it on every row of a document.")
    if not filled or not {"title", "score", "start", "end"} <= set(filled[0][1]):
        sentences = [
            (place, row["id"].strip(), row["sentence"].replace("\r\n", "\n"), row["label"]) for place, row in filled
        ]
        return group_sentences(sentences)
    kind = "sections" if "headings" in filled[0][1] else "sentences"
    return [joined_spans(id_, kind, spans) for (id_, *_), spans in _own_spans(filled).items()]


def _own_spans(rows: Sequence[TableRow]) -> dict[tuple[str, str, int], list[Row]]:
    """Two exports may have the same id, and a record without text has a row too."""
    documents: dict[tuple[str, str, int], list[Row]] = {}
    seen, span = Counter[tuple[str, str, str]](), Row()
    for place, row in rows:
        id_, title, start = row["id"], row.get("title", ""), row.get("start", "").strip()
        if not start and span and not row["label"].strip() and not title:  # the rest of an overlong cell
            span["text"] += row["sentence"]
        elif row["sentence"].strip():
            seen[id_, title, start] += bool(start)
            spans = documents.setdefault((id_, title, max(seen[id_, title, start], 1)), [])
            # A row that the user has added follows the one above it.
            offset = int(start) if start.isdecimal() else spans[-1]["start"] if spans else 0
            span = {
                "start": offset,
                "text": row["sentence"],
                "label": checked_label(place, row["label"]),
                "place": place,
            }
            spans.append(span)
    return documents
