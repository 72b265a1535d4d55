"""Tell a PDF's headings by their type, and give each its level."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import dropwhile, groupby, pairwise, takewhile
from operator import is_not
from typing import Any

from .lines import Line, body_size, letters
from .paragraphs import CAPTION, Paragraph

_NUMBER = re.compile(r"(?:\d{1,2}|[A-Z](?=\.\d)|[IVX]{1,5}(?=\.))((?:\.\d{1,2})*)\.? +(?=[^\W\d]|\d+[^\W\d])")
_LONGEST_CHARS, _LONGEST_LINES, _LONGEST_PLAIN = 160, 3, 70
_TITLE_PLACES = 6
_LINE_NUMBER = re.compile(r"(\d{1,4}):?(?: |$)")
_CONTENTS = {"contents", "tableofcontents", "inhalt", "inhaltsverzeichnis", "sommaire", "tabledesmatières", "índice"}
_CONTENTS |= {"indice", "contenido", "sumário", "inhoud", "inhoudsopgave", "содержание", "目次", "目录"}
_MOST_IN_A_ROW, _FEW_HEADINGS, _MOST_SHARE = 2, 20, 0.3


def mark_headings(paragraphs: list[Paragraph]) -> str:
    """Set the `level` of each heading. Returns the document's title, if one stands out."""
    body = body_size(line for paragraph in paragraphs for line in paragraph.lines)
    lines = [line for paragraph in paragraphs for line in paragraph.lines]
    bold_marks = sum(line.is_bold for line in lines) < len(lines) / 2
    is_typewritten = sum(line.is_monospaced for line in lines) > len(lines) / 2

    def is_code(line: Line) -> bool:
        return line.is_monospaced and not is_typewritten and line.size <= 1.12 * body

    followers = [*paragraphs[1:], None]
    headings = [
        own
        for own, after in zip(paragraphs, followers, strict=False)
        if own.level or (_is_heading(own, after, body, bold_marks) and not is_code(own.lines[0]))
    ]
    listed = set(map(id, _numbered_lines(lines)))
    headings = _without_runs(paragraphs, [one for one in headings if one.level or id(one.lines[0]) not in listed])
    title = _title(paragraphs, headings, body)
    headings = [own for own in _without_front_matter(headings) if own is not title]
    contents = [heading for heading in headings if letters(heading.text) in _CONTENTS]
    _set_levels([one for one in headings if letters(one.text) not in _CONTENTS], 1 if title is None else 2)
    for heading in contents:  # it heads its list alone, however large it is
        later = dropwhile(partial(is_not, heading), headings)
        heading.level = next((one.level for one in later if letters(one.text) not in _CONTENTS), None) or 1 + bool(
            title
        )
    if title is not None:
        title.level = 1
    return title.text if title else ""


def _is_heading(paragraph: Paragraph, following: Paragraph | None, body: float, bold_marks: bool) -> bool:
    first, text = paragraph.lines[0], paragraph.text
    if paragraph.kind in ("table", "code") or len(text) > _LONGEST_CHARS or len(paragraph.lines) > _LONGEST_LINES:
        return False
    if len(letters(text)) < max(2, 0.4 * len(text)) or text[0].islower() or CAPTION.match(text) or not first.is_upright:
        return False
    if following is None or first.size < 0.88 * body or text.endswith((",", ";")) or "=" in text:
        return False
    is_numbered = _NUMBER.match(text)
    if first.size > 1.12 * body:
        return True
    if bold_marks and all(line.is_bold for line in paragraph.lines):
        # Bold type also heads a table, labels a figure, and stresses a sentence.
        heads_text = (
            following.kind != "table" and following.lines[0].size > 0.78 * body and not following.text[0].islower()
        )
        return bool(is_numbered) or (heads_text and not text.endswith((".", "。")) and first.size > 0.95 * body)
    stands_alone = len(paragraph.lines) == 1 and len(text) <= _LONGEST_PLAIN and text[-1].isalnum()
    if not stands_alone or (is_numbered and _NUMBER.match(following.text) and len(following.lines) == 1):
        return False
    if is_numbered:
        return text[is_numbered.end()].isupper() and bool(
            is_numbered[1] or text.isupper() or following.kind == "paragraph"
        )
    return text.isupper() and len(letters(text)) > 5 and len(following.lines) > 1


