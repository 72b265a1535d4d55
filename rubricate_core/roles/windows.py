"""Lay a document of any length out as encoder windows: `[CLS] s1 [SEP] s2 [SEP] ...`."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

# Neighbouring windows share up to this part of their length, so that edge sentences have context.
_OVERLAP_SHARE = 0.25


class Window(NamedTuple):
    input_ids: list[int]
    # For each token, the sentence whose state is read there, or -1.
    sentence_ids: list[int]


def build_windows(
    sentences: Sequence[list[int]],
    max_length: int,
    cls_id: int,
    sep_id: int,
    pooling: str = "separator",
    prefix: Sequence[int] = (),
) -> list[Window]:
    """Each sentence is read in one window: at the `separator` before it, or at all its tokens for their `mean`.

    A sentence longer than a window becomes several pieces, each of which is read. `prefix` follows each `[CLS]`.
    """
    max_length -= len(prefix)
    room = max_length - 2
    pieces = [
        (index, tokens[start : start + room])
        for index, tokens in enumerate(sentences)
        for start in range(0, max(len(tokens), 1), room)
    ]
    windows = []
    for shown, read in _plan([len(tokens) + 1 for _, tokens in pieces], max_length - 1):
        window = Window([cls_id, *prefix], [-1] * (1 + len(prefix)))
        for position in shown:
            sentence, tokens = pieces[position]
            if position in read and pooling == "separator":
                window.sentence_ids[-1] = sentence
            window.input_ids.extend([*tokens, sep_id])
            # The closing separator counts too, so that a sentence without tokens has a state.
            window.sentence_ids.extend(
                [sentence if position in read and pooling != "separator" else -1] * (len(tokens) + 1)
            )
        windows.append(window)
    return windows


def windows_alone(sentences: Sequence[list[int]], *layout: Any) -> list[Window]:
    """As `build_windows`, where no window has two sentences."""
    return [
        Window(window.input_ids, [-1 if id_ < 0 else index for id_ in window.sentence_ids])
        for index, tokens in enumerate(sentences)
        for window in build_windows([tokens], *layout)
    ]


def _plan(sizes: Sequence[int], capacity: int) -> Iterator[tuple[range, range]]:
    """For each window, the pieces that it shows and those that are read from it."""
    start = first_unread = 0
    while first_unread < len(sizes):
        end, used = start, 0
        while end < len(sizes) and used + sizes[end] <= capacity:
            used += sizes[end]
            end += 1
        next_start = end
        if end < len(sizes):
            spare = min(_OVERLAP_SHARE * capacity, capacity - sizes[end])
            while next_start - 1 > first_unread and sizes[next_start - 1] <= spare:
                next_start -= 1
                spare -= sizes[next_start]
        read_end = (next_start + end + 1) // 2
        yield range(start, end), range(first_unread, read_end)
        start, first_unread = next_start, read_end
