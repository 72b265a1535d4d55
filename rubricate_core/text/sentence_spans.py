"""Split a text into sentences, as offsets."""

import math
import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from .blocks import VERBATIM_KINDS, Block
from .document import Document
from .paragraph_spans import is_closed
from .sentence_ends import sentences_of_paragraph

MAX_SENTENCE_CHARS = 1500

_NON_SPACE = re.compile(r"\S")
_FILLED_LINE = re.compile(r"\S(?:[^\n\r]*\S)?")
_UP_TO_LAST_SPACE = re.compile(r".*\s", re.DOTALL)
_PUNCTUATION = re.compile(r"[,;:.(，、；：،]")
# Speech without punctuation is cut into units of about a short sentence.
_UNIT_CHARS = 80
_LONGEST_OPEN_RUN, _LONGEST_CLOSED_RUN, _CHARS_PER_MARK = 300, 1000, 200
# A joiner, a virama, or a vowel that Thai and Lao write before its consonant.
_BINDS_NEXT = re.compile("[\u200d\u094d\u09cd\u0acd\u0c4d\u0ccd\u0d4d\u1039\u17d2\u0e40-\u0e44\u0ec0-\u0ec4]")
# A joiner, a skin tone, or a vowel that Unicode counts as a letter.
_BINDS_LAST = re.compile("[\u200d\U0001f3fb-\U0001f3ff\u0e33\u0eb3\u1160-\u11ff]")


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
    spans = []
    for block in Document(text).blocks:
        own = block_spans(text, block, max_chars)
        if block.kind in VERBATIM_KINDS and block.end - block.start > max_chars:
            own = [part for line in line_spans(text, own[0]) for part in cut_span(text, line, max_chars)]
        spans += own
    return spans


def block_spans(text: str, block: Block, max_chars: int = MAX_SENTENCE_CHARS) -> list[SentenceSpan]:
    """A heading is one unit. So are code and a table, however long."""
    if block.kind in VERBATIM_KINDS:
        return [SentenceSpan(block.start, block.end, True)]
    if block.kind == "heading":
        return list(cut_span(text, SentenceSpan(block.start, block.end, True), max_chars))
    spans, is_list_item = [], block.kind == "list_item"
    for start, end in sentences_of_paragraph(text, block.start, block.end):
        span = SentenceSpan(start, end, start == block.start, is_list_item)
        if end - start <= min(max_chars, _LONGEST_OPEN_RUN):
            spans.append(span)
        else:
            spans.extend(cut_span(text, span, min(max_chars, _unit_size(text[start:end]))))
    return spans


def _unit_size(run: str) -> int:
    is_long = len(run) > (_LONGEST_CLOSED_RUN if is_closed(run) else _LONGEST_OPEN_RUN)
    if not is_long or len(_PUNCTUATION.findall(run, 0, len(run) - 1)) > len(run) / _CHARS_PER_MARK:
        return len(run)
    # Even parts, with room for the word that does not fit, leave no scrap at the end.
    return math.ceil(len(run) / math.ceil(len(run) / _UNIT_CHARS)) + 4


def line_spans(text: str, span: SentenceSpan) -> list[SentenceSpan]:
    """The lines of code, or the rows of a table."""
    lines = _FILLED_LINE.finditer(text, span.start, span.end)
    return [SentenceSpan(*line.span(), span.opens_paragraph and line.start() == span.start) for line in lines]


def cut_span(text: str, span: SentenceSpan, max_chars: int) -> Iterator[SentenceSpan]:
    """Cut a span into parts of at most `max_chars`, between words where it has any."""
    while span.end - span.start > max_chars:
        words = _UP_TO_LAST_SPACE.match(text, span.start, span.start + max_chars + 1)
        end = span.start + len(words.group().rstrip()) if words else _between_letters(text, span.start, max_chars)
        yield span._replace(end=end)
        rest = _NON_SPACE.search(text, end, span.end)
        if rest is None:
            return
        span = span._replace(start=rest.start(), opens_paragraph=span.opens_paragraph and end == span.start)
    yield span


def _between_letters(text: str, start: int, max_chars: int) -> int:
    """The last place to cut that keeps a letter with its marks, unless that letter alone is too long."""
    places = range(start + max_chars, start, -1)
    fallback = None
    for place in places:
        if unicodedata.category(text[place])[0] != "M" and not _BINDS_LAST.match(text, place):
            if not _BINDS_NEXT.match(text, place - 1):
                return place
            fallback = fallback or place
    return fallback or places[0]
