"""Cut a document into the passages that can answer a question: a clause, or a few sentences of a long one."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rubricate_core.sections.outline import Outline
from rubricate_core.text.paragraph_spans import is_closed
from rubricate_core.text.sentence_spans import SentenceSpan, cut_span, line_spans

# In characters, with each run of white space as one. Only a single sentence makes a longer passage.
_USUAL_SIZE, _GREATEST_SIZE, _LONGEST_ROW = 480, 700, 1500
# Beside the square of a passage's distance from the usual size, as a share of it.
_CUT_IN_PARAGRAPH, _CUT_IN_SENTENCE, _JOINED_PARAGRAPHS = 0.3, 2.0, 0.9
# A shorter paragraph, such as a reply or an item of a list, is the readier to join another.
_WHOLE_PARAGRAPH = 120
_NUMBER = r"(?:(?:Section|SECTION|Article|ARTICLE|§)\s*)?(?:\d{1,3}(?:\.\d{1,3})+\.?|\d{1,3}[.)]|(?<=\s)[\dIVX]+\.?)"
_NUMBERED = re.compile(rf"{_NUMBER}\s+(?![a-z])")
_MARKER = re.compile(rf"(?:{_NUMBER}|\(?[A-Za-z]{{1,3}}\)|[A-Za-z]\.)\s+")
_RUN_IN = re.compile(r"[*_\[]*([^\W\d_][^.:\n*]{2,70}?)[*_\]]*\s*[.:][*_]*(?:\s|$)")
_AFTER_NUMBER = re.compile(r"\d\.?\s+$")
_MOST_HEADING_WORDS = 8
_SMALL_WORDS = {
    "a",
    "an",
    "and",
    "as",
    "at",
    "by",
    "for",
    "from",
    "in",
    "not",
    "of",
    "on",
    "or",
    "the",
    "to",
    "upon",
    "with",
}


class Passage(NamedTuple):
    """
    Args:
        heading: The nearest one, which may run into its paragraph, as in "4.2 Insurance. The tenant shall".
        sentences: Their offsets.
        rank: How many passages of its clause come before it.
    """

    start: int
    end: int
    heading: str
    sentences: list[tuple[int, int]]
    rank: int = 0


def cut_passages(outline: Outline) -> list[Passage]:
    text, passages = outline.document.text, []
    for heading, spans in _clauses(outline):
        for rank, (first, stop) in enumerate(pairwise(_edges(text, spans))):
            # A page's number is no part of what is said.
            if worded := [span for span in spans[first:stop] if any(map(str.isalpha, text[span.start : span.end]))]:
                sentences = [span[:2] for span in worded]
                passages.append(Passage(worded[0].start, worded[-1].end, heading, sentences, rank))
    # A text may be all headings, or all figures.
    return passages or [Passage(span.start, span.end, "", [span[:2]]) for span in _units(outline)]


def _units(outline: Outline) -> list[SentenceSpan]:
    text, units = outline.document.text, list[SentenceSpan]()
    for span in outline.document.spans:
        lines = line_spans(text, span) if outline.verbatim_block(span.start) else [span]
        units += [part for line in lines for part in cut_span(text, line, _LONGEST_ROW)]
    return [unit for unit in units if text[unit.start : unit.end].strip()]


def _clauses(outline: Outline) -> Iterator[tuple[str, list[SentenceSpan]]]:
    """The runs of sentences that no heading or clause number interrupts, each with its heading."""
    text, units = outline.document.text, _units(outline)
    heading, written, run, has_body = "", "", list[SentenceSpan](), False
    for span, following in zip(units, [*units[1:], None], strict=True):
        sentence = text[span.start : span.end]
        # A clause's first line may have been taken for a heading.
        runs_on = following is not None and text[following.start].islower() and _NUMBERED.match(sentence)
        if (opening := outline.opening_heading(span.start)) is not None and not runs_on:
            yield heading, run
            heading = written = _without_marker(opening)
            run, has_body = [], False
            continue
        run_in = "" if outline.verbatim_block(span.start) else _run_in_heading(sentence, span, outline)
        if run_in or (_NUMBERED.match(sentence) and (span.opens_paragraph or "." in sentence.split()[0][:-1])):
            if has_body:
                yield heading, run
                run, has_body = [], False
            if run_in and not sentence.split()[0].rstrip(".)").count(".") and _NUMBERED.match(sentence):
                written = run_in  # "7. Insurance." heads 7.1 and 7.2 too
            heading = run_in or written
        run.append(span)
        has_body = has_body or len(" ".join(_without_marker(sentence).split())) > len(run_in) + 5
    yield heading, run


def run_in_headings(outline: Outline) -> list[str]:
    """For each sentence, the heading that its paragraph runs on from, if any."""
    text, headings, was_alone = outline.document.text, [""], False
    for span in outline.document.spans:
        is_prose = not outline.verbatim_block(span.start) and outline.opening_heading(span.start) is None
        own = _run_in_heading(text[span.start : span.end], span, outline) if is_prose else ""
        # One on a line of its own heads the next paragraph.
        headings.append(own or headings[-1] * (is_prose and (not span.opens_paragraph or was_alone)))
        was_alone = bool(own) and span.end - span.start < len(own) + 15
    return headings[1:]


def _without_marker(sentence: str) -> str:
    return sentence[marker.end() :] if (marker := _MARKER.match(sentence)) else sentence


def _run_in_heading(sentence: str, span: SentenceSpan, outline: Outline) -> str:
    body = _without_marker(sentence)
    if not (found := _RUN_IN.match(body)) or len(words := found[1].split()) > _MOST_HEADING_WORDS:
        return ""
    is_alone, is_marked = found.end() >= len(body), body != sentence
    # Before a colon, and without a number, stands as often a speaker's name.
    if not (is_marked or is_alone) or outline.seconds(span.start) is not None:
        return ""
    has_capitals = not any(word[0].islower() for word in words if word not in _SMALL_WORDS)
    opens = span.opens_paragraph or _AFTER_NUMBER.search(outline.document.text[max(span.start - 20, 0) : span.start])
    if not is_marked and (not opens or len(found[1]) < 4 or words[-1][0].islower()):
        return ""
    is_short = is_marked and is_alone and len(words) <= 4
    return " ".join(words) if not words[0][0].islower() and (has_capitals or is_short) else ""


def _edges(text: str, spans: Sequence[SentenceSpan]) -> list[int]:
    """Where a clause's passages start, and the last one's end: the cheapest way to cut it."""
    sizes = [len(" ".join(text[span.start : span.end].split())) + 1 for span in spans]
    firsts = [index for index, span in enumerate(spans) if span.opens_paragraph or not index]
    lengths = [sum(sizes[first:stop]) for first, stop in pairwise([*firsts, len(spans)])]
    shorter = dict(zip(firsts[1:], map(min, pairwise(lengths)), strict=True))
    cuts, joins = [0.0], [0.0]
    for index, (before, span) in enumerate(pairwise(spans), start=1):
        last = text[before.start : before.end]
        is_open = text[span.start].islower() or not (is_closed(last) or last.endswith((";", ":")))
        leads_on = len(last) < 60 or last.endswith(":")
        cuts.append(_CUT_IN_SENTENCE * is_open + _CUT_IN_PARAGRAPH * (leads_on + (not span.opens_paragraph)))
        is_apart = not (is_open or last.endswith((";", ":")))
        joins.append(_JOINED_PARAGRAPHS * is_apart * min(shorter.get(index, 0) / _WHOLE_PARAGRAPH, 1) ** 2)
    best = [(0.0, 0)]
    for stop in range(1, len(spans) + 1):
        choices, size, joined = list[tuple[float, int]](), 0, 0.0
        for first in range(stop - 1, -1, -1):
            size += sizes[first]
            # A heading or a scrap stays with a long sentence.
            if size > _GREATEST_SIZE and choices and size - max(sizes[first:stop]) > 80:
                break
            choices.append((best[first][0] + cuts[first] + joined + (size / _USUAL_SIZE - 1) ** 2, first))
            joined += joins[first]
        best.append(min(choices))
    edges = [len(spans)]
    while edges[-1]:
        edges.append(best[edges[-1]][1])
    return edges[::-1]


def right_passages(passages: Sequence[Passage], answers: Sequence[Sequence[int]]) -> np.ndarray:
    """Which of them overlap an answer's offsets by half of the shorter one."""
    return np.array(
        [
            any(
                2 * (min(own.end, end) - max(own.start, start)) >= min(own.end - own.start, end - start)
                for start, end in answers
            )
            for own in passages
        ],
        bool,
    )
