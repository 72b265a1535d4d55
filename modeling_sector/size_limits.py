"""Choose the best boundaries under limits on a section's size, by dynamic programming in linear time."""

from collections import deque
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from modeling_common.documents import SplitDocument
from modeling_common.sentence_spans import SentenceSpan

from .token_limits import TokenCounter, token_offsets


class Maximum(NamedTuple):
    """A section measures its last sentence's end less its first one's start, and that is at most `size`."""

    offsets: Sequence[Sequence[int]]
    size: int


def boundary_gains(boundaries: Sequence[int], scores: np.ndarray, spans: Sequence[SentenceSpan]) -> list[float]:
    """What a boundary at each sentence is worth.

    The model's own are positive and all others negative, so limits that already hold change nothing.
    Among either kind, a paragraph's start and a high boundary score come first.
    """
    opens_paragraph = np.array([span.opens_paragraph for span in spans])
    merit = (scores / max(scores.max(), 1e-12) + opens_paragraph) / 2
    gains = merit - 2
    gains[list(boundaries)] += 3
    return gains.tolist()


def limit_tokens(
    document: SplitDocument,
    gains: Sequence[float],
    min_chars: int | None,
    max_chars: int | None,
    count: TokenCounter,
    max_tokens: int,
) -> list[int]:
    """As `limit_sizes`, and no section has more than `max_tokens`."""
    text, spans = document.text, document.spans
    offsets = token_offsets(text, spans, count)
    # Tokens may form otherwise across a gap. So each section is counted whole, and split again if it is over.
    starts, pending = [], [(0, len(spans), max_tokens)]
    while pending:
        first, after, budget = pending.pop()
        part = slice(first, after)
        inner = limit_sizes(spans[part], gains[part], min_chars, max_chars, Maximum(offsets[part], budget))
        edges = list(pairwise([first, *(first + boundary for boundary in inner), after]))
        sizes = count([text[spans[left].start : spans[right - 1].end] for left, right in edges])
        for (left, right), size in zip(edges, sizes, strict=True):
            if size > max_tokens and right - left > 1:
                pending.append((left, right, budget - (size - max_tokens)))
            else:
                starts.append(left)
    return sorted(starts)[1:]


def limit_sizes(
    spans: Sequence[SentenceSpan],
    gains: Sequence[float],
    min_chars: int | None,
    max_chars: int | None,
    *other_maxima: Maximum,
) -> list[int]:
    """The boundaries with the highest total gain.

    Each maximum always holds, given that no span exceeds it. As few sections as possible fall
    short of the minimum.
    """
    maxima = [*other_maxima, *([Maximum(spans, max_chars)] if max_chars else [])]

    def is_too_long(first: int, last: int) -> bool:
        return first < last and any(offsets[last][1] - offsets[first][0] > size for offsets, size in maxima)

    shortfall_cost = 1 + sum(map(abs, gains))
    # value[t]: the best total for the sentences before t, with a boundary at t.
    value, previous = [0.0], [0]
    # Possible starts for a section that ends here, best first.
    any_size: deque[int] = deque()
    long_enough: deque[int] = deque()
    first_too_near = 0
    for end, span in enumerate(spans, start=1):
        _offer(any_size, end - 1, value)
        while first_too_near < end and span.end - spans[first_too_near].start >= (min_chars or 0):
            _offer(long_enough, first_too_near, value)
            first_too_near += 1
        for starts in (any_size, long_enough):
            while starts and is_too_long(starts[0], end - 1):
                starts.popleft()
        start = any_size[0]
        total = value[start] - shortfall_cost
        if long_enough and value[long_enough[0]] >= total:
            start = long_enough[0]
            total = value[start]
        value.append(total + (gains[end] if end < len(spans) else 0))
        previous.append(start)

    boundaries = [previous[-1]]
    while boundaries[-1]:
        boundaries.append(previous[boundaries[-1]])
    return boundaries[-2::-1]


def _offer(starts: deque[int], start: int, value: list[float]) -> None:
    while starts and value[starts[-1]] <= value[start]:
        starts.pop()
    starts.append(start)
