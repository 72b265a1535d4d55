"""A web page's article."""

import re
from collections.abc import Iterator

from rubricate_core.text.records import Record, one_line

from ..composing import Composer
from ..prose import document_record
from ..source import Source
from .furniture import article_of
from .page_writer import PageWriter
from .tree import parse_source, parse_text
from .typed_headings import mark_typed_headings

_PAGE_START = re.compile(r"\s*(?:<\?xml[^>]*>\s*|<!--.*?-->\s*){0,5}<(?:!doctype html|html|head|body)\b", re.I | re.S)


def begins(source: Source) -> bool:
    return _PAGE_START.match(source.head) is not None


def read(source: Source) -> Iterator[Record]:
    (page, page_title), composer = parse_source(source), Composer()
    article = article_of(page)
    has_title = next(article.iter("h1"), None) is not None
    mark_typed_headings(article)
    PageWriter(composer).write(article)
    title = next((block.heading for block in composer.blocks if block.level == 1 and has_title), None)
    yield document_record(source, composer.text, composer.blocks, title or one_line(page_title))


def write_html(composer: Composer, text: str, below: int = 0) -> str:
    """All of a page that has no menus, as a book's or a letter's. Returns its title."""
    page, title = parse_text(text)
    for hidden in page.xpath("body//*[@hidden]"):
        hidden.drop_tree()
    mark_typed_headings(page)
    PageWriter(composer, below).write(page)
    return one_line(title)
