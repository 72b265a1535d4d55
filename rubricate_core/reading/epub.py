"""EPUB: a book's pages, in the order of its spine."""

import posixpath
import re
import zipfile
from collections.abc import Iterator
from urllib.parse import unquote

from rubricate_core.text.records import Record, one_line

from .archives import has_member, open_archive, parse_xml
from .composing import Composer
from .html import write_html
from .options import InputError
from .prose import document_record
from .source import Source

# XHTML may close any tag at once, which an HTML parser would take for one that stays open.
_CLOSED_AT_ONCE = re.compile(r"<(?!br\b)([A-Za-z][\w:]*)(\s[^<>]*)?/>")


def begins(source: Source) -> bool:
    is_marked = b"application/epub+zip" in source.head_bytes[:200] or source.suffix == ".epub"
    return is_marked and (has_member(source, b"mimetype") or has_member(source, b"META-INF/"))


def read(source: Source) -> Iterator[Record]:
    composer = Composer()
    with open_archive(source, "EPUB book") as file, zipfile.ZipFile(file) as archive:
        path = parse_xml(archive.read("META-INF/container.xml")).find(".//{*}rootfile").get("full-path")
        package = parse_xml(archive.read(path))
        items = {item.get("id"): item for item in package.iterfind(".//{*}manifest/{*}item")}
        locks = archive.read("META-INF/encryption.xml") if "META-INF/encryption.xml" in archive.namelist() else b""
        for item in (items[own.get("idref")] for own in package.iterfind(".//{*}itemref")):
            if item.get("href").encode() in locks:
                raise InputError(f"{source.name} is locked by its seller (DRM).")
            if "html" in item.get("media-type", "") and "nav" not in item.get("properties", "").split():
                data = archive.read(
                    posixpath.normpath(posixpath.join(posixpath.dirname(path), unquote(item.get("href"))))
                )
                # The standard allows these two encodings.
                text = data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
                write_html(composer, _CLOSED_AT_ONCE.sub(r"<\1\2></\1>", text))
    yield document_record(source, composer.text, composer.blocks, one_line(package.findtext(".//{*}title") or ""))
