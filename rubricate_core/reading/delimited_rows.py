"""The header and rows of CSV and TSV. A valid file is read exactly; in any other, a broken row is one error."""

import csv
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from rubricate_core.text.paragraph_spans import is_closed

from .options import InputError
from .source import Source

DELIMITERS = "\t,;|"
MOST_TITLE_ROWS = 30
CUT_OFF = "the file ends in the middle of this row"

# After a broken row, its other lines are read again. A file made to repeat that would take quadratic time.
_MOST_REREADS = 20
_UNUSED_DELIMITER = "\udfff"

Line = tuple[int, str]
# Its first line's number, its cells, and what is wrong with it.
Row = tuple[int, list[str], str | None]


@dataclass(frozen=True)
class Header:
    line: int
    delimiter: str
    names: list[str]
    # As in "id, title, abstract".
    is_spaced: bool

    @property
    def width(self) -> int:
        return sum(map(bool, self.names))


def find_header(head: str, is_wanted: Callable[[Sequence[str]], bool], delimiters: str = DELIMITERS) -> Header | None:
    """The first row with wanted names, below any narrower title rows. Without one, the first of the widest."""
    _allow_long_cells(len(head))
    lines = enumerate(head.split("\n", 10_000)[:10_000], start=1)
    filled = islice((line for line in lines if line[1].strip(' "' + DELIMITERS)), MOST_TITLE_ROWS)
    above: list[Header] = []
    for number, line in filled:
        readings = (Header(number, mark, _split(line, mark), f"{mark} " in line) for mark in delimiters)
        ranked = sorted(readings, key=lambda header: -len(header.names))
        header = next((own for own in ranked if is_wanted(own.names) and len(own.names) > 1), ranked[0])
        # Under a row as wide as itself, "Abstract" is a value.
        is_data = any(own.width >= max(header.width, 2) and not own.is_spaced for own in above)
        if is_wanted(header.names) and not is_data and (header.width > 1 or "" in header.names[:1]):
            return header
        if is_wanted(header.names) and not above and not _has_wider_header(head, number, is_wanted, delimiters):
            return Header(number, _UNUSED_DELIMITER, header.names[:1], False)
        above.append(header)
    lone = [own for own in above if is_wanted(own.names) and own.width == 1]
    if lone and not any(own.width > 1 and not own.is_spaced for own in above if own.line < lone[0].line):
        return Header(lone[0].line, _UNUSED_DELIMITER, lone[0].names[:1], False)
    return max(above, key=lambda header: 0 if header.is_spaced else min(header.width, 3), default=None)


def _has_wider_header(head: str, line: int, is_wanted: Callable[[Sequence[str]], bool], delimiters: str) -> bool:
    """A title row may be the one word "Abstracts"."""
    rows = (_split(own, mark) for own in head.split("\n", line + 4)[line : line + 4] for mark in delimiters)
    return any(sum(map(bool, row)) > 1 and is_wanted(row) and all(name.count(" ") < 3 for name in row) for row in rows)


def _split(line: str, delimiter: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])]


def _allow_long_cells(size: int) -> None:
    """The limit is the process's, so it is only ever raised."""
    csv.field_size_limit(max(csv.field_size_limit(), min(size + 4, 2**31 - 1)))


