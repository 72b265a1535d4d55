"""A table's cells, and how they are scored."""

from collections.abc import Iterable, Sequence
from statistics import fmean, median
from typing import NamedTuple

from rubricate_core.finding.finder import Reading
from rubricate_core.finding.verdicts import ABSENT, FOUND, UNSURE, Verdict
from rubricate_core.matching.passages import right_passages

from ..store import Scores

COMMON_KINDS = (
    *("governing law", "anti-assignment", "cap on liability", "insurance", "audit rights", "license grant"),
    *("termination for convenience", "renewal term", "non-compete", "exclusivity", "warranty duration"),
    "no-solicit of employees",
)
_BINS = 5


class Cell(NamedTuple):
    label: str
    status: str
    score: float
    is_present: bool
    is_first_right: bool
    is_among_three: bool
    chars: int

    @classmethod
    def of(cls, label: str, reading: Reading, verdict: Verdict, answers: Sequence[Sequence[int]]) -> "Cell":
        best = [reading.passages[index] for index in verdict.order[:3]]
        is_right, chars = right_passages(best, answers).tolist(), best[0].end - best[0].start
        return cls(label, verdict.status, float(verdict.chances[0]), bool(answers), is_right[0], any(is_right), chars)


def _share(values: Iterable[bool]) -> float | None:
    return fmean(listed) if (listed := list(values)) else None


def score_cells(cells: Sequence[Cell]) -> Scores:
    present = [cell for cell in cells if cell.is_present]
    gaps = [0.0] * _BINS
    for cell in cells:
        gaps[min(int(_BINS * cell.score), _BINS - 1)] += cell.score - cell.is_first_right
    return {
        "first": _share(cell.is_first_right for cell in present),
        "three": _share(cell.is_among_three for cell in present),
        "found": _share(cell.status == FOUND for cell in cells),
        "decided": _share(cell.status != UNSURE for cell in cells),
        "found_right": _share(cell.is_first_right for cell in cells if cell.status == FOUND),
        "absent_right": _share(not cell.is_present for cell in cells if cell.status == ABSENT),
        "calibration_error": sum(map(abs, gaps)) / len(cells),
        "median_chars": median(cell.chars for cell in cells),
    }


def by_commonness(cells: Sequence[Cell]) -> Scores:
    groups = {"common": True, "rare": False}
    return {
        name: score_cells([one for one in cells if (one.label in COMMON_KINDS) == own]) for name, own in groups.items()
    }
