"""WikiSection's JSON: articles with `text` and `annotations`. Our own `sections` are read too."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import Any

from ..schema import CorpusError, Row
from .rows import article_row, without_point
from .text_file import TextFile


def read_wikisection_json(file: TextFile, extra_keys: tuple[str, ...] = ()) -> Iterator[Row]:
    for number, (line, row) in enumerate(file.json_objects(), start=1):
        article = read_article_row(file.place(line), f"{file.stem}-{number}", row)
        yield article | {key: row.get(key) for key in extra_keys}


def read_article_row(place: str, fallback_id: str, row: Row) -> Row:
    entries = row.get("annotations", row.get("sections"))
    if "text" not in row or not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise CorpusError(f'{place}: an article needs "text" and a list of "annotations"; found {list(row)}.')
    if "annotations" in row:
        entries = _in_characters([_section(place, annotation) for annotation in entries], row["text"])
    return article_row(place, row.get("id") or fallback_id, row.get("title"), row["text"], entries)


def _section(place: str, annotation: Row) -> Row:
    begin, length = without_point(annotation.get("begin")), without_point(annotation.get("length"))
    if not isinstance(begin, int) or not isinstance(length, int):
        raise CorpusError(f'{place}: an annotation needs whole numbers "begin" and "length"; found {annotation}.')
    return {
        "start": begin,
        "end": begin + length,
        "heading": annotation.get("sectionHeading"),
        "label": None if annotation.get("unsure") else annotation.get("sectionLabel"),
    }


def _in_characters(sections: list[Row], text: Any) -> list[Row]:
    """Java counts an emoji or a rare ideograph as two. Offsets that overrun the text show it."""
    if not isinstance(text, str) or all(section["end"] <= len(text) for section in sections):
        return sections
    wide = [index for index, character in enumerate(text) if character > "\uffff"]
    java_positions = [index + count for count, index in enumerate(wide)]
    return [
        {**section, **{edge: section[edge] - bisect_left(java_positions, section[edge]) for edge in ("start", "end")}}
        for section in sections
    ]