def _numbered_lines(lines: list[Line]) -> Iterator[Line]:
    """Those of a listing, in which each line has the next number."""
    numbers = [int(found[1]) if (found := _LINE_NUMBER.match(line.text)) else None for line in lines]
    for index in range(len(lines) - 2):
        first, run = numbers[index], lines[index : index + 3]
        are_close = all(
            abs(after.baseline - line.baseline) < 2 * max(line.size, after.size) for line, after in pairwise(run)
        )
        if first is not None and numbers[index : index + 3] == [first, first + 1, first + 2] and are_close:
            yield from run


def _style(heading: Paragraph) -> tuple[float, bool, bool]:
    return round(heading.lines[0].size * 2) / 2, heading.lines[0].is_bold, heading.text.isupper()


def _without_runs(paragraphs: list[Paragraph], headings: list[Paragraph]) -> list[Paragraph]:
    """A heading heads some text. Lines of one type that follow each other, or that are much of the text, are none."""
    styles = {id(heading): _style(heading) for heading in headings if not heading.level}
    unwanted, sizes = set[Any](), Counter[Any]()
    for style, group in groupby(paragraphs, key=lambda own: styles.get(id(own))):
        run = list(group)
        sizes[style] += sum(len(own.text) for own in run)
        # "2", "2.1" and "2.1.1" may.
        depths = {number[1].count(".") for own in run if (number := _NUMBER.match(own.text))}
        if style and len(run) > max(_MOST_IN_A_ROW, len(depths)):
            unwanted.update(map(id, run))
    counts = Counter(styles.values())
    common = {
        own for own, count in counts.items() if count > _FEW_HEADINGS and sizes[own] > _MOST_SHARE * sizes.total()
    }
    return [heading for heading in headings if id(heading) not in unwanted and styles.get(id(heading)) not in common]


def _title(paragraphs: list[Paragraph], headings: list[Paragraph], body: float) -> Paragraph | None:
    """The largest type of all, near the top, and used only once."""
    paragraphs = list(takewhile(lambda paragraph: letters(paragraph.text) not in _CONTENTS, paragraphs))
    headings = [heading for heading in headings if letters(heading.text) not in _CONTENTS]
    largest = max((heading.lines[0].size for heading in headings), default=0)
    found = [heading for heading in headings if heading.lines[0].size == largest]
    is_early = found and any(paragraph is found[0] for paragraph in paragraphs[:_TITLE_PLACES])
    return found[0] if is_early and len(found) == 1 and largest > body and not _NUMBER.match(found[0].text) else None


def _without_front_matter(headings: list[Paragraph]) -> list[Paragraph]:
    """A paper sets its authors as boldly as its headings."""
    opening = (
        index for index, own in enumerate(headings) if own.lines[0].page == 1 and letters(own.text) == "abstract"
    )
    first = next(opening, 0)
    return [own for index, own in enumerate(headings) if index >= first or own.level]


def _set_levels(headings: list[Paragraph], top: int) -> None:
    """By the outline; or else by a number's depth; or else as others in the same type; or else by size."""

    shift = top - min((heading.level for heading in headings if heading.level), default=top)
    known: dict[tuple[float, bool, bool], Counter[int]] = {_style(heading): Counter() for heading in headings}
    for heading in headings:
        if heading.level:
            heading.level += shift
        elif number := _NUMBER.match(heading.text):
            heading.level = top + number[1].count(".")
        if heading.level:
            known[_style(heading)][heading.level] += 1
    levels, level = {}, top - 1
    for own in sorted(known, reverse=True):
        level = levels[own] = known[own].most_common(1)[0][0] if known[own] else level + 1
    for heading in headings:
        heading.level = heading.level or levels[_style(heading)]
