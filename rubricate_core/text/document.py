"""A text with its structure. It needs no torch."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import get_args

from .blocks import Block, BlockKind, trimmed
from .markdown_blocks import markdown_blocks
from .numbered_headings import numbered_headings
from .paragraph_spans import split_paragraphs


@dataclass(frozen=True, init=False)
class Document:
    """A `text`, and its `blocks` in order.

        Document("# Tides\\n\\nThey rise.").blocks  # a heading and a paragraph

    Without `blocks`, the text is scanned for Markdown's headings, code and tables, and for numbered headings.
    Any text that lies outside the blocks becomes paragraphs.
    """

    text: str
    blocks: list[Block]
    title: str

    def __init__(self, text: str, blocks: Iterable[Block] | None = None, title: str = "") -> None:
        if not isinstance(text, str):
            raise TypeError(f"A document's text must be a string, got {type(text).__name__}.")
        marked = _scan(text) if blocks is None else _checked(text, blocks)
        paragraphs = split_paragraphs(text, marked)
        object.__setattr__(self, "text", text)
        object.__setattr__(self, "blocks", sorted([*marked, *paragraphs]) if marked else paragraphs)
        object.__setattr__(self, "title", title)


def _scan(text: str) -> list[Block]:
    marked = markdown_blocks(text)
    if any(block.kind == "heading" and text[block.start] == "#" for block in marked):
        return marked
    numbered = numbered_headings(text, marked)
    # They lie under any underlined headings.
    outer = max((block.level or 0 for block in marked), default=0)
    return sorted([*marked, *(block._replace(level=outer + (block.level or 1)) for block in numbered)])


def _checked(text: str, blocks: Iterable[Block]) -> list[Block]:
    checked, position = [], 0
    for block in blocks:
        if not position <= block.start <= block.end <= len(text):
            raise ValueError(f"Blocks must be in order, apart, and within the text's {len(text)} characters: {block}.")
        if block.kind not in get_args(BlockKind):
            raise ValueError(f"A block's kind must be one of {', '.join(get_args(BlockKind))}; got {block.kind!r}.")
        position = block.end
        start, end = trimmed(text, block.start, block.end)
        if start < end:
            checked.append(block._replace(start=start, end=end))
    return checked
