"""Wiki-50 and Clinical: a line a sentence, and a line of `=` between sections."""

import re

from rubricate_core.text.blocks import HeadingPath

from ..schema import HEADING_SEPARATOR, Row
from .rows import line_article
from .text_file import TextFile

_SEPARATOR = re.compile(r"={8,}(?:,(\d+),(.*?)\.?)?")


def read_separated_lines(file: TextFile) -> Row:
    parts: list[tuple[str, list[str]]] = [("", [])]
    path = HeadingPath()
    for _, line in file.lines():
        if separator := _SEPARATOR.fullmatch(line.strip()):
            level, title = separator.groups()
            # Level 1 is the preface, which stands beside the level 2 sections and not above them.
            parts.append((HEADING_SEPARATOR.join(path.enter(max(int(level), 2), title)) if level else "", []))
        elif line.strip():
            parts[-1][1].append(line.strip())
    if not any(lines for _, lines in parts):
        raise file.error(1, "the document has no sentences.")
    return line_article(file.stem, parts)