class Rows:
    """Those below the header that are not empty."""

    def __init__(self, source: Source, header: Header, lines: Iterable[Line]) -> None:
        self.source, self.header, self.max_chars = source, header, source.options.max_record_chars
        self.unquoted: list[int] = []
        self._unread = islice(lines, header.line, None)
        self._again: deque[Line] = deque()
        self._reread_lines, self._has_short_rows = 0, False
        # Web of Science never quotes, so a quote there is the text's own.
        self._never_quotes = header.delimiter == "\t" and {"PT", "UT"} <= set(header.names)
        _allow_long_cells(self.max_chars)

    def __iter__(self) -> Iterator[Row]:
        while first := self._next_line():
            # Files that were joined into one repeat the header, after a byte-order mark.
            cells, error = self._parse(
                [(first[0], first[1].removeprefix("\ufeff") if self._is_seam(first) else first[1])]
            )
            is_header = self.header.width > 1 and [cell.strip() for cell in cells] == self.header.names
            is_empty = not "".join(cells).strip() and (self.header.width > 1 or not first[1].startswith('"'))
            if error or not (is_empty or is_header):
                yield first[0], cells, error

    def _is_seam(self, line: Line) -> bool:
        return line[1].startswith("\ufeff") and line[1][1:].lstrip('"').startswith(self.header.names[0])

    def _next_line(self) -> Line | None:
        return self._again.popleft() if self._again else next(self._unread, None)

    def _parse(self, taken: list[Line]) -> tuple[list[str], str | None]:
        """The row that starts with the one line in `taken`, to which its other lines are added."""
        size, width = len(taken[0][1]), len(self.header.names)

        def feed() -> Iterator[str]:
            nonlocal size
            while size <= self.max_chars:
                yield taken[-1][1]
                if (line := self._next_line()) is None:
                    return
                taken.append(line)
                size += len(line[1])

        quoting = csv.QUOTE_NONE if self._never_quotes else csv.QUOTE_MINIMAL
        options = {"delimiter": self.header.delimiter, "skipinitialspace": self.header.is_spaced, "quoting": quoting}
        try:
            cells = next(csv.reader(feed(), strict=True, **options), None)  # type: ignore[arg-type]
        except csv.Error:
            cells = None
        if size > self.max_chars:
            return self._skip_long_row(taken)
        if cells is None:
            return self._recover(taken, "a quote is not closed, or one inside a quoted cell is not doubled")
        if any(cell.strip() for cell in cells[width:]):
            return self._recover(taken, f"{len(cells)} cells, but the header has {width}; a cell may lack its quotes")
        if len(cells) < width and "".join(cells).strip():
            # Some programs leave out a row's empty last cells, and the file's last line break.
            is_whole = taken[-1][1].endswith(("\n", "\r", '"')) or is_closed(cells[-1])
            if not (is_whole or self._has_short_rows):
                return cells, CUT_OFF
            self._has_short_rows = True
        return cells, None

    def _skip_long_row(self, taken: list[Line]) -> tuple[list[str], str]:
        quotes = 0 if self._never_quotes else sum(line.count('"') for _, line in taken)
        opening = _split(taken[0][1][: min(1000, self.max_chars)].rstrip("\r\n"), self.header.delimiter)
        while quotes % 2 and '"' in taken[0][1] and (line := self._next_line()):
            quotes += line[1].count('"')
        return opening[:-1], self.source.options.too_long

    def _recover(self, taken: list[Line], error: str) -> tuple[list[str], str | None]:
        """What can be had from a broken row's first line: its id and title at least."""
        self._again.extendleft(reversed(taken[1:]))
        self._reread_lines += len(taken) - 1
        if self._reread_lines > _MOST_REREADS * taken[-1][0]:
            raise InputError(f"{self.source.place(taken[0][0])}: too many quotes are not closed.")
        line, delimiter, width = taken[0][1].rstrip("\r\n"), self.header.delimiter, len(self.header.names)
        # Many tab-separated files never quote, and have cells that merely begin with a quote.
        cells = line.split(delimiter)
        if delimiter in ("\t", _UNUSED_DELIMITER) and len(cells) >= width and not any(cells[width:]):
            self.unquoted.append(taken[0][0])
            return cells, None
        while self._again and self._is_fragment(self._again[0][1]):
            self._again.popleft()
        return _split(line, delimiter), error

    def _is_fragment(self, line: str) -> bool:
        """A further line of a broken row's cell. It opens as prose does, and is not as wide as a row."""
        cells = _split(line[: self.max_chars].rstrip("\r\n"), self.header.delimiter)
        return len(cells) != len(self.header.names) and not line.startswith('"') and (len(cells) < 2 or " " in cells[0])
