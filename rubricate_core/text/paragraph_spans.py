"""Find the paragraphs of a text, whether or not its lines are wrapped."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from .blocks import Block
from .word_lists import LEADING_WORDS

_LINE = re.compile(r"[^\n\r\v\f\x85\u2028\u2029]+")
_BREAK = re.compile(r"\r\n|[\n\r\v\x85\u2028]")
_BULLET = r"[•◦▪‣●·*]"
_LIST_MARKER = re.compile(rf"(?:{_BULLET}|[-–—+]|\(?\d{{1,2}}[.)]|\(?(?:[a-z]|[ivx]{{2,4}})\))\s")
_CERTAIN_LIST_MARKER = re.compile(rf"{_BULLET}\s")
_CLOSED_LINE = re.compile(r"[.!?…:。！？：।؟۔][\"'”’“»«」』）)\]]*(?:\[[\d,–\- ]+\])*$")

_WRAP_WIDTHS = range(12, 201)
_FULL_LINE_SHARE = 0.7
_WRAPPED_TEXT_SHARE = 0.35


class _Line(NamedTuple):
    start: int
    text: str
    follows_blank_line: bool

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def split_paragraphs(text: str, marked: Sequence[Block] = ()) -> list[Block]:
    """The paragraphs and list items that lie outside the `marked` blocks."""
    gaps = zip([0, *(block.end for block in marked)], [*(block.start for block in marked), len(text)], strict=True)
    lines = [line for start, end in gaps for line in _find_lines(text, start, end)]
    width = _typical_width(lines)
    wrapped = _is_wrapped(lines, width)
    paragraphs: list[Block] = []
    for index, line in enumerate(lines):
        if index and wrapped and _continues(lines[index - 1], line, paragraphs[-1], width):
            paragraphs[-1] = Block(paragraphs[-1].start, line.end, paragraphs[-1].kind)
        else:
            paragraphs.append(Block(line.start, line.end, "list_item" if opens_list_item(line.text) else "paragraph"))
    return paragraphs


def opens_list_item(line: str) -> bool:
    return _LIST_MARKER.match(line) is not None


def is_closed(line: str) -> bool:
    """It ends as a sentence does, or with a colon."""
    return _CLOSED_LINE.search(line[-40:]) is not None


def _find_lines(text: str, first: int, last: int) -> list[_Line]:
    lines: list[_Line] = []
    for match in _LINE.finditer(text, first, last):
        raw = match.group()
        if raw.isspace():
            continue
        start = match.end() - len(raw.lstrip())
        gap = text[lines[-1].end : start] if lines else ""
        follows_blank_line = gap != "\n" and (len(_BREAK.findall(gap)) != 1 or "\f" in gap or "\u2029" in gap)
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
    return is_full and not is_closed(line.text)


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
    if any(_runs_on(line.text, following.text) for line, following in cuts):
        return True
    # Without letter case, only many lines of nearly one length show it.
    even = [line for line, _ in cuts if 0.85 * width <= len(line.text) <= 1.15 * width and _is_caseless(line.text[-1])]
    return len(even) >= max(3, len(breaks) / 2)


def _is_caseless(character: str) -> bool:
    return character > "\u0590" and character.lower() == character.upper()


def _runs_on(line: str, following: str) -> bool:
    if following[0].islower() or line[-1] in ",-" or (line.isupper() and following.isupper()):
        return True
    return line.rsplit(maxsplit=1)[-1] in LEADING_WORDS


def _continues(previous: _Line, line: _Line, paragraph: Block, width: int) -> bool:
    """In wrapped text: does `line` belong to the open paragraph?"""
    if line.follows_blank_line:
        return False
    if not _LIST_MARKER.match(line.text):
        return True
    if paragraph.kind == "list_item" or _CERTAIN_LIST_MARKER.match(line.text):
        return False
    # A wrap may happen to fall before a dash, a number or "(b)".
    return _is_cut_mid_sentence(previous, line, width)
