"""Documents in which a person has marked the answers, from records with `text` and `clauses`."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from rubricate_core.reading.options import InputError
from rubricate_core.reading.source import Source
from rubricate_core.text.blocks import Block
from rubricate_core.text.document import Document
from rubricate_core.text.split_document import SplitDocument, as_document

_EXPECTED = "expected `text`, and `clauses` with `label`, `start` and `end`"

Span = tuple[int, int]


@dataclass(frozen=True)
class Example:
    """`answers` has the labels that it settles, and one without spans is absent.

    Those that are `unconfirmed` are our own answers, which a person has left as they were while correcting others.
    """

    document: SplitDocument
    answers: dict[str, list[Span]]
    unconfirmed: Collection[str] = ()

    @property
    def confirmed(self) -> dict[str, list[Span]]:
        return {label: spans for label, spans in self.answers.items() if label not in self.unconfirmed}


@dataclass(frozen=True)
class Examples:
    """`labels` leads from each name to its description."""

    labels: dict[str, str]
    documents: list[Example]


def read_clause_records(source: Source) -> Examples:
    """JSON Lines, or one JSON list."""
    return clause_records(_json_rows(source.name, "".join(source.chunks())))


def _json_rows(name: str, text: str) -> Iterator[tuple[str, Any]]:
    decoder, position, number = json.JSONDecoder(), 0, 0
    text = text.strip()
    while position < len(text):
        try:
            value, position = decoder.raw_decode(text, position)
        except json.JSONDecodeError as error:
            raise InputError(
                f"{name}, line {error.lineno}: {error.msg}. Examples are a workbook from `find`, the download of its "
                "report, or JSON records."
            ) from error
        for row in value if isinstance(value, list) else [value]:
            yield f"{name}, record {(number := number + 1)}", row
        while text[position : position + 1].isspace():
            position += 1


def clause_records(rows: Iterable[tuple[str, Any]]) -> Examples:
    """Each row comes with its place. It settles the labels in its `labels`, and without those every label."""
    labels, read = dict[str, str](), []
    for place, row in rows:
        if not (isinstance(row, Mapping) and isinstance(row.get("text"), str) and "clauses" in row):
            raise InputError(
                f"{place}: {_EXPECTED}; found {list(row) if isinstance(row, Mapping) else type(row).__name__}."
            )
        settled = row.get("labels")
        for name in () if settled is None else settled:
            labels[name] = (settled[name] if isinstance(settled, Mapping) else "") or labels.get(name, "")
        answers: dict[str, list[Span]] = {name: [] for name in (() if settled is None else settled)}
        for clause in () if row["clauses"] is None else row["clauses"]:
            label, span = _checked_clause(place, clause, len(row["text"]))
            labels.setdefault(label, "")
            answers.setdefault(label, []).append(span)
        document = with_headings(row["text"], row.get("heading_blocks"))
        read.append((Example(document, answers, tuple(row.get("unconfirmed") or ())), settled is None))
    for example, is_whole in read:
        example.answers.update({name: [] for name in labels if is_whole and name not in example.answers})
    return Examples(labels, [example for example, _ in read])


def _checked_clause(place: str, clause: Any, size: int) -> tuple[str, Span]:
    label, start, end = (clause.get(key) if isinstance(clause, Mapping) else None for key in ("label", "start", "end"))
    if not (isinstance(label, str) and label.strip() and isinstance(start, Integral) and isinstance(end, Integral)):
        raise InputError(f"{place}: {_EXPECTED}; found the clause {str(clause)[:120]}.")
    if not 0 <= int(start) < int(end) <= size:
        raise InputError(f"{place}: {label!r} runs from {start} to {end}, and the text has {size} characters.")
    return label.strip(), (int(start), int(end))


def with_headings(text: str, headings: Any) -> SplitDocument:
    """Our own files have each heading's start, end and level, which the text alone may not show."""
    blocks = [Block(start, end, "heading", level) for start, end, level in headings or ()]
    return as_document(Document(text, None if headings is None else blocks))
