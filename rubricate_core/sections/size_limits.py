"""Choose the best boundaries under limits on a section's size, by dynamic programming in linear time."""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from rubricate_core.text.sentence_spans import SentenceSpan


class Maximum(NamedTuple):
    """A section measures its last sentence's end less its first one's start, and that is at most `size`."""

    offsets: Sequence[Sequence[int]]
    size: int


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
