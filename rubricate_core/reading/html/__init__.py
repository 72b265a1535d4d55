"""A web page's article."""

import copy
import re
from collections.abc import Iterator, Sequence
from typing import Any

from rubricate_core.text.records import Record, one_line

from ..composing import Composer
from ..prose import document_record
from ..source import Source
from ..timed_lines import timed_captions
from ..transcripts import transcript_record
from .furniture import article_of
from .listed_headings import ListedHeading, mark_listed_headings
from .page_writer import PageWriter, spaced_text
from .tree import parse_source, parse_text
from .typed_headings import mark_typed_headings

_PAGE_START = re.compile(r"\s*(?:<\?xml[^>]*>\s*|<!--.*?-->\s*){0,5}<(?:!doctype html|html|head|body)\b", re.I | re.S)


def begins(source: Source) -> bool:
    return _PAGE_START.match(source.head) is not None


def read(source: Source) -> Iterator[Record]:
    (page, page_title), composer = parse_source(source), Composer()
    # Podcasting 2.0's transcripts have a speaker and a time before each paragraph.
    if page.xpath("//time/following-sibling::*[1][self::p]") and (captions := timed_captions(_turn_lines(page))):
        yield transcript_record(source, captions)
        return
    article = article_of(page)
    has_title = next(article.iter("h1"), None) is not None
    mark_typed_headings(article)
    PageWriter(composer).write(article)
    title = next((block.heading for block in composer.blocks if block.level == 1 and has_title), None)
    yield document_record(source, composer.text, composer.blocks, title or one_line(page_title))


def write_html(composer: Composer, text: str, below: int = 0, contents: Sequence[ListedHeading] = ()) -> str:
    """All of a page that has no menus, as a book's or a letter's. Returns its title."""
    page, title = parse_text(text)
    for hidden in page.xpath("body//*[@hidden]"):
        hidden.drop_tree()
    mark_listed_headings(page, contents)
    mark_typed_headings(page)
    PageWriter(composer, below).write(page)
    return one_line(title)


def _turn_lines(page: Any) -> list[str]:
    page, mark = copy.deepcopy(page), "\u2029"
    for time in page.iter("time"):
        time.text, time.tail = f" {time.text or ''}", mark + (time.tail or "")
        opener = before if (before := time.getprevious()) is not None and before.tag == "cite" else time
        opener.text = mark + (opener.text or "")
    return spaced_text(page).split(mark)
