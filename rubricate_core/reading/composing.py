"""Write a structured file's content as readable Markdown, and keep where each block lies."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from rubricate_core.text.blocks import Block, BlockKind, heading_text
from rubricate_core.text.document import Document
from rubricate_core.text.records import one_line

_MOST_COLUMNS_SPANNED = 100
# A longer cell is not repeated in the further rows that it spans.
_LONGEST_REPEATED = 200


class Cell(NamedTuple):
    text: str
    rows: int = 1
    columns: int = 1


def laid_out(rows: Iterable[Iterable[Cell]]) -> list[list[str]]:
    """Each cell in its own column. One that spans rows is repeated, so that each row can be read alone."""
    table: list[list[str]] = []
    # For each column: the text from above, and the row before which it ends.
    spanning: dict[int, tuple[str, int]] = {}
    for number, cells in enumerate(rows):
        spanning = {column: own for column, own in spanning.items() if own[1] > number}
        row, column = {column: text for column, (text, _) in spanning.items()}, 0
        for cell in cells:
            while column in row:
                column += 1
            for offset in range(min(max(cell.columns, 1), _MOST_COLUMNS_SPANNED)):
                row[column + offset] = text = "" if offset else cell.text
                spanning[column + offset] = text * (len(text) <= _LONGEST_REPEATED), number + cell.rows
        table.append([row.get(column, "") for column in range(max(row, default=-1) + 1)])
    return table


def marked_cell(text: str, attributes: Any) -> Cell:
    """With the spans that an element of HTML or JATS has."""
    rows, columns = (
        int(own) if (own := attributes.get(name, "").strip()[:6]).isdecimal() else 1 for name in ("rowspan", "colspan")
    )
    return Cell(text, rows or 1 << 30, columns)


class Composer:
    """A block that names no page gets `page`."""

    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.page: int | None = None
        self._parts: list[str] = []

    @property
    def text(self) -> str:
        return "".join(self._parts)

    def heading(self, level: int, text: str, page: int | None = None) -> None:
        if text := one_line(text):
            self._add(f"{'#' * min(level, 6)} {text}", "heading", level=level, heading=text, page=page)

    def paragraph(self, text: str) -> None:
        self._add(one_line(text), "paragraph")

    def list_item(self, text: str, marker: str = "-", depth: int = 0) -> None:
        if text := one_line(text):
            self._add(f"{marker} {text}", "list_item", indent="  " * depth)

    def code(self, text: str, page: int | None = None) -> None:
        if text.strip():
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
            self._add("\n".join([fence, text.lstrip("\n").rstrip(), fence]), "code", page=page)

    def table(self, rows: Iterable[Sequence[str]], page: int | None = None) -> None:
        filled = [[one_line(cell).replace("|", r"\|") for cell in row] for row in rows if "".join(row).strip()]
        if filled:
            width = max(map(len, filled))
            header = [*filled[0], *[""] * (width - len(filled[0]))]
            lines = (f"| {' | '.join(row)} |" for row in (header, ["---"] * width, *filled[1:]))
            self._add("\n".join(lines), "table", page=page)

    def placed(self, pieces: Sequence[tuple[str, Any]], unit: str, kind: BlockKind = "paragraph") -> None:
        """A paragraph in pieces, each with its `page` or `seconds`, which `unit` names."""
        turns, offset = [], self._next_start(kind)
        for index, (text, place) in enumerate(pieces):
            if index and place != pieces[index - 1][1]:
                turns.append((offset, place))
            offset += len(text)
        self._add("".join(text for text, _ in pieces).rstrip(), kind, turns=tuple(turns), **{unit: pieces[0][1]})

    def include(self, document: Document, below: int = 0) -> None:
        """Another document's blocks, with its headings so many levels further down."""
        for block in document.blocks:
            if block.kind == "heading":
                self.heading((block.level or 1) + below, heading_text(document.text, block))
            else:
                self._add(document.text[block.start : block.end], block.kind)

    def _next_start(self, kind: BlockKind) -> int:
        return self.blocks[-1].end + len(self._gap(kind)) if self.blocks else 0

    def _gap(self, kind: BlockKind) -> str:
        return "\n" if kind == "list_item" == self.blocks[-1].kind else "\n\n"

    def _add(self, text: str, kind: BlockKind, indent: str = "", **details: Any) -> None:
        if text:
            details["page"] = details.get("page") or self.page
            start = self._next_start(kind) + len(indent)
            self._parts += [self._gap(kind) if self.blocks else "", indent, text]
            self.blocks.append(Block(start, start + len(text), kind, **details))
