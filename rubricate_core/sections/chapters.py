"""Make a recording's sections fit what video sites ask of chapters."""

from dataclasses import replace

import numpy as np

from .chunking import Chunker
from .counted_cuts import Limit
from .decoding import Boundaries
from .levels import opening_gains
from .sentence_scores import SentenceScores

FEWEST_CHAPTERS, LEAST_SECONDS = 3, 10


def as_chapters(chunker: Chunker, scores: SentenceScores, found: Boundaries, cuts: list[int]) -> Boundaries | None:
    """Other boundaries, or `None` if `cuts` will do."""
    outline, spans, wanted = chunker.outline, chunker.spans, chunker.options.num_sections
    if outline.seconds(0) is None:
        raise ValueError(
            "Chapters need times, and this text has none. Give subtitles, or a transcript in JSON or TSV with times."
        )
    # In whole seconds, as a list of chapters shows them.
    starts = [0, *(outline.seconds(span.start) for span in spans[1:]), outline.seconds(len(chunker.text) + 1)]
    times = np.maximum.accumulate(np.array(starts, int))
    fewest = wanted or FEWEST_CHAPTERS
    if len(cuts) + 1 >= fewest and np.diff(times[[0, *cuts, -1]]).min() >= LEAST_SECONDS:
        return None
    limit, gains = (
        Limit(np.stack([times[:-1], times[1:]], axis=1), LEAST_SECONDS),
        opening_gains(outline, scores, found),
    )
    short = int((np.diff(times[[0, *cuts, -1]]) < LEAST_SECONDS).sum())
    for count in range(max(len(cuts) + 1 - (0 if wanted else short), fewest), fewest - 1, -1):
        if count <= len(spans) and (others := chunker.counted_cuts(gains, count, limit)) is not None:
            return replace(found, boundaries=others, headed=found.headed & set(others), threshold=None)
    raise ValueError(
        f"A recording of {times[-1]:,} seconds in {len(spans):,} sentences cannot be cut into {fewest} chapters of at "
        f"least {LEAST_SECONDS} seconds{chunker.limits_in_words(' under ')}."
    )
