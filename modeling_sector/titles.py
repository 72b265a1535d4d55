"""Title each section with a phrase from its own text. A small network ranks the phrases, for every model alike."""

import base64
import io
import zlib
from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np

from modeling_common.blocks import Block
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
_VERBATIM_PENALTY = 100
_FALLBACK_CHARS = 40


@lru_cache(maxsize=1 << 16)
def word_rows(word: str) -> tuple[int, ...]:
    """The word, its stem and its ending each have a row, which other words may share."""
    return tuple(
        zlib.crc32(key.encode(errors="replace")) % WORD_ROWS for key in (word, f"{word[:5]}-", f"-{word[-3:]}")
    )


@cache
def _weights() -> dict[str, np.ndarray]:
    with np.load(io.BytesIO(base64.b64decode(WEIGHTS))) as stored:
        weights = {name: stored[name].astype(np.float32) for name in stored}
    return {**weights, "words": weights["words"] * weights["word_scale"]}


def phrase_scores(phrases: Phrases) -> np.ndarray:
    weights, ids = _weights(), phrases.words.ids
    roles = weights["words"][np.array(list(map(word_rows, [*phrases.words.words, *EDGES])))].sum(1)
    members = ids[phrases.members]
    wording = [
        roles[members[0], 0],
        roles[members[-1], 1],
        roles[members, 2].mean(0),
        roles[phrases.before, 3],
        roles[phrases.after, 4],
    ]
    inputs = np.concatenate([phrases.features, np.stack(wording, 1)], axis=1)
    learnt = np.maximum(inputs @ weights["hidden"] + weights["bias"], 0) @ weights["output"]
    # The ranker likes a safe single word. A whole phrase reads better, and fits the headings as well.
    return learnt + phrases.wholeness()


def section_titles(outline: Outline, extents: Sequence[Extent]) -> list[str]:
    """Each one's written heading where it opens with one, and otherwise a phrase from its text."""
    written = [outline.opening_heading(start) or "" for start, _ in extents]
    phrases = written if all(written) else phrase_titles(outline.document.text, extents, outline.verbatim_blocks)
    return [heading or phrase for heading, phrase in zip(written, phrases, strict=True)]


def phrase_titles(text: str, extents: Sequence[Extent], verbatim: Sequence[Block] = ()) -> list[str]:
    """No two sections get the same one, unless they have little else. Prose goes before code and tables."""
    titles: list[str] = []
    taken: set[str] = set()
    edges = np.array([(block.start, block.end) for block in verbatim]).flatten()
    for group in in_neighbourhoods(extents):
        words = SectionWords(text, group)
        phrases = Phrases(words)
        starts, ends = words.starts[phrases.firsts], words.ends[phrases.lasts]
        scores = phrase_scores(phrases) if len(starts) else starts
        scores = scores - _VERBATIM_PENALTY * (np.searchsorted(edges, starts, "right") % 2)
        bounds = np.searchsorted(phrases.sections, np.arange(len(group) + 1)).tolist()
        for extent, first, after in zip(group, bounds, bounds[1:], strict=False):
            best = (first + np.argsort(-scores[first:after], kind="stable")[:_CHOICES]).tolist()
            choices = [text[starts[index] : ends[index]] for index in best] or [_opening_words(text, extent)]
            titles.append(next((choice for choice in choices if choice.casefold() not in taken), choices[0]))
            taken.add(titles[-1].casefold())
    return titles


def _opening_words(text: str, extent: Extent) -> str:
    part = next(cut_span(text, SentenceSpan(*extent), _FALLBACK_CHARS))
    return " ".join(text[part.start : part.end].split())
