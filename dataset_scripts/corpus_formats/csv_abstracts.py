"""CSV or TSV with a row a sentence: the document's id, the sentence and its label."""

from collections.abc import Iterator, Sequence

from rubricate_core.reading.delimited_rows import Header, Rows, find_header

from ..schema import Row
from .columns import SENTENCE_ROW, find_columns
from .rows import group_sentences
from .text_file import TextFile


def read_csv_abstracts(file: TextFile) -> list[Row]:
    return group_sentences(_rows(file))


def sentence_header(head: str) -> Header | None:
    def is_wanted(names: Sequence[str]) -> bool:
        return set(SENTENCE_ROW) <= set(find_columns(names))

    header = find_header(head, is_wanted)
    return header if header and is_wanted(header.names) else None


def _rows(file: TextFile) -> Iterator[tuple[str, str, str, str]]:
    with file.source() as source:
        if (header := sentence_header(source.head)) is None:
            number, line = next((number, line) for number, line in file.lines() if line.strip())
            raise file.error(
                number, f"expected a header with the columns id, sentence and label, found {line[:120]!r}."
            )
        columns = find_columns(header.names)
        positions = [header.names.index(columns[name]) for name in SENTENCE_ROW]
        for number, cells, fault in Rows(source, header, source.lines()):
            if fault or len(cells) <= max(positions):
                raise file.error(number, f"{fault or f'{len(cells)} cells, but the header has {len(header.names)}'}.")
            id_, sentence, label = (cells[position].strip() for position in positions)
            if not id_:
                raise file.error(number, "the document id is empty. Repeat it on every row of a document.")
            # A stray quote that a later one happens to close swallows the rows between them.
            if any(line.startswith(id_ + header.delimiter) for line in sentence.splitlines()[1:]):
                raise file.error(number, "a quote is not closed, so this cell runs into the next rows.")
            yield file.place(number), id_, sentence.replace("\r\n", "\n"), label
