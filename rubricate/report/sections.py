"""One document in the report: its outline and its sections."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from ..writers.layout import Labelled, Layout
from .boundary_figure import boundary_figure

_CELL_BORDER = re.compile(r"(?<!\\)\||\t")
_RULE = re.compile(r"[\s|:+=-]*[-=]{3}[\s|:+=-]*")
_FENCE = re.compile(r"\A(?:`{3,}|~{3,}).*\n|\n\s*(?:`{3,}|~{3,})\Z")


def sections_view(record: Labelled, layout: Layout) -> dict[str, Any]:
    colours = {label: index for index, label in enumerate(dict.fromkeys(own["label"] for own in record["sections"]))}
    sections = [
        {**own, "number": number, "colour": colours[own["label"]], "is_shown": layout.shows(own["label"])}
        for number, own in enumerate(record["sections"], start=1)
    ]
    shown = [{**own, "parts": list(_parts(own))} for own in sections if own["is_shown"]]
    figure = boundary_figure(sections) if "sentences" in sections[0] else None
    return {"sections": shown, "outline": _outline(shown), "figure": figure}


def _outline(sections: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Nested entries, each with a `name`, `children`, and its `section` unless it is only a heading above others."""
    top: dict[str, Any] = {"children": []}
    above: list[dict[str, Any]] = []
    for section in sections:
        path = section["path"]
        is_headed = path[-1:] == [section["title"]]
        for depth, heading in enumerate(path):
            is_own = is_headed and depth == len(path) - 1
            if is_own or depth == len(above) or above[depth]["name"] != heading:
                entry = {"name": heading, "section": section if is_own else None, "children": []}
                (above[depth - 1] if depth else top)["children"].append(entry)
                above[depth:] = [entry]
        del above[len(path) :]
        if not is_headed:
            entry = {"name": section["title"] or section["label"], "section": section, "children": []}
            (above[-1] if above else top)["children"].append(entry)
    return top["children"]


def _parts(section: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """Runs of prose, headings, code and tables. A table is its rows of cells."""
    position, text = 0, section["text"]
    sentences = section.get("sentences") or [{"end": section["end"]}]
    for kind, run in groupby(sentences, key=lambda sentence: sentence.get("kind", "prose")):
        end = list(run)[-1]["end"] - section["start"]
        part, position = text[position:end].lstrip("\r\n"), end
        if kind == "table" and _CELL_BORDER.search(part):
            lines = (line.strip(" ") for line in part.splitlines() if line.strip() and not _RULE.fullmatch(line))
            yield kind, [[cell.strip() for cell in _CELL_BORDER.split(_without_edges(line))] for line in lines]
        elif kind in ("code", "table"):
            yield "code", _FENCE.sub("", part)
        else:
            yield kind, part.strip()


def _without_edges(row: str) -> str:
    return row[1:-1] if len(row) > 1 and row[0] == row[-1] == "|" else row
