"""Put a page's lines in reading order, and leave out what only repeats in the margins."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from rubricate_core.text.paragraph_spans import is_closed

from .lines import Line, body_size, letters

_PAGE_NUMBER = re.compile(r"\W*(?:(?:[^\W\d]{1,7}\.? )?\d{1,5}(?: ?(?:/|[^\W\d]{1,3}) ?\d{1,5})?|[ivx]{1,5})\W*")
_MARKER = re.compile(r"[•◦▪‣●·]|\(?(?:\d{1,2}|[a-z])[.)]")
_LEADER = re.compile(r"\s*(?:[.·…]\s?){5,}\s*")
_MARGIN_ROWS, _RUNNING_SHARE = 3, 0.4
_LEAST_COLUMN_LINES, _LEAST_COLUMN_CHARS = 3, 12
# So many lines side by side are columns, however long the box that lies across them.
_SURE_COLUMN_LINES = 6
_DEEPEST_DIVISION = 2
# In ems: the gap that parts two cells of a row.
_CELL_GAP = 1.5


def without_margins(pages: list[list[Line]]) -> list[list[Line]]:
    """Without page numbers, and lines that stand at the same edge of several pages."""
    body = body_size(line for lines in pages for line in lines)
    repeats: dict[tuple[str, int], list[Line]] = defaultdict(list)
    unwanted = set()
    for lines in pages:
        for line, is_outermost in _margin_lines(lines, body):
            if is_outermost and _PAGE_NUMBER.fullmatch(line.text) and not _is_title(line, body):
                unwanted.add(id(line))
            # "Article 4" and "Article 9" may both happen to head a page.
            wording = line.text if _is_title(line, body) else re.sub(r"\d+", "0", line.text)
            repeats[wording, round(line.baseline / body / 2)].append(line)
    for lines in repeats.values():
        if len({line.page for line in lines}) >= (3 if len(pages) > 5 else 2):
            unwanted.update(id(line) for line in lines if line.size < 1.3 * body)
    unwanted.update(map(id, _running_heads(pages)))
    return [[line for line in lines if id(line) not in unwanted] for lines in pages]


def _running_heads(pages: list[list[Line]]) -> Iterator[Line]:
    """The very same words in the same place on many pages, however large they are and however near the text."""
    repeats: dict[tuple[str, int], list[Line]] = defaultdict(list)
    for lines in pages:
        rows = sorted({round(line.baseline) for line in lines})
        for line in lines:
            if not line.is_ruled_row and round(line.baseline) in (*rows[:_MARGIN_ROWS], *rows[-_MARGIN_ROWS:]):
                repeats[line.text, round(line.baseline / 4)].append(line)
    for lines in repeats.values():
        if len({line.page for line in lines}) >= max(3, _RUNNING_SHARE * len(pages)) and any(
            map(str.isalpha, lines[0].text)
        ):
            # Few words on a page make it a slide, whose title may come again.
            is_slide = lines[0].size > 20 and len(pages[lines[0].page - 1]) < 15
            yield from () if is_slide else lines


def _is_title(line: Line, body: float) -> bool:
    return (line.is_bold or line.size > 1.15 * body) and any(map(str.isalpha, line.text))


def _margin_lines(lines: list[Line], body: float) -> Iterator[tuple[Line, bool]]:
    """Those above the first wide gap and below the last, each with whether it is in the outermost row."""
    ordered = sorted(
        (line for line in lines if line.is_upright and not line.is_ruled_row), key=lambda line: line.baseline
    )
    for inwards in (ordered, ordered[::-1]):
        rows: list[list[Line]] = []
        outside = 0
        for line in inwards:
            if rows and line.is_beside(rows[-1][0]):
                rows[-1].append(line)
                continue
            if rows and abs(line.baseline - rows[-1][0].baseline) > 1.6 * body:
                outside = len(rows)
            if len(rows) == _MARGIN_ROWS:
                break
            rows.append([line])
        yield from ((line, row is rows[0]) for row in rows[:outside] for line in row)


def in_reading_order(runs: list[Line]) -> list[Line]:
    """Column by column, and within one as the file has them. Text that runs up a margin comes last."""
    upright, turned = ([run for run in runs if run.is_upright == wanted] for wanted in (True, False))
    # Columns come first, or an equation's number would pass for the marker of the line across the gutter.
    return [line for column in (*_columns(upright), turned) for line in _whole_lines(_with_markers(column))]


def _with_markers(runs: list[Line]) -> list[Line]:
    """Browsers draw a list's bullets and numbers apart from its items."""
    markers = sorted((run for run in runs if _MARKER.fullmatch(run.text)), key=lambda run: run.baseline)
    baselines, placed, marked = [marker.baseline for marker in markers], set(), []
    for run in runs:
        first = bisect_left(baselines, run.baseline - run.size / 2)
        for marker in markers[first : first + 4]:
            if marker.is_beside(run) and 0 <= run.left - marker.right < 2 * run.size and id(marker) not in placed:
                placed.add(id(marker))
                run = replace(run, cells=[f"{marker.text} {run.text}"], left=marker.left)
                break
        marked.append(run)
    return [run for run in marked if id(run) not in placed]


