"""Find the tables whose cells have lines around them, and sort the words into those."""

import ctypes
from bisect import bisect
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

from .lines import Line, Word, kept_apart

# In points: lines that near are one, or touch.
_NEAR, _SHORTEST_RULE = 3.0, 6.0
# A page with more is a drawing.
_MOST_SEGMENTS, _MOST_RULES = 20_000, 400
_FILLED_SHARE, _LONGEST_CELL = 0.4, 1500
_Cells = dict[tuple[int, int], list[Word]]


class _Rule(NamedTuple):
    """Where it lies, and its extent along the other axis."""

    place: float
    start: float
    end: float

    def crosses(self, other: "_Rule") -> bool:
        return (
            self.start - _NEAR <= other.place <= self.end + _NEAR
            and other.start - _NEAR <= self.place <= other.end + _NEAR
        )


def ruled_rows(page: Any, turn: complex, words: list[Word], number: int) -> dict[Word, list[Line]]:
    """For each word of a table, no rows; but for its first word, all of them."""
    level, upright = [], []
    for start, end in islice(_segments(page, turn), _MOST_SEGMENTS):
        (left, right), (top, bottom) = sorted((start.real, end.real)), sorted((start.imag, end.imag))
        if bottom - top < 1:
            level.append(_Rule(top, left, right))
        elif right - left < 1:
            upright.append(_Rule(left, top, bottom))
    level, upright = _merged(level), _merged(upright)
    found: dict[Word, list[Line]] = {}
    while upright and len(level) + len(upright) <= _MOST_RULES:
        down, across = [upright.pop()], list[_Rule]()
        for rule in down:  # it grows
            for other in [own for own in level if rule.crosses(own)]:
                level.remove(other)
                across.append(other)
                down += [own for own in upright if other.crosses(own)]
                upright = [own for own in upright if not other.crosses(own)]
        if len(across) > 1:
            found |= _table([word for word in words if word not in found], across, down, number)
    return found


def _segments(page: Any, turn: complex) -> Iterator[tuple[complex, complex]]:
    x, y = ctypes.c_float(), ctypes.c_float()
    for path in page.get_objects([pdfium.FPDF_PAGEOBJ_PATH], max_depth=1):
        matrix, first, last = path.get_matrix(), 0j, 0j
        for index in range(pdfium.FPDFPath_CountSegments(path)):
            segment = pdfium.FPDFPath_GetPathSegment(path, index)
            pdfium.FPDFPathSegment_GetPoint(segment, x, y)
            point, kind = (
                (complex(*matrix.on_point(x.value, y.value)) * turn).conjugate(),
                pdfium.FPDFPathSegment_GetType(segment),
            )
            if kind == pdfium.FPDF_SEGMENT_LINETO:
                yield last, point
            first, last = point if kind == pdfium.FPDF_SEGMENT_MOVETO else first, point
            if pdfium.FPDFPathSegment_GetClose(segment):
                yield last, first


def _merged(rules: list[_Rule]) -> list[_Rule]:
    """A thick line has two edges, and a long one may be drawn cell by cell."""
    places = _distinct([rule.place for rule in rules])
    merged: list[_Rule] = []
    for rule in sorted(rule._replace(place=places[bisect(places, rule.place) - 1]) for rule in rules):
        if merged and merged[-1].place == rule.place and rule.start <= merged[-1].end + _NEAR:
            merged[-1] = merged[-1]._replace(end=max(merged[-1].end, rule.end))
        else:
            merged.append(rule)
    return [rule for rule in merged if rule.end - rule.start >= _SHORTEST_RULE]


def _distinct(values: list[float]) -> list[float]:
    distinct: list[float] = []
    for value in sorted(values):
        if not distinct or value - distinct[-1] > _NEAR:
            distinct.append(value)
    return distinct


def _with_unruled_rows(ys: list[float], cells: _Cells) -> tuple[list[float], _Cells]:
    """Several rows may stand between two rules. A cell with a number on each of its lines shows where they are."""
    tops = set(ys)
    for inside in cells.values():
        if not any(character.isalpha() for word in inside for character in word.text):
            starts = [word for word in inside if word.text[0] != "("]
            tops.update(
                baseline - 0.9 * inside[0].size for baseline in _distinct([word.baseline for word in starts])[1:]
            )
    finer, parted = _distinct(list(tops)), dict[tuple[int, int], list[Word]]()
    for (row, column), inside in cells.items():
        has_rows = finer[bisect(finer, ys[row])] != ys[row + 1] if ys[row] in finer else False
        for word in inside:
            top = word.baseline - word.size / 3 if has_rows else ys[row]
            parted.setdefault((bisect(finer, top) - 1, column), []).append(word)
    return finer, parted


def _cell_text(words: list[Word]) -> str:
    runs = [words[0].text]
    for before, word in pairwise(words):
        if abs(word.baseline - before.baseline) < _NEAR and abs(word.left - before.right) < word.size:
            runs[-1] += f" {word.text}"
        else:
            runs.append(word.text)
    return kept_apart(runs, "; ")


def _table(words: list[Word], across: list[_Rule], down: list[_Rule], number: int) -> dict[Word, list[Line]]:
    xs = _distinct([min(own.start for own in across), *(own.place for own in down), max(own.end for own in across)])
    ys = _distinct([min(own.start for own in down), *(own.place for own in across), max(own.end for own in down)])
    cells: dict[tuple[int, int], list[Word]] = {}
    for word in words:
        x, y = (word.left + word.right) / 2, word.baseline - word.size / 3
        if xs[0] < x < xs[-1] and ys[0] < y < ys[-1]:
            # A merged cell's words go to its first column and row.
            left = max((own.place for own in down if own.place < x and own.start <= y <= own.end), default=xs[0])
            top = max((own.place for own in across if own.place < y and own.start <= x <= own.end), default=ys[0])
            cells.setdefault((bisect(ys, top) - 1, bisect(xs, left) - 1), []).append(word)
    ys, cells = _with_unruled_rows(ys, cells)
    rows, columns = (sorted({cell[axis] for cell in cells}) for axis in range(2))
    # A frame around a page's columns, or a chart's grid, is no table.
    if min(len(rows), len(columns)) < 2 or len(cells) < max(_FILLED_SHARE * len(rows) * len(columns), 4):
        return {}
    texts = {cell: _cell_text(inside) for cell, inside in cells.items()}
    if max(map(len, texts.values())) > _LONGEST_CELL:
        return {}
    # With no rules between its rows, a cell holds a whole column. The gaps between words then tell the rows better.
    depths = [
        [len(_distinct([word.baseline for word in cells.get((row, column), ())])) for column in columns] for row in rows
    ]
    if any(min(depth) > 1 and len(set(depth)) == 1 for depth in depths) and len(rows) < 4:
        return {}
    first, *others = (word for own in cells.values() for word in own)
    lines = [
        Line(
            [texts.get((row, column), "") for column in columns],
            number,
            xs[0],
            xs[-1],
            ys[row] + first.size,
            first.size,
            False,
            False,
            is_ruled_row=True,
        )
        for row in rows
    ]
    return {first: lines, **{word: [] for word in others if word != first}}
