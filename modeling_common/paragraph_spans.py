"""Find the paragraphs of a text, whether or not its lines are wrapped."""

import re
from itertools import pairwise
from typing import NamedTuple

from .word_lists import LEADING_WORDS

_LINE = re.compile(r"[^\n\r\v\f\x85\u2028\u2029]+")
_BREAK = re.compile(r"\r\n|[\n\r\v\x85\u2028]")
_BULLET = r"[•◦▪‣●·*]"
_LIST_MARKER = re.compile(rf"(?:{_BULLET}|[-–—+]|\(?\d{{1,2}}[.)]|\(?(?:[a-z]|[ivx]{{2,4}})\))\s")
_CERTAIN_LIST_MARKER = re.compile(rf"{_BULLET}\s")
_MARKDOWN_HEADING = re.compile(r"#{1,6}\s")
_CLOSED_LINE = re.compile(r"[.!?…:][\"'”’“»«)\]]*(?:\[[\d,–\- ]+\])*$")

_WRAP_WIDTHS = range(12, 201)
_FULL_LINE_SHARE = 0.7
_WRAPPED_TEXT_SHARE = 0.35


class ParagraphSpan(NamedTuple):
    start: int
    end: int
    is_list_item: bool


class _Line(NamedTuple):
    start: int
    text: str
    follows_blank_line: bool

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def split_paragraphs(text: str) -> list[ParagraphSpan]:
    """Return the paragraphs of `text`, without the white space around them."""
    lines = _find_lines(text)
    width = _typical_width(lines)
    wrapped = _is_wrapped(lines, width)
    paragraphs: list[ParagraphSpan] = []
    for index, line in enumerate(lines):
        if index and wrapped and _continues(lines[index - 1], line, paragraphs[-1], width):
            paragraphs[-1] = paragraphs[-1]._replace(end=line.end)
        else:
            is_list_item = bool(_LIST_MARKER.match(line.text))
            paragraphs.append(ParagraphSpan(line.start, line.end, is_list_item))
    return paragraphs


def is_markdown_heading(text: str, start: int) -> bool:
    """Of the paragraph that opens at `start`."""
    return _MARKDOWN_HEADING.match(text, start) is not None


def _find_lines(text: str) -> list[_Line]:
    lines: list[_Line] = []
    for match in _LINE.finditer(text):
        raw = match.group()
        if raw.isspace():
            continue
        start = match.end() - len(raw.lstrip())
        gap = text[lines[-1].end : start] if lines else ""
        follows_blank_line = len(_BREAK.findall(gap)) != 1 or "\f" in gap or "\u2029" in gap
        lines.append(_Line(start, raw.strip(), follows_blank_line))
    return lines


def _typical_width(lines: list[_Line]) -> int:
    """The length of the line that holds the median character, so one long URL does not count."""
    lengths = sorted(len(line.text) for line in lines)
    remaining = sum(lengths) / 2
    for length in lengths:
        remaining -= length
        if remaining < 0:
            return length
    return 0


def _is_cut_mid_sentence(line: _Line, following: _Line, width: int) -> bool:
    next_word = following.text.split(maxsplit=1)[0]
    is_full = len(line.text) + 1 + len(next_word) >= _FULL_LINE_SHARE * width
    return is_full and not _CLOSED_LINE.search(line.text[-40:])


def _is_wrapped(lines: list[_Line], width: int) -> bool:
    """Wrapped text has full lines that stop mid-sentence. Headings and lists are not enough."""
    if width not in _WRAP_WIDTHS:
        return False
    breaks = [
        (line, following)
        for line, following in pairwise(lines)
        if not following.follows_blank_line and not _LIST_MARKER.match(following.text)
    ]
    cuts = [(line, following) for line, following in breaks if _is_cut_mid_sentence(line, following, width)]
    cut_characters = sum(len(line.text) for line, _ in cuts)
    if cut_characters < _WRAPPED_TEXT_SHARE * sum(len(line.text) for line, _ in breaks):
        return False
    return any(_runs_on(line.text, following.text) for line, following in cuts)


def _runs_on(line: str, following: str) -> bool:
    if following[0].islower() or line[-1] in ",-" or (line.isupper() and following.isupper()):
        return True
    return line.rsplit(maxsplit=1)[-1] in LEADING_WORDS


def _continues(previous: _Line, line: _Line, paragraph: ParagraphSpan, width: int) -> bool:
    """In wrapped text: does `line` belong to the open paragraph?"""
    if line.follows_blank_line or _MARKDOWN_HEADING.match(previous.text) or _MARKDOWN_HEADING.match(line.text):
        return False
    if not _LIST_MARKER.match(line.text):
        return True
    if paragraph.is_list_item or _CERTAIN_LIST_MARKER.match(line.text):
        return False
    # A wrap may happen to fall before a dash, a number or "(b)".
    return _is_cut_mid_sentence(previous, line, width)
