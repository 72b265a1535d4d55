"""What a reader sees of `general`'s sections: boundary F1, and how often their number is about right."""

import tempfile
from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from statistics import fmean
from typing import Any

import rubricate
from metric_scripts.segmentation.segmentation import boundary_f1
from rubricate_core.text.records import Record
from train_scripts.articles import segments_alone
from train_scripts.corpora.splits import Split

from ..store import Scores

WIDER_GENRES = ("videos", "shows", "calls", "statutes", "guidance", "narrative", "health_pages")
_SPEECH = ("videos", "shows", "calls", "podcasts", "meetings", "talks", "interviews")
_LAST_CAPTION_SECONDS = 4


def tolerance_of(corpus: str) -> int:
    """In characters."""
    return 450 if corpus in _SPEECH else 20


def true_starts(row: dict[str, Any]) -> list[int]:
    return [segment["offset"] for segment in segments_alone(row)[1:]]


def as_input(row: dict[str, Any]) -> str | Record:
    """A text with times goes in as a file of subtitles."""
    if not (starts := row.get("seconds")):
        return row["text"]
    times = [
        f"{int(time // 3600):02}:{int(time // 60 % 60):02}:{time % 60:06.3f}".replace(".", ",")
        for time in (*starts, starts[-1] + _LAST_CAPTION_SECONDS)
    ]
    cues = zip(times, times[1:], row["text"].split("\n"), strict=False)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "captions.srt")
        path.write_text(
            "".join(f"{n}\n{start} --> {end}\n{line}\n\n" for n, (start, end, line) in enumerate(cues, 1)), "utf-8"
        )
        return next(rubricate.read_records(path, rubricate.ReadOptions(full_text=True)))


def in_row(row: dict[str, Any], seconds: Sequence[float]) -> list[int]:
    """Where the captions of those times start in the row's own text."""
    offsets = list(accumulate((len(line) + 1 for line in row["text"].split("\n")), initial=0))
    return [offsets[bisect_left(row["seconds"], time - 1e-3)] for time in seconds]


def score_starts(corpus: str, rows: Sequence[dict[str, Any]], found: Sequence[Sequence[int]]) -> Scores:
    pairs = list(zip(found, map(true_starts, rows), strict=True))
    return {
        "f1": fmean(boundary_f1(*pair, tolerance_of(corpus)) for pair in pairs),
        "count": fmean(0.5 <= (len(ours) + 1) / (len(true) + 1) <= 2 for ours, true in pairs),
    }


def measure_boundaries(corpus: str, split: Split) -> Scores:
    def starts(row: dict[str, Any], document: Any, **options: Any) -> list[int]:
        sections = rubricate.sections(document, titles=lambda *_: "", num_headings=0, **options)[1:]
        if row.get("seconds"):
            return in_row(row, [section["seconds"] for section in sections])
        return [section["start"] for section in sections]

    pairs = [(row, as_input(row)) for row in split.rows]
    given = [starts(row, document, num_sections=len(true_starts(row)) + 1) for row, document in pairs]
    scores = score_starts(corpus, split.rows, [starts(*pair) for pair in pairs])
    return {**scores, "f1_given": score_starts(corpus, split.rows, given)["f1"]}
