"""The parts of a document as its writer marked them."""

from typing import Literal, NamedTuple

BlockKind = Literal["heading", "paragraph", "list_item", "code", "table"]
# Their lines are no sentences, and they are cut only where a size limit demands it.
VERBATIM_KINDS = ("code", "table")


class Block(NamedTuple):
    """`text[start:end]` of a document, without the white space around it.

    Args:
        level: A heading's, from 1.
        page: The page on which the block starts, from 1.
        seconds: The time at which a subtitle starts.
        heading: A heading's words without their markup. By default, the block's text less any `#`.
        turns: (offset, page or seconds) wherever the block runs on to another page or subtitle.
    """

    start: int
    end: int
    kind: BlockKind = "paragraph"
    level: int | None = None
    page: int | None = None
    seconds: float | None = None
    heading: str | None = None
    turns: tuple[tuple[int, float], ...] = ()


def heading_text(text: str, block: Block) -> str:
    return " ".join(text[block.start : block.end].lstrip("#").split()) if block.heading is None else block.heading


def trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    """The offsets of `text[start:end].strip()`."""
    part = text[start:end]
    start += len(part) - len(part.lstrip())
    return start, start + len(part.strip())


class HeadingPath:
    """Follows nested headings through a document."""

    def __init__(self) -> None:
        self._open: list[tuple[int, str]] = []

    def enter(self, level: int, heading: str) -> list[str]:
        """The headings that are now open, outermost first."""
        self._open = [*(entry for entry in self._open if entry[0] < level), (level, heading)]
        return [name for _, name in self._open]
