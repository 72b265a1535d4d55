"""Plain text and Markdown. A file is one record, and the offsets index its text."""

import re
from collections.abc import Iterator

from .records import InputError, ReadOptions, Record, one_line
from .streams import TextStream

MARKDOWN_HEADING = re.compile(r"^(#{1,6})[ \t]+(\S.*)", re.MULTILINE)
FRONT_MATTER = re.compile(r"---[ \t]*\n(.{0,10000}?\n)(?:---|\.\.\.)[ \t]*\n", re.DOTALL)
_TITLE_FIELD = re.compile(r"^title:[ \t]*(.+)", re.MULTILINE | re.IGNORECASE)


def read_plain_text(text: TextStream, options: ReadOptions) -> Iterator[Record]:
    yield Record(text.name, text=_read_all(text, options))


def read_markdown(text: TextStream, options: ReadOptions) -> Iterator[Record]:
    content = _read_all(text, options)
    front_matter = FRONT_MATTER.match(content)
    body = content[front_matter.end() if front_matter else 0 :]
    headings = list(MARKDOWN_HEADING.finditer(body))
    title = headings[0][2].rstrip("# ") if headings and not body[: headings[0].start()].strip() else ""
    if front_matter and (field := _TITLE_FIELD.search(front_matter[1])):
        title = field[1].strip().strip("\"'")
    yield Record(text.name, one_line(title), content if options.full_text else _abstract(body, headings) or content)


def _abstract(body: str, headings: list[re.Match[str]]) -> str:
    """The section headed "Abstract", if there is one."""
    for index, heading in enumerate(headings):
        if heading[2].strip("#*:. ").casefold() == "abstract":
            ends = (other.start() for other in headings[index + 1 :] if len(other[1]) <= len(heading[1]))
            return body[heading.end() : next(ends, len(body))].strip()
    return ""


def _read_all(text: TextStream, options: ReadOptions) -> str:
    parts, size = [], 0
    for chunk in text.chunks:
        parts.append(chunk)
        size += len(chunk)
        if size > options.max_record_chars:
            raise InputError(f"{text.name}: {options.too_long}.")
    return "".join(parts)
