"""A Markdown file as an article: its headings are the supervision, and leave the text."""

import re
from itertools import pairwise
from typing import NamedTuple

from markdown_it import MarkdownIt

from ..schema import Record
from .records import HeadingPath, join_sections
from .text_file import TextFile

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(?=[\w-]+:).*?\n(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)


class _Heading(NamedTuple):
    level: int
    text: str
    first_line: int
    end_line: int


def read_markdown(file: TextFile, id_: str) -> Record:
    """A lone top heading above all others is the title. Text before any section has no heading."""
    front_matter = _FRONT_MATTER.match(file.text)
    source = file.text[front_matter.end() :] if front_matter else file.text
    lines = source.split("\n")
    headings = _find_headings(source)
    has_title = len(headings) > 1 and headings[0].level == 1 and all(heading.level > 1 for heading in headings[1:])

    edges = [heading.first_line for heading in headings] + [len(lines)]
    parts = [("", lines[: edges[0]])]
    path = HeadingPath()
    for index, heading in enumerate(headings):
        name = "" if has_title and index == 0 else path.enter(heading.level, heading.text)
        parts.append((name, lines[heading.end_line : edges[index + 1]]))
    title = headings[0].text if has_title else file.stem
    return join_sections(id_, title, ((name, "\n".join(body).strip()) for name, body in parts), "\n\n")


def _find_headings(source: str) -> list[_Heading]:
    headings = []
    for token, inline in pairwise(MarkdownIt().parse(source)):
        if token.type == "heading_open" and token.level == 0 and token.map:
            pieces = (
                " " if child.type == "softbreak" else child.content
                for child in inline.children or []
                if child.type in ("text", "code_inline", "softbreak")
            )
            headings.append(_Heading(int(token.tag[1]), "".join(pieces).strip(), *token.map))
    return headings