def _columns(runs: list[Line], depth: int = 0) -> list[list[Line]]:
    gutter = _gutter(runs) if depth < _DEEPEST_DIVISION else None
    if gutter is None:
        return [runs]
    # A line across the gutter ends the columns above it.
    across = [run for run in runs if run.left < gutter < run.right]
    # The short last line of such a paragraph belongs to it.
    for before, run in pairwise(runs):
        is_next = 0 < run.baseline - before.baseline < 1.5 * run.size and abs(run.left - before.left) < run.size
        is_alone = before.left < gutter < before.right and not any(
            other.is_beside(run) for other in runs if other is not run
        )
        if is_next and run.size == before.size and run.right < gutter and is_alone:
            across.append(run)
    rules = [run.baseline for run in across]
    # So does a paper's first heading, as its authors may stand side by side.
    rules = sorted(rules + [run.baseline - 2 * run.size for run in runs if letters(run.text) == "abstract"])
    parts: dict[tuple[int, int], list[Line]] = defaultdict(list)
    for run in runs:
        band = bisect_left(rules, run.baseline - run.size / 2)
        is_across = band < len(rules) and rules[band] < run.baseline + run.size / 2
        parts[band, 2 if is_across else int(run.left >= gutter)].append(run)
    columns: list[list[Line]] = []
    was_across = False
    for (_, side), part in _in_order(parts, runs):
        if side == 2 and was_across:
            columns[-1] += part
        else:
            columns += [part] if side == 2 else _columns(part, depth + 1)
        was_across = side == 2
    return columns


def _in_order(parts: dict[tuple[int, int], list[Line]], runs: list[Line]) -> list[tuple[tuple[int, int], list[Line]]]:
    """Band by band. But a box may float across columns that go on beneath it: the sentences or the file show that."""
    places = {id(run): place for place, run in enumerate(runs)}
    bands = [band for band, side in sorted(parts) if side == 0 and (band, 1) in parts]
    tops: dict[int, int] = {}
    for upper, lower in pairwise(bands):
        left, right, below = parts[upper, 0], parts[upper, 1], parts[lower, 0]
        if min(map(len, (left, right, below))) < _LEAST_COLUMN_LINES:
            continue
        is_open, resumes = not is_closed(left[-1].text), below[0].text[0].islower()
        is_stored_so = places[id(left[-1])] < places[id(below[-1])] < places[id(right[0])]
        if is_stored_so or (is_open and resumes and not right[0].text[0].islower()):
            tops |= dict.fromkeys(range(upper + 1, lower + 1), tops.get(upper, upper))
    return sorted(parts.items(), key=lambda part: (tops.get(part[0][0], part[0][0]), *part[0][::-1]))


def _gutter(runs: list[Line]) -> float | None:
    """A place with full lines of text side by side, which fewer lines cross than elsewhere."""
    if len(runs) < 2 * _LEAST_COLUMN_LINES:
        return None
    left, right = min(run.left for run in runs), max(run.right for run in runs)
    width = right - left
    wide = [run for run in runs if run.right - run.left > 0.22 * width and len(run.text) >= _LEAST_COLUMN_CHARS]
    found = []
    for step in range(56, 145):
        place = left + width * step / 200
        before = [run for run in wide if place - 0.12 * width < run.right <= place]
        after = [run for run in wide if place <= run.left < place + 0.08 * width]
        if min(len(before), len(after)) >= _LEAST_COLUMN_LINES:
            top = max(min(run.baseline for run in side) for side in (before, after))
            bottom = min(max(run.baseline for run in side) for side in (before, after))
            crossing = [run for run in runs if run.left < place < run.right]
            beside = min(len(before), len(after))
            running = min(sum(run.text[0].islower() for run in side) for side in (before, after))
            are_sure = beside >= _SURE_COLUMN_LINES and 2 * running >= beside
            if top < bottom and (are_sure or sum(top < run.baseline < bottom for run in crossing) < beside):
                found.append((len(crossing), abs(step - 100), place))
    return min(found)[2] if found else None


def _whole_lines(runs: list[Line]) -> list[Line]:
    """Join the runs that follow each other on one baseline, and give each line its column's edges."""
    lines: list[Line] = []
    for run in runs:
        is_free = bool(lines) and not run.is_ruled_row and not lines[-1].is_ruled_row
        if is_free and run.is_upright and run.is_beside(last := lines[-1]) and run.left >= last.right:
            are_numbers = last.text[-1].isdigit() and run.text[0].isdigit()
            is_cell = are_numbers or run.left - last.right > _CELL_GAP * run.size
            cells = [*last.cells, run.text] if is_cell else [*last.cells[:-1], f"{last.cells[-1]} {run.text}"]
            longer = max(last, run, key=lambda line: len(line.text))
            is_bold = longer.is_bold and (last.is_bold == run.is_bold or min(len(last.text), len(run.text)) < 6)
            lines[-1] = replace(longer, cells=cells, left=last.left, right=run.right, is_bold=is_bold)
        else:
            lines.append(run)
    for line in lines:
        if _LEADER.search(text := line.text) and not line.is_ruled_row:
            line.cells, line.has_leader = [cell.strip(" |") for cell in _LEADER.split(text) if cell.strip(" |")], True
    lines = [line for line in lines if line.cells]
    lefts, rights = sorted(line.left for line in lines), sorted(line.right for line in lines)
    for line in lines:
        # A few lines may stick out on either side.
        line.column = (lefts[len(lines) // 10], rights[-1 - len(lines) // 10])
    return lines
