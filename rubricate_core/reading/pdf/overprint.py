"""Leave out what is printed over or beside a text and is no part of it: watermarks and line numbers."""

import re
from collections import Counter
from itertools import pairwise

from .lines import Word, body_size

_NUMBER = re.compile(r"\d{1,5}")
_FEWEST_NUMBERS, _RUNNING_SHARE, _NUMBERED_SHARE = 4, 0.25, 0.7


def without_watermarks(words: list[Word]) -> list[Word]:
    """Large type that is slanted across the page, or is faint and lies under other text."""
    body = body_size(word for word in words if word.is_upright and not word.is_faint)
    small = [word for word in words if word.size < 1.5 * body]

    def is_watermark(word: Word) -> bool:
        is_slanted = 10 < word.angle % 90 < 80
        if word.size < 1.5 * body:
            return is_slanted and word.is_faint
        top = word.baseline - 0.7 * word.size
        covered = (
            top < own.baseline < word.baseline + body and own.left < word.right and word.left < own.right
            for own in small
        )
        return is_slanted or (word.is_faint and any(covered))

    return [word for word in words if not is_watermark(word)] if small else words


def without_line_numbers(pages: list[list[Word]]) -> list[list[Word]]:
    """They count evenly down a margin beside running text. Once found, they go from title pages too."""
    found = [[_in_margin(words, side) for side in (-1, 1)] for words in pages]
    are_numbered = [
        any(_count_lines(own[side], words) for own, words in zip(found, pages, strict=True)) for side in range(2)
    ]
    kept = []
    for words, margins in zip(pages, found, strict=True):
        unwanted = {word for own, is_numbered in zip(margins, are_numbered, strict=True) if is_numbered for word in own}
        kept.append([word for word in words if word not in unwanted] if unwanted else words)
    return kept


def _in_margin(words: list[Word], side: int) -> list[Word]:
    """The numbers that lie wholly left (-1) or right (1) of the text, from the top down."""
    rows: dict[int, float] = {}
    for word in words:
        if word.is_upright and not _NUMBER.fullmatch(word.text):
            row = round(word.baseline)
            rows[row] = max(rows.get(row, -1e9), side * word.left, side * word.right)
    # A running header may stick out further.
    edge = sorted(rows.values())[-1 - len(rows) // 10] if rows else 1e9
    numbers = (
        word for word in words if _NUMBER.fullmatch(word.text) and min(side * word.left, side * word.right) > edge
    )
    return sorted(numbers, key=lambda word: word.baseline)


def _count_lines(numbers: list[Word], words: list[Word]) -> bool:
    steps = Counter(int(after.text) - int(own.text) for own, after in pairwise(numbers))
    if len(numbers) < _FEWEST_NUMBERS or (step := max(steps, key=steps.__getitem__)) not in (1, 2, 5, 10):
        return False
    rows: dict[int, list[Word]] = {}
    for word in sorted(set(words) - set(numbers), key=lambda word: word.left):
        if numbers[0].baseline - 1 <= word.baseline <= numbers[-1].baseline + 1:
            rows.setdefault(round(word.baseline / 4), []).append(word)
    # Unlike a numbered list's or a table's, many of the lines go on with a sentence.
    running = sum(
        (own[0].text[0].islower() and len(own) > 3) or (own[0].text[0] > "\u2e7f" and len(own[0].text) > 15)
        for own in rows.values()
    )
    is_even = steps[step] >= _NUMBERED_SHARE * (len(numbers) - 1)
    return is_even and running >= max(_RUNNING_SHARE * len(rows), 1) and 2 * step * len(numbers) >= len(rows)
