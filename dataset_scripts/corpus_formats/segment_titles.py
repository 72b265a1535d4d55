"""Cities and Elements: a line a paragraph, and a file of `document,line,heading` beside it."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from ..schema import Row
from .rows import line_article
from .text_file import TextFile


def read_segment_titles(text_file: TextFile, title_file: TextFile) -> Iterator[Row]:
    paragraphs, titles = list(text_file.lines()), list(title_file.lines())
    if len(paragraphs) != len(titles):
        raise title_file.error(
            min(len(paragraphs), len(titles)) + 1,
            f"{len(titles)} headings, but {text_file.name} has {len(paragraphs)} lines.",
        )
    rows = []
    for (_, paragraph), (number, title) in zip(paragraphs, titles, strict=True):
        cells = title.split(",", 2)
        if len(cells) != 3:
            raise title_file.error(number, "expected `document,line,heading`.")
        # The cities' lines repeat the heading before a \x01.
        if text := paragraph.rpartition("\x01")[2].strip():
            rows.append((cells[0], cells[2].strip(), text))
    for document, own_rows in groupby(rows, key=itemgetter(0)):
        parts = [(heading, [row[2] for row in run]) for heading, run in groupby(own_rows, key=itemgetter(1))]
        yield line_article(f"{text_file.stem}-{document}", parts)
