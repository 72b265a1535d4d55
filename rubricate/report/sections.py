"""One document in the report: its outline and its sections."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from rubricate_core.sections.decoder import FEWEST_CHAPTERS, LEAST_CHAPTER_SECONDS

from ..writers.chapters import chapter_lines, chapters_of
from ..writers.layout import Labelled, Layout, outline_entries
from .boundary_figure import boundary_figure

_CELL_BORDER = re.compile(r"(?<!\\)\||\t")
_RULE = re.compile(r"[\s|:+=-]*[-=]{3}[\s|:+=-]*")
_FENCE = re.compile(r"\A(?:`{3,}|~{3,}).*\n|\n\s*(?:`{3,}|~{3,})\Z")


def sections_view(record: Labelled, layout: Layout) -> dict[str, Any]:
    colours = {
        label: index for index, label in enumerate(dict.fromkeys(section["label"] for section in record["sections"]))
    }
    sections = [
        {
            **own,
            "number": number,
            "colour": colours[own["label"]],
            "is_shown": layout.shows(own["label"]),
            "has_topic": layout.names_topic(own),
        }
        for number, own in enumerate(record["sections"], start=1)
    ]
    shown = [section for section in sections if section["is_shown"]]
    outline = _outline(shown)
    shown = [{**own, "parts": list(_parts(own))} for own in shown]
    figure = boundary_figure(sections) if "sentences" in sections[0] else None
    chapters = chapters_of(record) if "seconds" in sections[0] and not layout.only else []
    is_uploadable = len(chapters) >= FEWEST_CHAPTERS and all(
        one.end - one.start >= LEAST_CHAPTER_SECONDS for one in chapters
    )
    view = {"sections": shown, "outline": outline, "figure": figure}
    return {**view, "chapters": chapter_lines(chapters), "is_uploadable": is_uploadable}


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
            first_kind = section.get("sentences", [{}])[0].get("kind")
            section["above"], section["is_headed"], above = above, first_kind == "heading", []
        else:
            above.append(name)
    return branches[0]


def _parts(section: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """Runs of prose, headings, code and tables. A table is its rows of cells."""
    position, text = 0, section["text"]
    sentences = section.get("sentences") or [{"end": section["end"]}]
    for kind, run in groupby(sentences, key=lambda sentence: sentence.get("kind", "prose")):
        end = list(run)[-1]["end"] - section["start"]
        start, part, position = position, text[position:end].lstrip("\r\n"), end
        if kind == "table" and _CELL_BORDER.search(part):
            lines = (line.strip(" ") for line in part.splitlines() if line.strip() and not _RULE.fullmatch(line))
            yield kind, [[cell.strip() for cell in _CELL_BORDER.split(_without_edges(line))] for line in lines]
        elif kind in ("code", "table"):
            yield "code", _FENCE.sub("", part)
        elif kind != "heading":
            yield kind, part.strip()
        elif start:  # those at the top are its title and the names above that
            yield from ((kind, line.strip("# \t")) for line in part.splitlines() if not _RULE.fullmatch(line or "---"))


def _without_edges(row: str) -> str:
    return row[1:-1] if len(row) > 1 and row[0] == row[-1] == "|" else row
