"""Our own JSON output, and the corrections that the report downloads: a record with its labelled spans."""

from collections.abc import Iterator

from ..schema import CorpusError, Row
from .rows import checked_label, joined_spans
from .text_file import TextFile


def spans_key(row: Row) -> str | None:
    """`sentences` or `sections`, if this is such a record."""
    if "labels" in row or "text" in row:
        return None
    lists = ((key, row.get(key)) for key in ("sentences", "sections"))
    return next(
        (key for key, own in lists if isinstance(own, list) and all(isinstance(span, dict) for span in own)), None
    )


def read_own_results(file: TextFile) -> Iterator[Row]:
    for line, row in file.json_objects():
        if (key := spans_key(row)) is None:
            raise CorpusError(f"{file.place(line)}: expected a list of `sentences` or `sections`; found {list(row)}.")
        spans = []
        for number, span in enumerate(row[key], start=1):
            place, start = f"{file.place(line)}, {key[:-1]} {number}", span.get("start")
            label = checked_label(place, span.get("label"))
            spans.append(
                {
                    "start": start if isinstance(start, int) else 0,
                    "text": span.get("text"),
                    "label": label,
                    "place": place,
                }
            )
        if spans:
            yield joined_spans(str(row.get("id", line)), key, spans)
