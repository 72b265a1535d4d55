"""CSV, TSV and Web of Science tables. A broken row is one error, and never swallows the rows after it."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from .columns import Columns, column_key, names_id_or_title, names_text
from .records import InputError, ReadOptions, Record
from .streams import TextStream

DELIMITERS = "\t,;"
MOST_TITLE_ROWS = 30

_LONGEST_NAME = 80
_ROWS_TO_CHECK = 20
_DIGITS = re.compile(r"\d+")
_ID_LIKE = re.compile(r"[\w.:/-]{1,60}")
# After a broken row, its other lines are read again. A file made to repeat that would take quadratic time.
_MOST_REREADS = 20

Line = tuple[int, str]


@dataclass(frozen=True)
class Header:
    line: int
    delimiter: str
    names: list[str]


def find_header(head: str, options: ReadOptions, delimiters: str = DELIMITERS, is_table: bool = False) -> Header | None:
    """The header row, below any title rows. Unless the text `is_table`, it must be unlike prose."""
    _allow_long_cells(len(head))
    lines = head.split("\n")
    filled = list(islice((index for index, line in enumerate(lines) if line.strip(' "' + DELIMITERS)), MOST_TITLE_ROWS))
    headers = [
        Header(index + 1, delimiter, _split(lines[index], delimiter)) for index in filled for delimiter in delimiters
    ]
    headers.sort(key=lambda header: (header.line, -len(header.names)))
    wide = [header for header in headers if sum(map(bool, header.names)) > 1 or header.names[:1] == [""]]
    for header in wide:
        if names_text(header.names, options):
            # "Images, text, and sound" is no header.
            is_tidy = f"{header.delimiter} " not in lines[header.line - 1] or names_id_or_title(header.names)
            is_first = header.line == filled[0] + 1 and header.names[0] != ""
            if is_table or (
                is_tidy and _are_names(header.names) and (is_first or _fitting_share(header, lines) >= 0.5)
            ):
                return header
    for header in wide:
        is_tidy = f"{header.delimiter} " not in lines[header.line - 1] and sum(map(bool, header.names)) > 1
        if is_tidy and _are_names(header.names) and _fitting_share(header, lines) >= 0.8:
            return header
    if not is_table:
        return None
    return next(iter([*(header for header in headers if names_text(header.names, options)), *wide, *headers]), None)


def _are_names(cells: list[str]) -> bool:
    return sum(len(cell) <= _LONGEST_NAME for cell in cells) >= 0.8 * len(cells)


def _fitting_share(header: Header, lines: list[str]) -> float:
    """Of the next rows, the share with the header's width."""
    rows = csv.reader((line + "\n" for line in lines[header.line :]), delimiter=header.delimiter)
    widths = [len(row) for row in islice(filter(any, rows), _ROWS_TO_CHECK)]
    # Web of Science ends each row but the header with a tab.
    fitting = (len(header.names), len(header.names) + (header.delimiter == "\t"))
    return sum(width in fitting for width in widths) / max(len(widths), 1)


def _split(line: str, delimiter: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])]


def _allow_long_cells(size: int) -> None:
    """The limit is the process's, so it is only ever raised."""
    csv.field_size_limit(max(csv.field_size_limit(), min(size + 1, 2**31 - 1)))


def read_delimited(text: TextStream, options: ReadOptions, delimiters: str = DELIMITERS) -> Iterator[Record]:
    header = find_header(text.head, options, delimiters, is_table=True)
    if header is None:
        raise InputError(f"{text.name} is empty, so it has no header row.")
    columns = Columns.among(text.name, header.names, options)
    positions = {column_key(name): position for position, name in reversed(list(enumerate(header.names)))}
    _allow_long_cells(options.max_record_chars)
    for line, cells, error in _Rows(text, header, options):
        is_repeated_header = len(header.names) > 1 and [cell.strip() for cell in cells] == header.names
        if error or (any(cell.strip() for cell in cells) and not is_repeated_header):
            values = {key: cells[position] for key, position in positions.items() if position < len(cells)}
            yield columns.record(text.place(line), values.get, error)


