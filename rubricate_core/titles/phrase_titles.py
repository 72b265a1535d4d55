"""Title each section with a phrase from its own text. A small network ranks the phrases, for every model alike."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from rubricate_core.text.sentence_spans import SentenceSpan, cut_span

from .function_words import REPLIES
from .phrases import Phrases
from .ranker import Ranker
from .section_words import SectionWords, in_neighbourhoods
from .speakers import names_speakers, without_asides, without_speakers

_CHOICES = 6
_EXCERPT_CHARS, _EXCERPT_DIVISOR, _LONGEST_EXCERPT = 600, 5, 20_000
_FALLBACK_CHARS, _LONGEST_ASIDE = 40, 5000
# For a section that is all music, or all a sponsor's read.
BREAK_TITLE = "Break"


class SectionTexts(NamedTuple):
    """One document's. `given` has the titles that are settled, and else empty strings."""

    texts: Sequence[str]
    given: Sequence[str]
    title: str = ""
    is_recording: bool = False


class Choices(NamedTuple):
    """For one section: its possible `titles`, the best first, and the words of its document's speakers' names."""

    titles: list[str]
    speakers: frozenset[str]


def phrase_titles(documents: Sequence[Sequence[str]], ranker: Ranker) -> list[list[str]]:
    """For each document's sections."""
    return [distinct_titles(own, [""] * len(own)) for own in phrase_choices(documents, ranker)]


def distinct_titles(choices: Sequence[Choices], given: Sequence[str], taken: Iterable[str] = ()) -> list[str]:
    """No two sections get the same one, unless they have little else."""
    titles, used = list[str](), {title.casefold() for title in (*given, *taken)}
    for own, title in zip(choices, given, strict=True):
        titles.append(title or next((choice for choice in own.titles if choice.casefold() not in used), own.titles[0]))
        used.add(titles[-1].casefold())
    return titles


def excerpt(section: str) -> str:
    """Its opening, which nearly always has the title. Reading on would take as long as all the rest of the pipeline."""
    size = min(_EXCERPT_CHARS + len(section) // _EXCERPT_DIVISOR, _LONGEST_EXCERPT)
    section = without_asides(section[: size + _LONGEST_ASIDE]).lstrip()
    return (
        section if len(section) <= size else section[: next(cut_span(section, SentenceSpan(0, len(section)), size)).end]
    )


def phrase_choices(documents: Sequence[Sequence[str]], ranker: Ranker) -> list[list[Choices]]:
    read = [without_speakers(list(map(excerpt, sections))) for sections in documents]
    parts = [part for openings, _ in read for part in in_neighbourhoods(openings, len)]
    groups = in_neighbourhoods(parts, lambda part: sum(map(len, part)))
    found = (own for group in groups for own in _best_phrases(group, ranker))
    return [
        [
            Choices(_without_chatter(phrases, speakers) or [_start(text)], speakers)
            for text, phrases in zip(openings, found, strict=False)
        ]
        for openings, speakers in read
    ]


def _without_chatter(titles: list[str], speakers: frozenset[str]) -> list[str]:
    return [title for title in titles if title.lower() not in REPLIES and not names_speakers(title, speakers)]


def _best_phrases(documents: Sequence[Sequence[str]], ranker: Ranker) -> list[list[str]]:
    words = SectionWords(documents)
    phrases = Phrases(words, ranker.word_chances(words))
    choices: list[list[str]] = [[] for _ in range(words.count)]
    if not len(phrases.firsts):
        return choices
    scores, starts, ends = ranker.scores(phrases), words.starts[phrases.firsts], words.ends[phrases.lasts]
    order = np.lexsort((-scores, phrases.sections))
    ranks = np.arange(len(order)) - np.searchsorted(phrases.sections, phrases.sections)
    best = order[ranks < _CHOICES]
    for section, start, end in zip(*(own[best].tolist() for own in (phrases.sections, starts, ends)), strict=True):
        choices[section].append(words.text[start:end])
    return choices


def _start(section: str) -> str:
    if not (text := " ".join(section[: 10 * _FALLBACK_CHARS].split()).lstrip(".!? ")):
        return BREAK_TITLE
    return text[: next(cut_span(text, SentenceSpan(0, len(text)), _FALLBACK_CHARS)).end]
