"""Split English or German text into sentences, as offsets, in linear time."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .paragraph_spans import split_paragraphs
from .word_lists import (
    AFTER_ORDINAL,
    BEFORE_NUMBER,
    BEFORE_ORDINAL,
    LETTERED_THINGS,
    NEVER_FINAL,
    SENTENCE_OPENERS,
    SOMETIMES_FINAL,
)

MAX_SENTENCE_CHARS = 1500

# Nothing after the marks is required, so the pattern never backtracks over a long run of them.
_END_MARK = re.compile(r"([.!?…]+)[\"'”’“»«)\]]*(?:\[[\d,–\- ]{1,40}\])*")
_NEXT_TOKEN = re.compile(r"\s+(\S{1,40})")
_NON_SPACE = re.compile(r"\S")
_UP_TO_LAST_SPACE = re.compile(r".*\s", re.DOTALL)
_LEADING_WORD = re.compile(r"\w*")
_DOTTED_LETTERS = re.compile(r"(?:[^\W\d_]{1,2}\.)+[^\W\d_]")
_ENUMERATOR = re.compile(r"\d{1,2}(?:\.\d{1,2})*|[A-Za-z]|[IVX]{2,4}")
_ROMAN_NUMERAL = re.compile(r"[IVX]{2,5}")
_OPENING_MARKS = "\"'“‘„‚«»([{"
_LOOKBACK_CHARS = 60


class SentenceSpan(NamedTuple):
    start: int
    end: int
    opens_paragraph: bool = False
    in_list_item: bool = False


def split_sentences(text: str, max_chars: int = MAX_SENTENCE_CHARS) -> list[SentenceSpan]:
    """Return the sentences of `text` in order. Only white space lies outside them.

    >>> [(span.start, span.end) for span in split_sentences("See Fig. 2. It is flat.")]
    [(0, 11), (12, 23)]
    """
    if not isinstance(text, str):
        raise TypeError(f"Expected a string to split, got {type(text).__name__}.")
    if max_chars < 1:
        raise ValueError(f"max_chars must be at least 1, got {max_chars}.")
    spans: list[SentenceSpan] = []
    for paragraph in split_paragraphs(text):
        for start, end in _split_paragraph(text, paragraph.start, paragraph.end):
            span = SentenceSpan(start, end, start == paragraph.start, paragraph.is_list_item)
            spans.extend(cut_span(text, span, max_chars))
    return spans


def cut_span(text: str, span: SentenceSpan, max_chars: int) -> Iterator[SentenceSpan]:
    """Cut a span into parts of at most `max_chars`, between words where it has any."""
    while span.end - span.start > max_chars:
        words = _UP_TO_LAST_SPACE.match(text, span.start, span.start + max_chars + 1)
        end = span.start + (len(words.group().rstrip()) if words else max_chars)
        yield span._replace(end=end)
        rest = _NON_SPACE.search(text, end, span.end)
        if rest is None:
            return
        span = span._replace(start=rest.start(), opens_paragraph=span.opens_paragraph and end == span.start)
    yield span


def _split_paragraph(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    has_capitals = not text[start:end].islower()
    for mark in _END_MARK.finditer(text, start, end):
        following = _NEXT_TOKEN.match(text, mark.end(), end)
        if following is None:
            continue
        before = text[max(start, mark.start() - _LOOKBACK_CHARS) : mark.start()]
        if _ends_sentence(before, mark, following.group(1), has_capitals):
            yield start, mark.end()
            start = following.start(1)
    yield start, end


def _ends_sentence(before: str, mark: re.Match[str], following: str, has_capitals: bool) -> bool:
    words = [word.lstrip(_OPENING_MARKS) for word in before.split()]
    if not words or not _can_open_sentence(following, has_capitals):
        return False
    if mark.group(1) != "." or before[-1].isspace():
        return True
    if len(words) == 1 and _ENUMERATOR.fullmatch(words[0]):
        return False
    earlier = words[-2].lower() if len(words) > 1 else ""
    # A dot inside quotes or brackets is rarely followed by more of the same phrase.
    if mark.group()[-1] in '"”“»«' and following[0].isupper():
        return True
    return _dot_is_final(earlier, words[-1], following)


def _leading_word(token: str) -> str:
    match = _LEADING_WORD.match(token.lstrip(_OPENING_MARKS))
    return match.group() if match else ""


def _can_open_sentence(token: str, has_capitals: bool) -> bool:
    if token[0] in ",;:.)]}%=&":
        return False
    word = _leading_word(token)
    if not has_capitals or not word[:1].islower():
        return True
    # Names such as mRNA, p53 and β-catenin keep their case at the start of a sentence.
    is_greek = "α" <= word[0] <= "ω" and token[1:2] == "-"
    return is_greek or any(character.isupper() or character.isdigit() for character in word)


def _dot_is_final(earlier: str, word: str, following: str) -> bool:
    """Judge `earlier word. following`, where `following` could open a sentence."""
    lowered = word.lower()
    next_word = _leading_word(following)
    is_initial = len(next_word) == 1 and following.endswith(".")
    opener_follows = next_word[:1].isupper() and next_word.lower() in SENTENCE_OPENERS and not is_initial
    # In capitals these are acronyms: "CF" is a disease, and "NO" a gas.
    is_acronym = len(word) > 1 and word.isalpha() and word.isupper()

    if lowered in NEVER_FINAL and not is_acronym:
        return False
    if lowered in BEFORE_NUMBER and any(character.isdigit() for character in next_word[:2]):
        return is_acronym and lowered not in ("fig", "figs")
    if word == "Ms":
        return False
    if len(word) == 1 and word.isalpha():
        if earlier + lowered in NEVER_FINAL:
            return False
        is_unit = word.islower() and earlier[-1:].isdigit() and next_word.lower() not in SOMETIMES_FINAL
        return opener_follows or (
            (earlier in LETTERED_THINGS or is_unit) and next_word[:1].isupper() and not is_initial
        )
    if (lowered in SOMETIMES_FINAL and not is_acronym) or _DOTTED_LETTERS.fullmatch(word):
        return opener_follows
    if word.isdigit() and len(word) <= 3:
        is_ordinal = earlier in BEFORE_ORDINAL or next_word.lower() in AFTER_ORDINAL
        return opener_follows or not is_ordinal
    return not (_ROMAN_NUMERAL.fullmatch(word) and next_word.lower() in AFTER_ORDINAL)
