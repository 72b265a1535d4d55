"""Title each section with a phrase from its own text. A small network ranks the phrases, for every model alike."""

import base64
import io
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import chain

import numpy as np

from modeling_common.sentence_spans import SentenceSpan, cut_span

from .outline import Outline
from .phrases import Phrases
from .section_words import Extent, SectionWords, in_neighbourhoods
from .title_weights import WEIGHTS

WORD_ROWS = 1 << 14
# What the ranker has learnt of a word: as a phrase's first, last or any word, and just before or after one.
WORD_ROLES = 5
# They stand for a mark and for a sentence's edge.
EDGES = (",", ".")

_CHOICES = 5
# A verb, as in "study showed", may share a heading's stem, but is no title.
_NON_NOUN_COST = 8
_EXCERPT_CHARS, _EXCERPT_DIVISOR, _LONGEST_EXCERPT = 400, 10, 20_000
_FALLBACK_CHARS = 40


@lru_cache(maxsize=1 << 16)
def word_rows(word: str) -> tuple[int, ...]:
    """The word, its stem and its ending each have a row, which other words may share."""
    return tuple(
        zlib.crc32(key.encode(errors="replace")) % WORD_ROWS for key in (word, f"{word[:5]}-", f"-{word[-3:]}")
    )


@cache
def _ranker() -> tuple[dict[str, np.ndarray], frozenset[str]]:
    """Its weights, and the English words that are hardly ever nouns."""
    with np.load(io.BytesIO(base64.b64decode(WEIGHTS))) as stored:
        weights = {name: stored[name].astype(np.float32) for name in stored if name != "non_nouns"}
        non_nouns = frozenset(stored["non_nouns"].tobytes().decode().split())
    return {**weights, "words": weights["words"] * weights["word_scale"]}, non_nouns


def phrase_scores(phrases: Phrases) -> np.ndarray:
    (weights, non_nouns), words = _ranker(), phrases.words
    known, forms = [*words.forms, *EDGES], words.form_ids[words.ids[phrases.members]]
    ids, places = np.unique(np.vstack([forms, phrases.before, phrases.after]), return_inverse=True)
    used = [known[id_] for id_ in ids.tolist()]
    rows = np.fromiter(chain.from_iterable(map(word_rows, used)), np.int64)
    roles = weights["words"][rows].reshape(len(ids), -1, WORD_ROLES).sum(1)
    *members, before, after = places.reshape(-1, len(phrases.firsts))
    wording = [
        roles[members[0], 0],
        roles[members[-1], 1],
        roles[np.array(members), 2].mean(0),
        roles[before, 3],
        roles[after, 4],
    ]
    inputs = np.concatenate([phrases.features, np.stack(wording, 1)], axis=1)
    learnt = np.maximum(inputs @ weights["hidden"] + weights["bias"], 0) @ weights["output"]
    # The ranker likes a safe single word. A whole phrase reads better, and fits the headings as well.
    ends_badly = np.fromiter(map(non_nouns.__contains__, used), bool)[members[-1]]
    return learnt + phrases.wholeness() - _NON_NOUN_COST * ends_badly


def section_titles(documents: Sequence[tuple[Outline, Sequence[Extent]]]) -> list[list[str]]:
    """For each section of each document, its written heading where it opens with one, or else a phrase of its own."""
    written = [[outline.opening_heading(start) or "" for start, _ in extents] for outline, extents in documents]
    unnamed = [
        [_prose(outline, extent) for extent in extents] if not all(own) else []
        for (outline, extents), own in zip(documents, written, strict=True)
    ]
    return [
        [heading or phrase for heading, phrase in zip(headings, phrases or headings, strict=True)]
        for headings, phrases in zip(written, phrase_titles(unnamed), strict=True)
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


def phrase_titles(documents: Sequence[Sequence[str]]) -> list[list[str]]:
    """For each document's sections. No two get the same one, unless they have little else."""
    parts = [part for sections in documents for part in in_neighbourhoods(map(excerpt, sections), len)]
    groups = in_neighbourhoods(parts, lambda part: sum(map(len, part)))
    candidates = (choices for group in groups for choices in _candidates(group))
    titles: list[list[str]] = []
    for sections in documents:
        taken: set[str] = set()
        titles.append([])
        for section, found in zip(sections, candidates, strict=False):
            choices = found or [_opening_words(section)]
            titles[-1].append(next((choice for choice in choices if choice.casefold() not in taken), choices[0]))
            taken.add(titles[-1][-1].casefold())
    return titles


def _candidates(documents: Sequence[Sequence[str]]) -> list[list[str]]:
    """Each section's best phrases."""
    phrases = Phrases(words := SectionWords(documents))
    order = np.lexsort((-phrase_scores(phrases), phrases.sections)) if len(phrases.firsts) else phrases.firsts
    best = order[np.arange(len(order)) - np.searchsorted(phrases.sections, phrases.sections) < _CHOICES]
    choices: list[list[str]] = [[] for _ in range(words.count)]
    columns = (phrases.sections[best], words.starts[phrases.firsts[best]], words.ends[phrases.lasts[best]])
    for section, start, end in zip(*(column.tolist() for column in columns), strict=True):
        choices[section].append(words.text[start:end])
    return choices


def _opening_words(section: str) -> str:
    text = " ".join(section[: 10 * _FALLBACK_CHARS].split())
    return text[: next(cut_span(text, SentenceSpan(0, len(text)), _FALLBACK_CHARS)).end]
