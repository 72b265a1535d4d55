"""JSON and JSON Lines: an object is a record, unless it only wraps records, as an API's answer does."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from rubricate_core.text.records import Record

from .columns import Columns, column_key, names_id_or_title, names_text, names_title
from .docling import docling_record, is_docling
from .json_values import Item, is_json_lines, json_values, line_values
from .notebook import is_notebook, notebook_record
from .options import InputError
from .source import Source
from .transcripts import as_captions, captions_in, names_captions, transcript_record

_JSON_START = re.compile(r'\s*(?:\{\s*["}]|\[\s*(?:\{\s*["}]|\]\s*$|"(?:[^"\\]|\\.)*+"\s*[,\]]|\[\s*[\[{"]|null\s*,))')
# A record without an abstract often lacks the key too.
_RECORDS_TO_SEARCH = 1000
_DEEPEST_WRAPPING = 4
# A record's own parts, which may have texts and titles too.
_OWN_PARTS = re.compile(
    r"reference|citation|citing|cited|author|comment|figure|table|section|paragraph|annotation|related"
)


def begins(source: Source) -> bool:
    return _JSON_START.match(source.head) is not None


def begins_lines(source: Source) -> bool:
    return begins(source) and is_json_lines(source.head)


def read(source: Source) -> Iterator[Record]:
    return _read_items(source, json_values(source))


def read_lines(source: Source) -> Iterator[Record]:
    return _read_items(source, line_values(source))


def _read_items(source: Source, items: Iterator[Item]) -> Iterator[Record]:
    """Some JSON is a document: a transcript, a notebook or Docling's."""
    ahead = list(islice(items, 1))
    first = ahead[0][1] if ahead and not source.options.text_column else None
    if isinstance(first, dict) and names_captions(first) and not captions_in(first):
        ahead += items
        if captions := as_captions([value for _, value, _ in ahead], source):
            yield transcript_record(source, captions)
            return
    elif _document(source, first):
        ahead += items
        for number, (line, value, fault) in enumerate(ahead, start=1):
            record = _document(source, value) or Record(
                error=f"{source.place(line)}: {fault or 'it is unlike the first'}."
            )
            yield replace(record, id=f"{source.name}#{number}") if ahead[1:] else record
        return
    yield from _as_records(source, chain(ahead, items))


def _document(source: Source, value: Any) -> Record | None:
    if is_docling(value):
        return docling_record(value, source.name)
    if is_notebook(value):
        return notebook_record(source, value)
    return transcript_record(source, captions) if (captions := captions_in(value, source)) else None


def _as_records(source: Source, items: Iterator[Item]) -> Iterator[Record]:
    options, unpacked = source.options, _unpacked(source, items)
    ahead: list[Item] = []
    names: dict[str, None] = {}
    size, damage = 0, None
    try:
        for item in unpacked:
            ahead.append(item)
            if isinstance(item[1], dict):
                names.update(dict.fromkeys(item[1]))
                size += sum(len(value) for value in item[1].values() if isinstance(value, str))
            if len(ahead) >= _RECORDS_TO_SEARCH or size > options.max_record_chars:
                break
    except InputError as error:
        if not names_text(names, options):
            raise
        damage = error
    if ahead and not names and (first_error := next((item for item in ahead if item[2]), None)):
        raise InputError(f"{source.place(first_error[0])}: {first_error[2]}.")
    columns = Columns.among(source.name, list(names), options) if ahead else Columns((), (), ())
    for line, row, fault in chain(ahead, unpacked):
        place = source.place(line)
        if isinstance(row, dict):
            yield columns.record(place, {column_key(key): value for key, value in reversed(row.items())}.get)
        else:
            yield Record(error=f"{place}: {fault or f'expected a JSON object, found {type(row).__name__}'}.")
    if damage:
        raise damage


def _unpacked(source: Source, items: Iterator[Item]) -> Iterator[Item]:
    first = list(islice(items, 1))
    try:
        first += islice(items, 1)
    except InputError:
        yield from _unpacked(source, iter(first))
        raise
    is_alone = len(first) == 1 and not source.head.lstrip().startswith("[")
    for line, value, error in chain(first, items):
        if isinstance(value, str):
            value = {source.options.text_column or "text": value}
        is_record = not isinstance(value, dict) or (not is_alone and _is_named(value))
        for row in [value] if is_record else _wrapped_rows(source, value, is_alone) or [value]:
            yield line, row, error


def _is_named(value: dict[str, Any]) -> bool:
    return names_id_or_title(key for key, member in value.items() if not isinstance(member, dict | list))


def _wrapped_rows(source: Source, value: dict[str, Any], is_alone: bool, depth: int = 0) -> list[Any]:
    """The records that an object only wraps, if it does."""
    options, members = source.options, list(value.values())
    if is_alone and (rows := _rows_of_columns(source, value)):
        return rows
    if names_text((key for key, member in value.items() if not _holds_records(source, member)), options, surely=True):
        if depth:
            return [value]
        for key in (key for key, member in value.items() if is_alone and _holds_records(source, member)):
            source.notify(f"it has a text of its own, so its list {key!r} is left out.")
        return []
    if members and all(isinstance(member, dict) for member in members) and _holds_records(source, members):
        return [{"id": key, **row} for key, row in value.items()]
    parts = {key: member for key, member in value.items() if not (_is_named(value) and _OWN_PARTS.search(key.lower()))}
    has_texts = any(_holds_records(source, member) for member in parts.values())
    rows = []
    for key, member in parts.items():
        objects = [row for row in member if isinstance(row, dict)] if isinstance(member, list) else []
        # A list in which no record has an abstract still holds records.
        if _holds_records(source, member) or (any(map(names_title, objects)) and (has_texts or not _is_named(value))):
            rows += member
        elif objects and has_texts:
            source.notify(f"its list {key!r} has no texts or titles, and is left out.")
        elif isinstance(member, dict) and depth < _DEEPEST_WRAPPING and (is_alone or not _is_named(value)):
            rows += _wrapped_rows(source, member, is_alone, depth + 1)
    return rows


def _rows_of_columns(source: Source, value: dict[str, Any]) -> list[Any]:
    """pandas writes a column at a time, or the names apart from the rows."""
    members = list(value.values())
    names, data = value.get("columns", []), value.get("data", [])
    is_split = isinstance(names, list) and isinstance(data, list) and bool(names)
    if is_split and all(isinstance(row, list) and len(row) == len(names) for row in data):
        return [dict(zip(map(str, names), row, strict=True)) for row in data]
    if not names_text(value, source.options) or "abstract_inverted_index" in value:
        return []
    if all(isinstance(member, dict) and member.keys() == members[0].keys() for member in members):
        return [{name: column[row] for name, column in value.items()} for row in members[0]]
    is_table = all(isinstance(member, list) and len(member) == len(members[0]) for member in members)
    if is_table and "sentences" not in value and not any(_holds_records(source, member) for member in members):
        return [dict(zip(value, row, strict=True)) for row in zip(*members, strict=True)]
    return []


def _holds_records(source: Source, value: Any) -> bool:
    return isinstance(value, list) and any(isinstance(row, dict) and names_text(row, source.options) for row in value)