class _Rows:
    """Yields each row's first line number, its cells, and what is wrong with it."""

    def __init__(self, text: TextStream, header: Header, options: ReadOptions) -> None:
        self.text, self.options = text, options
        self.delimiter, self.width = header.delimiter, len(header.names)
        self._unread = islice(text.lines(), header.line, None)
        self._again: deque[Line] = deque()
        self._reread_lines = 0

    def __iter__(self) -> Iterator[tuple[int, list[str], str | None]]:
        while first := self._next_line():
            taken = [first]
            cells, error = self._parse(taken)
            if error:
                self._read_again(taken)
                cells, error = self._recover(first[1], error)
            yield first[0], cells, error

    def _next_line(self) -> Line | None:
        return self._again.popleft() if self._again else next(self._unread, None)

    def _parse(self, taken: list[Line]) -> tuple[list[str], str | None]:
        """The row that starts with the one line in `taken`, to which its other lines are added."""

        def feed() -> Iterator[str]:
            size = len(taken[0][1])
            while size <= self.options.max_record_chars:
                yield taken[-1][1]
                if (line := self._next_line()) is None:
                    return
                taken.append(line)
                size += len(line[1])

        try:
            cells = next(csv.reader(feed(), delimiter=self.delimiter, strict=True, skipinitialspace=True), None)
        except csv.Error:
            cells = None
        if len(taken[0][1]) > self.options.max_record_chars:
            return [], self.options.too_long
        if cells is None or any(self._is_own_row(line, cells[0]) for _, line in taken[1:]):
            return [], "a quote is not closed, or one inside a quoted cell is not doubled"
        if self.width == 1 and len(taken) == 1:
            # With one column nothing is delimited, so commas need no quotes.
            return (cells if len(cells) <= 1 else [taken[0][1].strip()]), None
        if any(cell.strip() for cell in cells[self.width :]):
            return [], f"the row has {len(cells)} cells, and the header {self.width}; a cell may lack its quotes"
        return cells, None

    def _is_own_row(self, line: str, first_cell: str) -> bool:
        """Whether a line inside a quoted cell is rather the next row: as wide as one, and opening like the last."""
        cells = line.split(self.delimiter)
        if self.width < 2 or len(cells) not in (self.width, self.width + 1):
            return False
        if _DIGITS.sub("0", cells[0]) == _DIGITS.sub("0", first_cell):
            return True
        # Prose has a space after each comma.
        is_id_like = _ID_LIKE.fullmatch(cells[0]) and _ID_LIKE.fullmatch(first_cell)
        return bool(is_id_like) and not any(cell[:1].isspace() or cell[:3].isdigit() for cell in cells[1:])

    def _read_again(self, taken: list[Line]) -> None:
        self._again.extendleft(reversed(taken[1:]))
        self._reread_lines += len(taken) - 1
        if self._reread_lines > _MOST_REREADS * taken[-1][0]:
            raise InputError(f"{self.text.place(taken[0][0])}: too many quotes are not closed.")

    def _recover(self, line: str, error: str) -> tuple[list[str], str | None]:
        """What can be had from a broken row's first line: its id and title at least."""
        if error == self.options.too_long:
            return _split(line[: min(1000, self.options.max_record_chars)], self.delimiter)[:-1], error
        # Many tab-separated files never quote, and have cells that merely begin with a quote.
        cells = line.rstrip("\n").split(self.delimiter)
        if self.delimiter == "\t" and len(cells) >= self.width and not any(cells[self.width :]):
            return cells, None
        while self._again and self._is_fragment(self._again[0][1]):
            self._again.popleft()
        return _split(line, self.delimiter), error

    def _is_fragment(self, line: str) -> bool:
        """A further line of a broken row's cell. It opens as prose does, and is not as wide as a row."""
        cells = _split(line[: self.options.max_record_chars], self.delimiter)
        return len(cells) != self.width and not line.startswith('"') and (len(cells) < 2 or " " in cells[0])
