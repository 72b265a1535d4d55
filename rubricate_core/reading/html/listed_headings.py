"""Headings that only a book's table of contents shows to be ones."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from .page_writer import BLOCK_TAGS, spaced_text
from .tree import HEADINGS

_LONGEST = 120


class ListedHeading(NamedTuple):
    """`anchor` is the id that its entry leads to, or empty for the top of the page."""

    anchor: str
    level: int
    title: str


def mark_listed_headings(page: Any, contents: Sequence[ListedHeading]) -> None:
    """The line that an entry leads to becomes a heading if it is the title. Otherwise the title is put before it."""
    for anchor, level, title in contents:
        targets = page.xpath("body//*[@id=$id or @name=$id]", id=anchor) if anchor else page.xpath("body")
        texts = targets[0].xpath("(.//text() | following::text())[normalize-space()][1]") if targets else []
        if not texts or not _letters(title):
            continue
        holder = texts[0].getparent().getparent() if texts[0].is_tail else texts[0].getparent()
        blocks = [element for element in (holder, *holder.iterancestors()) if element.tag in BLOCK_TAGS]
        line, tag = blocks[0], f"h{min(level, 6)}"
        beside = (*blocks, *line.xpath("following-sibling::*[1]"))
        if any(element.tag in HEADINGS for element in beside) or line.tag in ("td", "th", "li"):
            continue
        words, wanted = _letters(spaced_text(line)), _letters(title)
        if line.tag != "body" and len(words) <= _LONGEST and words and (words == wanted or words.endswith(wanted)):
            line.tag = tag
            continue
        heading = page.makeelement(tag)
        heading.text = title
        if line.tag == "body":
            heading.tail, line.text = line.text, None
            line.insert(0, heading)
        else:
            line.addprevious(heading)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
