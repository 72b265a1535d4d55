"""Title each section with a phrase from its own text. A small network ranks the phrases, for every model alike."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

import numpy as np

from rubricate_core.sections.outline import Outline
from rubricate_core.text.sentence_spans import SentenceSpan, cut_span

from .phrases import Phrases
from .ranker import Ranker
from .section_words import Extent, SectionWords, in_neighbourhoods

_CHOICES = 5
_EXCERPT_CHARS, _EXCERPT_DIVISOR, _LONGEST_EXCERPT = 400, 10, 20_000
_FALLBACK_CHARS = 40


def section_titles(documents: Sequence[tuple[Outline, Sequence[Extent]]], ranker: Ranker) -> list[list[str]]:
    """For each section of each document, its written heading where it opens with one, or else a phrase of its own."""
    written = [[outline.opening_heading(start) or "" for start, _ in extents] for outline, extents in documents]
    unnamed = [
        [_prose(outline, extent) for extent in extents] if not all(own) else []
        for (outline, extents), own in zip(documents, written, strict=True)
    ]
    return [
        [heading or phrase for heading, phrase in zip(headings, phrases or headings, strict=True)]
        for headings, phrases in zip(written, phrase_titles(unnamed, ranker), strict=True)
    ]


def _prose(outline: Outline, extent: Extent) -> str:
    """Without code and tables, unless there is nothing else."""
    text, blocks, (start, end) = outline.document.text, outline.verbatim_blocks, extent
    inside = blocks[
        bisect_right(blocks, start, key=lambda own: own.end) : bisect_left(blocks, end, key=lambda own: own.start)
    ]
    gaps = zip([start, *(own.end for own in inside)], [*(own.start for own in inside), end], strict=True)
    return "\n".join(text[left:right] for left, right in gaps).strip() or text[start:end]


def excerpt(section: str) -> str:
    """Its opening, which nearly always has the title. Reading on would take as long as all the rest of the pipeline."""
    size = min(_EXCERPT_CHARS + len(section) // _EXCERPT_DIVISOR, _LONGEST_EXCERPT)
    return (
        section if len(section) <= size else section[: next(cut_span(section, SentenceSpan(0, len(section)), size)).end]
    )


def phrase_titles(documents: Sequence[Sequence[str]], ranker: Ranker) -> list[list[str]]:
    """For each document's sections. No two get the same one, unless they have little else."""
    parts = [part for sections in documents for part in in_neighbourhoods(map(excerpt, sections), len)]
    groups = in_neighbourhoods(parts, lambda part: sum(map(len, part)))
    candidates = (choices for group in groups for choices in _candidates(group, ranker))
    titles: list[list[str]] = []
    for sections in documents:
        taken: set[str] = set()
        titles.append([])
        for section, found in zip(sections, candidates, strict=False):
            choices = found or [_opening_words(section)]
            titles[-1].append(next((choice for choice in choices if choice.casefold() not in taken), choices[0]))
            taken.add(titles[-1][-1].casefold())
    return titles


def _candidates(documents: Sequence[Sequence[str]], ranker: Ranker) -> list[list[str]]:
    """Each section's best phrases."""
    phrases = Phrases(words := SectionWords(documents))
    order = np.lexsort((-ranker.scores(phrases), phrases.sections)) if len(phrases.firsts) else phrases.firsts
    best = order[np.arange(len(order)) - np.searchsorted(phrases.sections, phrases.sections) < _CHOICES]
    choices: list[list[str]] = [[] for _ in range(words.count)]
    columns = (phrases.sections[best], words.starts[phrases.firsts[best]], words.ends[phrases.lasts[best]])
    for section, start, end in zip(*(column.tolist() for column in columns), strict=True):
        choices[section].append(words.text[start:end])
    return choices


def _opening_words(section: str) -> str:
    text = " ".join(section[: 10 * _FALLBACK_CHARS].split())
    return text[: next(cut_span(text, SentenceSpan(0, len(text)), _FALLBACK_CHARS)).end]
