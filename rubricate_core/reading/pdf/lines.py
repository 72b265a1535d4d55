"""A word and a line of a page, and a bookmark. Lengths are in points, from the page's top left corner."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

_MOST_PAGES_NAMED = 20


class Word(NamedTuple):
    text: str
    left: float
    right: float
    baseline: float
    size: float
    is_bold: bool
    is_monospaced: bool
    # In degrees, from the direction of most of its page's text.
    angle: float
    is_faint: bool

    @property
    def is_upright(self) -> bool:
        return abs(self.angle) < 20


@dataclass
class Line:
    # More than one where wide gaps part it, as in a table.
    cells: list[str]
    page: int
    left: float
    right: float
    baseline: float
    size: float
    is_bold: bool
    is_monospaced: bool
    is_upright: bool = True
    is_ruled_row: bool = False
    # Dots led from its words to a number, as in a table of contents.
    has_leader: bool = False
    # The edges of the column that it stands in.
    column: tuple[float, float] = (0.0, 0.0)

    @property
    def text(self) -> str:
        return self.cells[0] if len(self.cells) == 1 else kept_apart(self.cells, " | ")

    def is_beside(self, other: "Line") -> bool:
        return self.page == other.page and abs(self.baseline - other.baseline) < 0.5 * max(self.size, other.size)


class Bookmark(NamedTuple):
    level: int
    title: str
    page: int | None


def body_size(lines: Iterable[Line | Word]) -> float:
    """The size in which most of the text is set."""
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[line.size] += len(line.text)
    return max(sizes, key=sizes.__getitem__, default=10.0)


def letters(text: str) -> str:
    return "".join(filter(str.isalpha, text.casefold()))


def named_pages(numbers: list[int]) -> str:
    named = ", ".join(map(str, numbers[:_MOST_PAGES_NAMED])) + ", ..." * (len(numbers) > _MOST_PAGES_NAMED)
    return f"page{'s' * (len(numbers) > 1)} {named}"


def kept_apart(parts: Iterable[str], mark: str) -> str:
    """Joined by spaces; but two numbers by `mark`, or 1 and 250 would read as 1 250."""
    text = ""
    for part in filter(None, parts):
        text += (mark if text[-1:].isdigit() and part[0].isdigit() else " " * bool(text)) + part
    return text
