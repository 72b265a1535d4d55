"""Headings such as "6. Warranties" in plain text. Unlike the items of a list, they have prose between them."""

import itertools
import re
from collections import Counter
from typing import NamedTuple

from .blocks import Block

_NAMED_PARTS = ("part", "title", "chapter", "kapitel", "chapitre", "article", "artikel", "art.", "section", "clause")
_NUMBER = (
    rf"(?:(?P<name>(?=[A-Z§])(?i:{'|'.join(map(re.escape, _NAMED_PARTS))}|§))[ \xa0]?)?"
    r"(?P<number>\d{1,3}(?:\.\d{1,2}){0,4}|[IVX]{1,6})(?P<stop>[.:]?)(?:[ \t\xa0]+|$)"
)
_EASTERN_NUMBER = r"第(?P<eastern>[\d一二三四五六七八九十百]{1,5})(?P<part>[章条條节節])[ \u3000]*"
_NUMBERED_LINE = re.compile(rf"\n[ \t]*(?P<line>(?:{_NUMBER}|{_EASTERN_NUMBER})(?P<title>[^\n]*))", re.MULTILINE)
_NEXT_LINE = re.compile(r"\s*([^\n]{0,200})")
_LEADERS = re.compile(r"\.{4}|\. \. \.|\t\d+$")
_ROMAN_DIGITS = {"I": 1, "V": 5, "X": 10}
_LONGEST_TITLE, _MOST_WORDS, _MOST_WORDS_BEFORE_STOP = 90, 12, 4


class _NumberedLine(NamedTuple):
    start: int
    end: int
    # Lines of one series count on from each other: "part", "roman", or "" for plain numbers.
    series: str
    number: tuple[int, ...]
    could_head: bool
    # "10 Downing Street" and "I. Newton" are headings only among others of their series.
    needs_others: bool


def numbered_headings(text: str, marked: list[Block]) -> list[Block]:
    """Those outside the `marked` blocks."""
    lines = _numbered_lines(text, marked)
    touches_next = [text[line.end : after.start].isspace() for line, after in itertools.pairwise(lines)]
    is_heading = [False] * len(lines)
    for index, line in reversed(list(enumerate(lines))):
        if not line.could_head or (index and touches_next[index - 1] and _counts_on(lines[index - 1], line)):
            continue
        is_heading[index] = True
        if index < len(touches_next) and touches_next[index]:
            after = lines[index + 1]
            is_inner = after.series != line.series or len(after.number) > len(line.number)
            # A table of contents has headings' numbers, and no text under them.
            opens_text = is_heading[index + 1] or not after.could_head or after.number == (1,)
            is_heading[index] = opens_text and (is_inner or after.number == (1,))
    found = [line for line, heads in zip(lines, is_heading, strict=True) if heads]
    numbers = Counter((line.series, line.number) for line in found)
    found = [line for line in found if not line.needs_others or _has_neighbour(line, numbers)]
    ranks = {series: rank for rank, series in enumerate(dict.fromkeys(line.series for line in found))}
    return [Block(line.start, line.end, "heading", _level(line, ranks)) for line in found]


def _numbered_lines(text: str, marked: list[Block]) -> list[_NumberedLine]:
    lines, unpassed = [], marked[::-1]
    for match in _NUMBERED_LINE.finditer("\n" + text.replace("\r", "\n")):
        start = match.start("line") - 1
        end = start + len(match["line"].rstrip())
        while unpassed and unpassed[-1].end <= start:
            unpassed.pop()
        if unpassed and unpassed[-1].start <= start:
            continue
        digits, name = match["number"] or match["eastern"], (match["name"] or match["part"] or "").lower()
        is_roman, title = digits[0] in _ROMAN_DIGITS, match["title"].strip().lstrip("-–— ")
        could_head = _is_title(title) if title else bool(name)
        if is_roman and not (name or match["stop"]):
            continue
        needs_others = is_roman or not (match["stop"] or "." in digits) or any(map(str.isdigit, title[:100]))
        series = name or ("roman" if is_roman else "")
        could_head = could_head and _stands_alone(text, start, end)
        lines.append(_NumberedLine(start, end, series, _value(digits), could_head, needs_others))
    return lines


def _value(digits: str) -> tuple[int, ...]:
    if digits[0] in _ROMAN_DIGITS:
        values = [_ROMAN_DIGITS[digit] for digit in digits]
        return (sum(-value if value < after else value for value, after in zip(values, [*values[1:], 0], strict=True)),)
    if digits.replace(".", "").isdecimal():
        return tuple(map(int, digits.split(".")))
    # The last numeral is enough to tell that one number follows another.
    return ("一二三四五六七八九十".find(digits[-1]) + 1,)


def _is_title(title: str) -> bool:
    first = title.lstrip("\"'“„«(（")[:1]
    if len(title) > _LONGEST_TITLE or not first.isalpha() or first.islower() or _LEADERS.search(title):
        return False
    most_words = _MOST_WORDS_BEFORE_STOP if title[-1] in ".:" else _MOST_WORDS
    return title[-1] not in ",;!。，、।" and len(title.split()) <= most_words and ". " not in title


def _stands_alone(text: str, start: int, end: int) -> bool:
    """It is no line of a wrapped paragraph, and some text follows."""
    before = text[max(0, start - 200) : start].replace("\r\n", "\n").replace("\r", "\n").rstrip(" \t")[:-1]
    last_line = before.rpartition("\n")[2].strip()
    if len(last_line) > 50 and (last_line[-1].isalpha() or last_line[-1] == ",") and "\n" in before:
        return False
    following = _NEXT_LINE.match(text, end)
    if following is None or not following[1]:
        return False
    if text.count("\n", end, following.start(1)) > 1:
        return True
    return not following[1][0].islower() and (end - start < 0.8 * len(following[1]) or following[1][0].isdigit())


def _counts_on(line: _NumberedLine, after: _NumberedLine) -> bool:
    """`after` is the next item of the list or the table of contents that `line` is in."""
    depth = len(after.number)
    is_next = line.series == after.series and line.number[:depth] == (*after.number[:-1], after.number[-1] - 1)
    # A contract's last clause, "1.4 The fee is...", comes just before the heading "2. Ending".
    return is_next and (line.could_head or (len(line.number) == 1 and depth == 1))


def _has_neighbour(line: _NumberedLine, numbers: Counter[tuple[str, tuple[int, ...]]]) -> bool:
    *outer, last = line.number
    neighbours = ((*outer, last - 1), (*outer, last + 1), (*line.number, 1), tuple(outer))
    is_date = not line.series and numbers[line.series, line.number] > 2
    return not is_date and any((line.series, number) in numbers for number in neighbours)


def _level(line: _NumberedLine, ranks: dict[str, int]) -> int:
    """The series that came first is the outermost."""
    return ranks[line.series] + len(line.number)
