"""EPUB: a book's pages, in the order of its spine."""

import posixpath
import re
import zipfile
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import unquote

from rubricate_core.text.records import Record, one_line

from .archives import has_member, open_archive, parse_xml
from .composing import Composer
from .html import write_html
from .html.listed_headings import ListedHeading
from .html.tree import parse_text
from .options import InputError
from .prose import document_record
from .source import Source

# XHTML may close any tag at once, which an HTML parser would take for one that stays open.
_CLOSED_AT_ONCE = re.compile(r"<(?!br\b)([A-Za-z][\w:]*)(\s[^<>]*)?/>")


def begins(source: Source) -> bool:
    is_marked = b"application/epub+zip" in source.head_bytes[:200] or source.suffix == ".epub"
    return is_marked and (has_member(source, b"mimetype") or has_member(source, b"META-INF/"))


def read(source: Source) -> Iterator[Record]:
    composer, seen = Composer(), set[str]()
    with open_archive(source, "EPUB book") as file, zipfile.ZipFile(file) as archive:
        path = parse_xml(archive.read("META-INF/container.xml")).find(".//{*}rootfile").get("full-path")
        package = parse_xml(archive.read(path))
        items = {item.get("id"): item for item in package.iterfind(".//{*}manifest/{*}item")}
        locks = archive.read("META-INF/encryption.xml") if "META-INF/encryption.xml" in archive.namelist() else b""
        contents = _contents(archive, path, items.values())
        # A page that is listed again is the same page.
        for item in (items[entry.get("idref")] for entry in package.iterfind(".//{*}itemref")):
            if item.get("href").encode() in locks:
                raise InputError(f"{source.name} is locked by its seller (DRM).")
            if (name := _member(path, item.get("href"))) in seen or "nav" in item.get("properties", "").split():
                continue
            seen.add(name)
            if not any(kind in item.get("media-type", "") for kind in ("html", "xml")):
                source.notify(f"its page {name} is no text, and is left out.")
                continue
            data = archive.read(name)
            # The standard allows these two encodings.
            text = data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
            write_html(composer, _CLOSED_AT_ONCE.sub(r"<\1\2></\1>", text), contents=contents.get(name, ()))
            if composer.blocks and composer.blocks[-1].end > source.options.max_record_chars:
                raise InputError(f"{source.name}: {source.options.too_long}.")
    yield document_record(source, composer.text, composer.blocks, one_line(package.findtext(".//{*}title") or ""))


def _member(origin: str, link: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(origin), unquote(link))) if link else origin


def _contents(archive: zipfile.ZipFile, path: str, items: Iterable[Any]) -> dict[str, list[ListedHeading]]:
    """For each page, its entries in the table of contents of EPUB 3, or else of EPUB 2."""
    tables = {
        "ncx" in item.get("media-type", ""): _member(path, item.get("href"))
        for item in items
        if "ncx" in item.get("media-type", "") or "nav" in item.get("properties", "").split()
    }
    contents: dict[str, list[ListedHeading]] = {}
    for is_old, name in sorted(tables.items()):
        if name in archive.namelist() and not contents:
            for link, level, title in (_old_entries if is_old else _entries)(archive.read(name)):
                page, _, anchor = link.partition("#")
                contents.setdefault(_member(name, page), []).append(ListedHeading(unquote(anchor), level, title))
    return contents


def _entries(data: bytes) -> Iterator[tuple[str, int, str]]:
    for link in parse_text(data.decode(errors="replace"))[0].xpath("(//nav)[1]//a[@href]"):
        yield link.get("href"), max(len(link.xpath("ancestor::li")), 1), one_line(link.text_content())


def _old_entries(data: bytes) -> Iterator[tuple[str, int, str]]:
    for point in parse_xml(data).iterfind(".//{*}navPoint"):
        level, title = 1 + len(list(point.iterancestors("{*}navPoint"))), point.findtext("{*}navLabel/{*}text") or ""
        yield from ((target.get("src", ""), level, one_line(title)) for target in point.iterfind("{*}content"))
