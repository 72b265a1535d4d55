"""Find the headings of a page that has only bold or capital lines for them, as filings and saved letters do."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from rubricate_core.text.records import one_line

from .page_writer import BLOCK_TAGS, data_rows, spaced_text
from .tree import HEADINGS

_BOLD_STYLE = re.compile(r"font(?:-weight)?\s*:[^;]*\b(?:bold|[6-9]00)\b", re.IGNORECASE)
# The parts and items of a filing or a contract, outermost first.
_RANKED = (
    re.compile(r"(?:part|chapter|title)\s+[\dIVX]+\b", re.I),
    re.compile(r"(?:item|article|section)\s+[\dIVX]+", re.I),
)
_LONGEST, _MOST_IN_A_ROW, _MOST_WRITTEN = 160, 3, 2


def mark_typed_headings(article: Any) -> None:
    """Each such line becomes a heading, below any that the page has."""
    written = [HEADINGS[own.tag] for own in article.iter(*HEADINGS)]
    if len(written) > _MOST_WRITTEN:
        return
    lines = [(line, _rank(line)) for line in _lines(article)]
    found = []
    # A cover page or a list of names has many in a row. The last line of all heads nothing.
    for is_typed, group in groupby(lines[:-1], key=lambda line: line[1] is not None):
        if is_typed:
            run = list(group)
            found += run if len(run) <= _MOST_IN_A_ROW else [own for own in run[-_MOST_IN_A_ROW:] if own[1] < (2,)]
    levels = {
        rank: level for level, rank in enumerate(sorted({rank for _, rank in found}), max(written, default=0) + 1)
    }
    for line, rank in found:
        line.tag = f"h{min(levels[rank], 6)}"


def _lines(element: Any) -> Iterator[Any]:
    """The innermost blocks that have text, and bold text that has a line to itself."""
    if element.tag in ("pre", "ul", "ol", *HEADINGS) or (element.tag == "table" and data_rows(element)):
        yield element
        return
    # "Item 1." and its name may be two cells of one row.
    is_one_row = element.tag == "table" and len(element.xpath(".//tr[normalize-space()]")) == 1
    if is_one_row and len(spaced_text(element).strip()) <= _LONGEST:
        yield element
    elif next(element.iterdescendants(*BLOCK_TAGS), None) is not None:
        for child in element:
            yield from _lines(child)
    elif spaced_text(element).strip() and element.tag in BLOCK_TAGS:
        yield from (own for child in element if _stands_alone(child) for own in (child, element))
        if not any(map(_stands_alone, element)):
            yield element


def _stands_alone(element: Any) -> bool:
    before, after = element.getprevious(), element.getnext()
    opens = (
        not (element.getparent().text or "").strip()
        if before is None
        else before.tag == "br" and not (before.tail or "").strip()
    )
    closes = after is not None and after.tag == "br" and not (element.tail or "").strip()
    return (
        element.tag in ("b", "strong")
        and opens
        and closes
        and bool((after.tail or "").strip() or after.getnext() is not None)
    )


def _rank(line: Any) -> Any:
    """None if it is no heading. A lower one is further out."""
    if (
        line.tag in ("pre", "ul", "ol", "li", "caption", "figcaption", *HEADINGS)
        or len(line.xpath(".//tr[normalize-space()]")) > 1
    ):
        return None
    text = one_line(spaced_text(line))
    named = next((rank for rank, pattern in enumerate(_RANKED) if pattern.match(text)), len(_RANKED))
    letters = sum(map(str.isalpha, text))
    if len(text) > _LONGEST or letters < max(3, len(text) / 2) or text[0].islower() or text[0] == "(":
        return None
    if text.endswith((",", ";")) or (text.endswith((".", "!")) and named == len(_RANKED) and text.count(" ") > 3):
        return None
    is_bold = all(
        _is_bold(own.getparent().getparent() if own.is_tail else own.getparent())
        for own in line.xpath(".//text()[normalize-space()]")
    )
    if not is_bold and not (text.isupper() and letters > 5):
        return None
    return (named,) if named < len(_RANKED) else (named, not text.isupper())


def _is_bold(element: Any) -> bool:
    return any(
        own.tag in ("b", "strong") or _BOLD_STYLE.search(own.get("style", ""))
        for own in (element, *element.iterancestors())
    )
