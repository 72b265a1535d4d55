"""Whatever `examples=` takes: corrected files, records, or a list of either."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from rubricate_core.reading import workbook
from rubricate_core.reading.folders import files_in
from rubricate_core.reading.options import InputError, ReadOptions
from rubricate_core.reading.paths import open_source

from .corrected_workbook import read_corrected_workbook
from .examples import Example, Examples, clause_records, read_clause_records


def read_examples(given: Any) -> Examples:
    if hasattr(given, "columns") and hasattr(given, "to_dict"):  # a DataFrame, of pandas or polars
        given = given.to_dicts() if hasattr(given, "to_dicts") else given.to_dict("records")
    if isinstance(given, str | os.PathLike | Mapping):
        given = [given]
    if not isinstance(given, Iterable) or isinstance(given, bytes):
        raise TypeError(f"examples must be a path, or a list of paths or records; got {type(given).__name__}.")
    items = list(given)
    parts = [_of_file(file) for item in items if isinstance(item, str | os.PathLike) for file in _files(item)]
    numbered = ((f"Example {number}", item) for number, item in enumerate(items, start=1))
    parts.append(clause_records(row for row in numbered if not isinstance(row[1], str | os.PathLike)))
    labels = dict[str, str]()
    for name, description in (pair for part in parts for pair in part.labels.items()):
        spelling = spelt_as(labels, name)
        labels[spelling] = description or labels.get(spelling, "")
    return Examples(labels, [respelt(example, labels) for part in parts for example in part.documents])


def spelt_as(known: Iterable[str], name: str) -> str:
    """Labels that differ only in their capitals are one."""
    return next((other for other in known if other.casefold() == name.casefold()), name)


def respelt(example: Example, known: Iterable[str]) -> Example:
    answers: dict[str, Any] = {}
    for name, spans in example.answers.items():
        answers.setdefault(spelt_as(known, name), []).extend(spans)
    return Example(example.document, answers, [spelt_as(known, name) for name in example.unconfirmed])


def _files(path: str | os.PathLike[str]) -> list[str]:
    """A corpus's test split is left alone."""
    if not os.path.isdir(name := os.path.expanduser(path)):
        return [name]
    return [file for file in files_in(name) if not os.path.basename(file).startswith("test.")]


def _of_file(name: str) -> Examples:
    with open_source(name, ReadOptions()) as source:
        if workbook.begins(source):
            return read_corrected_workbook(source)
        if source.suffix in (".html", ".htm"):
            raise InputError(f"A report's corrections are in the browser, and not in {name}. Download them there.")
        return read_clause_records(source)
