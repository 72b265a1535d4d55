"""Make very short texts that repeat few words, as notes and how-tos do. The corpora have none."""

import random
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from rubricate_core.text.split_document import as_document

from ..articles import segments_alone
from .article_variants import as_captions, with_bodies

_PARTS, _PART_WEIGHTS = (1, 2, 3, 4), (4, 3, 3, 1)
# The least and the most.
_SENTENCES, _SENTENCES_ALONE, _WORDS = (4, 7), (5, 16), (7, 14)
_CAPTIONS_SHARE, _ONE_LINE_SHARE, _OPENING_SHARE, _INNER_BREAK_SHARE = 0.5, 0.25, 0.2, 0.2
# A corpus's neighbours tend to share a language.
_NEIGHBOURS = 30
_LEAST_SPACES, _STEM_LETTERS, _READ_CHARS = 4, 4, 5000


def terse_texts(rows: Sequence[dict[str, Any]], count: int, generator: random.Random) -> Iterator[dict[str, Any]]:
    """Each has one subject, or a few from different articles."""

    @cache
    def segments(index: int) -> list[list[str]]:
        found = (as_document(own["text"][:_READ_CHARS]).sentences for own in segments_alone(rows[index]))
        prose = ([sentence for sentence in sentences if sentence.count(" ") >= _LEAST_SPACES] for sentences in found)
        return [own for own in prose if len(own) >= _SENTENCES[0]]

    for _ in range(count):
        middle, (size,) = generator.randrange(len(rows)), generator.choices(_PARTS, _PART_WEIGHTS)
        near = range(max(middle - _NEIGHBOURS, 0), min(middle + _NEIGHBOURS, len(rows)))
        chosen = [generator.choice(own) for own in map(segments, generator.sample(near, min(size, len(near)))) if own]
        if chosen:
            yield _joined(chosen, generator)


def _joined(segments: list[list[str]], generator: random.Random) -> dict[str, Any]:
    kind, repeats, bodies = generator.random(), generator.random() ** 2, []
    gap = " " if kind < _CAPTIONS_SHARE + _ONE_LINE_SHARE else "\n\n"
    inner_breaks = _INNER_BREAK_SHARE * (len(segments) == 1 or generator.random() < 0.3)
    for sentences in segments:
        size = generator.randint(*(_SENTENCES if len(segments) > 1 else _SENTENCES_ALONE))
        first = 0 if generator.random() < _OPENING_SHARE else generator.randint(0, max(len(sentences) - size, 0))
        *others, last = _shortened(sentences[first : first + size], repeats, generator)
        bodies.append(
            "".join(other + (gap if generator.random() < inner_breaks else " ") for other in others) + last + gap
        )
    row = with_bodies({"sections": [{"heading": "", "label": None}] * len(bodies)}, bodies)
    return as_captions(row) if kind < _CAPTIONS_SHARE else row


def _shortened(sentences: list[str], repeats: float, generator: random.Random) -> Iterator[str]:
    """Their openings. A longer word that an earlier sentence had stays with the chance `repeats`."""
    seen = set[str]()
    for sentence in sentences:
        first, *others = sentence.split()
        kept = [other for other in others if other[:_STEM_LETTERS].lower() not in seen or generator.random() < repeats]
        words = [first, *kept][: generator.randint(*_WORDS)]
        seen |= {word[:_STEM_LETTERS].lower() for word in words if len(word) > _STEM_LETTERS}
        yield " ".join(words).rstrip(".,;:") + "."
