"""Write a structured file's content as readable Markdown, and keep where each block lies."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from rubricate_core.text.blocks import Block, BlockKind
from rubricate_core.text.records import one_line


class Composer:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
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

    def _next_start(self, kind: BlockKind) -> int:
        return self.blocks[-1].end + len(self._gap(kind)) if self.blocks else 0

    def _gap(self, kind: BlockKind) -> str:
        return "\n" if kind == "list_item" == self.blocks[-1].kind else "\n\n"

    def _add(self, text: str, kind: BlockKind, indent: str = "", **details: Any) -> None:
        if text:
            start = self._next_start(kind) + len(indent)
            self._parts += [self._gap(kind) if self.blocks else "", indent, text]
            self.blocks.append(Block(start, start + len(text), kind, **details))
