"""The figure that shows why a document's boundaries are where they are. Places are in percent of its width."""

import math
from collections import Counter
from itertools import accumulate
from typing import Any

# Beside the sections' own labels, the likeliest others fill the heat map up to this many rows.
_LEAST_ROWS = 6
# In a longer document, a column stands for several sentences.
_MOST_COLUMNS = 300
_FAINTEST = 0.03
# The boundaries' numbers stand in lanes, so that close ones do not cover each other.
_LANES, _NUMBER_REM, _USUAL_REM, _WIDEST_REM = 4, 1.7, 40, 2000
_PRINTED_REM = 28


def boundary_figure(sections: list[dict[str, Any]]) -> dict[str, Any]:
    sentences = [sentence for section in sections for sentence in section["sentences"]]
    count, threshold = len(sentences), sections[0].get("threshold")
    scores = [sentence["boundary_score"] for sentence in sentences]
    # A probability has a scale of its own, and a deviation has none.
    top = 1.0 if threshold else max(scores) or 1.0
    firsts = list(accumulate((len(section["sentences"]) for section in sections[:-1]), initial=0))
    width = _width(firsts, count)
    lanes = _lanes(firsts, count, width)
    step = math.ceil(count / max(_MOST_COLUMNS, 4 * len(sections)))
    columns = [range(start, min(start + step, count)) for start in range(0, count, step)]
    peaks = (max(column, key=scores.__getitem__) for column in columns)
    return {
        "sentences": count,
        "step": step,
        "width": width,
        "top": top,
        "threshold": threshold,
        "heat": _heat(sections, [sentences[column.start : column.stop] for column in columns]),
        "curve": " ".join(f"{index},{100 * (1 - scores[index] / top):.0f}" for index in peaks),
        "boundaries": [
            {"section": section, "left": 100 * first / count, "lane": lane, "is_printed": is_printed}
            for section, first, lane, is_printed in zip(
                sections, firsts, lanes, _printed(firsts, count, lanes), strict=True
            )
        ],
        "passed_over": [
            {**sentence, "number": index + 1, "left": 100 * index / count}
            for index, sentence in enumerate(sentences)
            if "passed_over" in sentence
        ],
    }


def _heat(sections: list[dict[str, Any]], groups: list[list[dict[str, Any]]]) -> dict[str, list[tuple[int, float]]]:
    """For each label, the columns in which it shows, with its mean probability there."""
    columns, totals = [Counter[str]() for _ in groups], Counter[str]()
    for column, group in zip(columns, groups, strict=True):
        for entry in (entry for sentence in group for entry in sentence["scores"]):
            column.update({entry["label"]: entry["score"] / len(group)})
        totals.update(column)
    own = dict.fromkeys(section["label"] for section in sections)
    labels = list(own | dict(totals.most_common()))[: max(len(own), _LEAST_ROWS)]
    rows: dict[str, list[tuple[int, float]]] = {
        label: [(index, round(column[label], 2)) for index, column in enumerate(columns) if column[label] >= _FAINTEST]
        for label in labels
    }
    return {label: cells for label, cells in rows.items() if cells or label in own}


def _width(firsts: list[int], count: int) -> float:
    """In rem: enough for the closest numbers to fit their lanes. A wider figure scrolls."""
    closest = min((later - first for first, later in zip(firsts, firsts[_LANES:], strict=False)), default=count)
    return round(min(max(_NUMBER_REM * count / closest, min(_USUAL_REM, 4 * len(firsts))), _WIDEST_REM), 1)


def _lanes(firsts: list[int], count: int, width: float) -> list[int]:
    ends, lanes = [-math.inf] * _LANES, []
    for first in firsts:
        left = width * first / count
        lanes.append(next((lane for lane, end in enumerate(ends) if end <= left), ends.index(min(ends))))
        ends[lanes[-1]] = left + _NUMBER_REM
    return lanes


def _printed(firsts: list[int], count: int, lanes: list[int]) -> list[bool]:
    """Paper does not scroll, so it gets only the numbers that have room."""
    ends, printed = [-math.inf] * _LANES, []
    for first, lane in zip(firsts, lanes, strict=True):
        printed.append((left := _PRINTED_REM * first / count) >= ends[lane])
        ends[lane] = left + _NUMBER_REM if printed[-1] else ends[lane]
    return printed
