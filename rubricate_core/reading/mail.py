"""E-mail, and web pages saved in its form: the subject, who wrote to whom, the body, and readable attachments."""

import email.policy
import io
import mmap
import re
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import replace
from itertools import pairwise
from typing import Any

from rubricate_core.text.document import Document
from rubricate_core.text.records import Record, citation_fields, one_line

from .composing import Composer
from .html import write_html
from .options import InputError
from .prose import document_record
from .source import Source

_HEADER_LINES = re.compile(r"(?:From .*\n)?(?:[\w-]+:.*\n(?:[ \t].*\n)*+){3,}+\n")
_MACHINE_HEADER = re.compile(r"^(?:mime-version|message-id|received|return-path):", re.IGNORECASE | re.MULTILINE)
_OPENING = re.compile(rb"^From \S+ [^\n]*\d\d:\d\d[^\n]*\n(?=[\w-]+:)", re.MULTILINE)
_QUOTED_OPENING = re.compile(rb"^>(>*From )", re.MULTILINE)
_WORD_CHARSET = re.compile(r"=\?([\w-]+)\?(?=[BbQq]\?)")
_PAGE_PART = re.compile(r"image/|font/|text/css|\w+/(?:x-)?(?:javascript|font)")
_ADDRESS = re.compile(r"\S*://\S+")
_SHOWN_HEADERS = ("From", "To", "Cc", "Date")


def begins(source: Source) -> bool:
    headers = _HEADER_LINES.match(source.head_bytes[: 1 << 16].decode("latin-1").replace("\r\n", "\n"))
    return headers is not None and _MACHINE_HEADER.search(headers[0]) is not None


def begins_mailbox(source: Source) -> bool:
    return source.head_bytes.startswith(b"From ") and len(_OPENING.findall(source.head_bytes)) > 1


def read(source: Source) -> Iterator[Record]:
    yield _record(source, source.all_bytes())


def read_mailbox(source: Source) -> Iterator[Record]:
    """A record for each message."""
    with source.seekable() as file:
        size = file.seek(0, io.SEEK_END)
        with mmap.mmap(file.fileno(), size, access=mmap.ACCESS_READ) if size else nullcontext(b"") as data:
            starts = sorted({0, size, *(opening.start() for opening in _OPENING.finditer(data))})
            for number, (start, end) in enumerate(pairwise(starts), start=1):
                try:
                    record = _record(source, _QUOTED_OPENING.sub(rb"\1", data[start:end]))
                except InputError as error:
                    record = Record(error=f"Message {number}: {error}")
                yield replace(record, id=f"{source.name}#{number}")


def _record(source: Source, data: bytes) -> Record:
    composer = Composer()
    try:
        message = email.message_from_bytes(data, policy=email.policy.default)
        _write(source, composer, message, 1)
        subject, fields = (
            _header(message, "Subject"),
            citation_fields([_header(message, "From")], _header(message, "Date")),
        )
    except InputError:
        raise
    except (ValueError, LookupError, AttributeError, TypeError, RecursionError) as error:
        raise InputError(f"{source.name} is a damaged e-mail ({error}).") from error
    return replace(document_record(source, composer.text, composer.blocks, subject), fields=fields)


def _header(message: Any, name: str) -> str:
    raw = next((value for key, value in message.raw_items() if key.lower() == name.lower()), "")
    readable = _WORD_CHARSET.sub(lambda word: f"=?{_codec(word[1])}?", raw)
    return one_line(str(message.policy.header_fetch_parse(name, readable))) if raw else ""


def _codec(label: str) -> str:
    """Mail programs take labels as browsers do: Latin-1 means Windows-1252, for one."""
    import webencodings

    return known.codec_info.name if (known := webencodings.lookup(label)) else label


def _write(source: Source, composer: Composer, message: Any, level: int) -> None:
    composer.heading(level, subject := _header(message, "Subject"))
    for name in _SHOWN_HEADERS:
        if value := _header(message, name):
            composer.paragraph(f"{name}: {value}")
    _write_part(source, composer, message, level if subject else level - 1)


def _write_part(source: Source, composer: Composer, part: Any, level: int) -> None:
    kind, name = part.get_content_type(), part.get_filename()
    if kind == "message/rfc822":
        _write(source, composer, part.get_content(), level + 1)
    elif kind == "multipart/alternative" and part.is_multipart():
        _write_fullest(source, composer, part.get_payload(), level)
    elif part.is_multipart():
        for index, inner in enumerate(part.get_payload()):
            # The rest of a page is its pictures and styles.
            if kind != "multipart/related" or not index or not _PAGE_PART.match(inner.get_content_type()):
                _write_part(source, composer, inner, level)
    elif kind in ("text/plain", "text/html") and not name:
        _write_body(source, composer, part, level)
    elif document := source.embedded(name or kind, part.get_payload(decode=True) or b""):
        composer.heading(level + 1, name or kind)
        composer.include(document, level + 1)


def _write_fullest(source: Source, composer: Composer, forms: list[Any], level: int) -> None:
    """The last form is the richest, unless it is empty or a stub."""
    drafts = []
    for form in [form for form in forms if form.get_content_type() != "text/calendar"][::-1] or forms:
        _write_part(source, draft := Composer(), form, level)
        drafts.append(draft)
    sizes = [len(_ADDRESS.sub("", draft.text).split()) for draft in drafts]
    for draft in [draft for draft, size in zip(drafts, sizes, strict=True) if 2 * size >= max(sizes)][:1]:
        composer.include(Document(draft.text, draft.blocks))


def _write_body(source: Source, composer: Composer, part: Any, level: int) -> None:
    data, is_page = part.get_payload(decode=True), part.get_content_subtype() == "html"
    label = part.get_content_charset("us-ascii")
    try:
        text = data.decode(label if label == "us-ascii" else _codec(label))
    except (LookupError, UnicodeError):  # its label is missing or wrong, so it is read as a file without one is
        composer.include(source.embedded("body.html" if is_page else "body.md", data) or Document(""), level)
        return
    if is_page:
        write_html(composer, text, level)
    else:
        composer.include(Document(text.replace("\r\n", "\n")), level)
