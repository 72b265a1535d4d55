"""E-mail, and web pages saved in its form: the subject, who wrote to whom, the body, and readable attachments."""

import email.policy
import re
from collections.abc import Iterator
from dataclasses import replace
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
_SHOWN_HEADERS = ("From", "To", "Cc", "Date")


def begins(source: Source) -> bool:
    headers = _HEADER_LINES.match(source.head_bytes[: 1 << 16].decode("latin-1").replace("\r\n", "\n"))
    return headers is not None and _MACHINE_HEADER.search(headers[0]) is not None


def read(source: Source) -> Iterator[Record]:
    composer = Composer()
    try:
        message = email.message_from_bytes(source.all_bytes(), policy=email.policy.default)
        _write(source, composer, message, 1)
        subject, fields = (
            one_line(message.get("Subject", "")),
            citation_fields([message.get("From", "")], message.get("Date", "")),
        )
    except InputError:
        raise
    except (ValueError, LookupError, AttributeError, TypeError, RecursionError) as error:
        raise InputError(f"{source.name} is a damaged e-mail ({error}).") from error
    yield replace(document_record(source, composer.text, composer.blocks, subject), fields=fields)


def _write(source: Source, composer: Composer, message: Any, level: int) -> None:
    composer.heading(level, message.get("Subject", ""))
    for name in filter(message.get, _SHOWN_HEADERS):
        composer.paragraph(f"{name}: {message[name]}")
    _write_part(source, composer, message, level if message.get("Subject") else level - 1)


def _write_part(source: Source, composer: Composer, part: Any, level: int) -> None:
    kind, name = part.get_content_type(), part.get_filename()
    if kind == "message/rfc822":
        _write(source, composer, part.get_content(), level + 1)
    elif kind in ("multipart/alternative", "multipart/related") and (body := part.get_body(("html", "plain"))):
        _write_part(source, composer, body, level)
    elif part.is_multipart():
        for inner in part.get_payload():
            _write_part(source, composer, inner, level)
    elif kind in ("text/plain", "text/html") and not name:
        data = part.get_payload(decode=True)
        if part.get_content_charset("us-ascii") == "us-ascii" and not data.isascii():  # it does not say
            document = source.embedded("body.html" if kind == "text/html" else "body.md", data)
            composer.include(document or Document(""), level)
        elif kind == "text/html":
            write_html(composer, part.get_content(), level)
        else:
            composer.include(Document(part.get_content().replace("\r\n", "\n")), level)
    elif document := source.embedded(name or kind, part.get_payload(decode=True) or b""):
        composer.heading(level + 1, name or kind)
        composer.include(document, level + 1)
