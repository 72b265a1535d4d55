"""One document in the report: its outline and its sections."""

import json
import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import Any

from rubricate_core.sections.decoder import FEWEST_CHAPTERS, LEAST_CHAPTER_SECONDS

from ..writers.chapters import chapter_lines, chapters_of
from ..writers.layout import Labelled, Layout, outline_entries
from .boundary_figure import boundary_figure

_CELL_BORDER = re.compile(r"(?<!\\)\||\t")
_RULE = re.compile(r"[\s|:+=-]*[-=]{3}[\s|:+=-]*")
_FENCE = re.compile(r"\A(?:`{3,}|~{3,}).*\n|\n\s*(?:`{3,}|~{3,})\Z")


def sections_view(record: Labelled, layout: Layout, offered: list[str]) -> dict[str, Any]:
    chapters = chapters_of(record) if "seconds" in record["sections"][0] and not layout.only else []
    sections = [
        {
            **own,
            "number": number,
            "colour": offered.index(own["label"]),
            "chapter": chapters[number - 1].title if chapters else "",
            "parents": json.dumps(own["path"][: -1 if own["path"][-1:] == [own["title"]] else None]),
            "is_shown": layout.shows(own["label"]),
            "has_topic": layout.names_topic(own),
        }
        for number, own in enumerate(record["sections"], start=1)
    ]
    shown = [section for section in sections if section["is_shown"]]
    outline = _outline(shown)
    shown = [{**own, "parts": list(_parts(own))} for own in shown]
    figure = boundary_figure(sections) if "sentences" in sections[0] else None
    is_uploadable = len(chapters) >= FEWEST_CHAPTERS and all(
        one.end - one.start >= LEAST_CHAPTER_SECONDS for one in chapters
    )
    # Boundaries can be moved only where the page has each sentence, once.
    is_whole = bool(figure) and not layout.only and all(a["end"] <= b["start"] for a, b in pairwise(sections))
    view = {
        "sections": shown,
        "outline": outline,
        "figure": figure,
        "is_whole": is_whole,
        "is_uploadable": is_uploadable,
    }
    return {**view, "chapters": chapter_lines(chapters), "duration": chapters[-1].end if chapters else 0}


def _outline(sections: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Nested entries, each with a `name`, `children`, and its `section` unless it only stands above others.

    Each section learns which such names come just `above` it.
    """
    branches: list[list[dict[str, Any]]] = [[]]
    above: list[str] = []
    for depth, name, section in outline_entries(sections):
        branches[depth].append({"name": name, "section": section, "children": (children := list[Any]())})
        branches[depth + 1 :] = [children]
        if section:
            section["above"], above = above, []
        else:
            above.append(name)
    return branches[0]


def _parts(section: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Runs of prose, headings, code and tables, each in `units` at which a section may start."""
    text, sentences = section["text"], section.get("sentences") or [section]
    edges = [0, *(sentence["start"] - section["start"] for sentence in sentences[1:]), len(text)]
    units = [
        {
            "start": one["start"],
            "seconds": one.get("seconds", section.get("seconds")),
            "kind": one.get("kind", "prose"),
            "text": text[start:end],
        }
        for one, (start, end) in zip(sentences, pairwise(edges), strict=True)
    ]
    for kind, group in groupby(units, key=lambda unit: unit["kind"]):
        run = list(group)
        if kind == "prose":
            yield {"kind": kind, "units": [*run[:-1], {**run[-1], "text": run[-1]["text"].rstrip()}]}
            continue
        for unit in run if kind == "heading" else [{**run[0], "text": "".join(unit["text"] for unit in run)}]:
            shown_as, shown = _shown(kind, written := unit["text"].rstrip())
            yield {"kind": shown_as, "shown": shown, "units": [{**unit, "text": written}]}


def _shown(kind: str, written: str) -> tuple[str, Any]:
    """A table is its rows of cells."""
    lines = [line.strip(" ") for line in written.splitlines() if line.strip() and not _RULE.fullmatch(line)]
    if kind == "heading":
        return kind, " ".join(line.strip("# \t") for line in lines)
    if kind == "table" and _CELL_BORDER.search(written):
        return kind, [[cell.strip() for cell in _CELL_BORDER.split(_without_edges(line))] for line in lines]
    return "code", _FENCE.sub("", written)


def _without_edges(row: str) -> str:
    return row[1:-1] if len(row) > 1 and row[0] == row[-1] == "|" else row
