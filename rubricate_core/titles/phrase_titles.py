"""Title each section with a phrase from its own text. A small network ranks the phrases, for every model alike."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from rubricate_core.text.sentence_spans import SentenceSpan, cut_span

from .function_words import REPLIES, is_english
from .phrases import HEADING_WORDS, Phrases
from .ranker import Ranker
from .section_words import SectionWords, in_neighbourhoods
from .speakers import names_speakers, without_speakers

_CHOICES = 6
_EXCERPT_CHARS, _EXCERPT_DIVISOR, _LONGEST_EXCERPT = 600, 5, 20_000
_FALLBACK_CHARS = 40
_PAIRED_WORDS, _PAIR_ODDS, _LONE_ODDS = 3, 1.2, 1.0


class Choices(NamedTuple):
    """For one section: its `opening` without speakers' names, and its possible `titles`, the best first."""

    opening: str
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
            Choices(text, _without_chatter(phrases, speakers) or [_start(text)], speakers)
            for text, phrases in zip(openings, found, strict=False)
        ]
        for openings, speakers in read
    ]


def _without_chatter(titles: list[str], speakers: frozenset[str]) -> list[str]:
    return [
        own
        for own in titles
        if not any(part.lower() in REPLIES or names_speakers(part, speakers) for part in own.split(" and "))
    ]


def _best_phrases(documents: Sequence[Sequence[str]], ranker: Ranker) -> list[list[str]]:
    words = SectionWords(documents)
    phrases = Phrases(words, ranker.word_chances(words))
    choices: list[list[str]] = [[] for _ in range(words.count)]
    if not len(phrases.firsts):
        return choices
    scores, starts, ends = ranker.scores(phrases), words.starts[phrases.firsts], words.ends[phrases.lasts]
    order = np.lexsort((-scores, phrases.sections))
    ranks = np.arange(len(order)) - np.searchsorted(phrases.sections, phrases.sections)
    best, sections = order[ranks < _CHOICES], [own for document in documents for own in document]
    for section, start, end in zip(*(own[best].tolist() for own in (phrases.sections, starts, ends)), strict=True):
        choices[section].append(words.text[start:end])
    for first, second in _pairs(phrases, scores, order[ranks == 0]):
        section = int(phrases.sections[first])
        # Only in English is it known which words are no nouns.
        if is_english(sections[section][:_EXCERPT_CHARS]):
            choices[section].insert(0, " and ".join(words.text[starts[own] : ends[own]] for own in (first, second)))
    return choices


def _pairs(phrases: Phrases, scores: np.ndarray, best: np.ndarray) -> list[list[int]]:
    """Those sections' best phrases that are short and fit better with a second one, each with that."""
    words = phrases.words
    stems, leader = (
        words.stem_ids[words.ids[phrases.members]],
        best[np.searchsorted(phrases.sections[best], phrases.sections)],
    )
    is_short = (phrases.lasts - phrases.firsts < phrases.sizes) & (phrases.sizes <= _PAIRED_WORDS)
    may_pair = is_short & is_short[leader] & (stems[:_PAIRED_WORDS, None] != stems[:_PAIRED_WORDS, leader]).all((0, 1))
    (rows,) = np.nonzero(may_pair & (phrases.sizes + phrases.sizes[leader] <= _PAIRED_WORDS + 1))
    rows = rows[np.lexsort((-scores[rows], phrases.sections[rows]))]
    seconds = rows[np.diff(phrases.sections[rows], prepend=-1) != 0]
    firsts = leader[seconds]
    # A second phrase raises the expected overlap with the heading if its words are likelier than this.
    worth = (
        phrases.totals[firsts]
        / (phrases.sizes[firsts] + HEADING_WORDS)
        * np.where(phrases.sizes[firsts] > 1, _PAIR_ODDS, _LONE_ODDS)
    )
    return np.stack([firsts, seconds], 1)[phrases.totals[seconds] / phrases.sizes[seconds] > worth].tolist()


def _start(section: str) -> str:
    text = " ".join(section[: 10 * _FALLBACK_CHARS].split())
    return text[: next(cut_span(text, SentenceSpan(0, len(text)), _FALLBACK_CHARS)).end]
