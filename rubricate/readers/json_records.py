"""JSON Lines, and JSON: a list of objects, objects one after another, or an object that holds such a list."""

import json
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from .columns import Columns, column_key, names_text
from .records import InputError, ReadOptions, Record
from .streams import TextStream

# A record without an abstract often lacks the key too.
_RECORDS_TO_SEARCH = 1000
_BETWEEN_VALUES = re.compile(r"[\s,]*")
# Line breaks inside a string are a common fault, and harmless.
_DECODER = json.JSONDecoder(strict=False)

# Where a value is, the value, and what is wrong with it.
Item = tuple[str, Any, str | None]


def read_json_lines(text: TextStream, options: ReadOptions) -> Iterator[Record]:
    return _as_records(text.name, _line_values(text, options), options)


def read_json(text: TextStream, options: ReadOptions) -> Iterator[Record]:
    return _as_records(text.name, _streamed_values(text, options), options)


def _line_values(text: TextStream, options: ReadOptions) -> Iterator[Item]:
    for number, line in text.lines():
        if len(line) > options.max_record_chars:
            yield text.place(number), None, options.too_long
        elif line.strip():
            try:
                value = _DECODER.decode(line.strip().removesuffix(","))
            except (ValueError, RecursionError) as error:
                yield text.place(number), None, _describe(error)
            else:
                yield text.place(number), value, None


def _streamed_values(text: TextStream, options: ReadOptions) -> Iterator[Item]:
    """Holds one value at a time, so that a long list needs no more memory than a short one."""
    buffer, position, line, in_list, at_end = "", 0, 1, False, False
    damage: InputError | None = None

    def read_more() -> None:
        """Doubles what is held, so that a long value is parsed only a few times."""
        nonlocal buffer, position, at_end, damage
        parts, wanted = [buffer[position:]], min(len(buffer) - position, options.max_record_chars)
        try:
            while wanted >= 0 and not (at_end := (chunk := next(text.chunks, None)) is None):
                parts.append(chunk or "")
                wanted -= len(parts[-1])
        except InputError as error:
            at_end, damage = True, error
        buffer, position = "".join(parts), 0

    while position < len(buffer) or not at_end:
        gap = _BETWEEN_VALUES.match(buffer, position)
        end = gap.end() if gap else position
        if end == position == len(buffer):
            read_more()
        elif end == position and buffer[position] == ("]" if in_list else "["):
            in_list, position = not in_list, position + 1
        elif end == position:
            try:
                value, end = _DECODER.raw_decode(buffer, position)
            except (ValueError, RecursionError) as error:
                if at_end or not isinstance(error, json.JSONDecodeError):
                    raise damage or InputError(f"{text.place(line)}: {_describe(error)}.") from error
                if len(buffer) - position > options.max_record_chars:
                    raise InputError(f"{text.place(line)}: the JSON is not valid, or {options.too_long}.") from error
                read_more()
                continue
            yield text.place(line), value, None
            line, position = line + buffer.count("\n", position, end), end
        else:
            line, position = line + buffer.count("\n", position, end), end
    if damage or in_list:
        raise damage or InputError(f"{text.place(line)}: the file ends before its JSON list does.")


def _describe(error: Exception) -> str:
    if isinstance(error, RecursionError):
        return "the JSON is nested too deeply"
    return f"not valid JSON ({getattr(error, 'msg', error)})"


def _as_records(name: str, items: Iterator[Item], options: ReadOptions) -> Iterator[Record]:
    unpacked = ((place, row, error) for place, value, error in items for row in _rows_in(value, options))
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
        raise InputError(f"{first_error[0]}: {first_error[2]}.")
    columns = Columns.among(name, list(names), options) if ahead else Columns((), ())
    for place, row, fault in chain(ahead, unpacked):
        if isinstance(row, dict):
            yield columns.record(place, {column_key(key): value for key, value in reversed(row.items())}.get)
        else:
            yield Record(error=f"{place}: {fault or f'expected a JSON object, found {type(row).__name__}'}.")
    if damage:
        raise damage


def _rows_in(value: Any, options: ReadOptions) -> list[Any]:
    """The records in a value: itself, unless it only wraps them. A bare string is a text."""
    if isinstance(value, str):
        return [{options.text_column or "text": value}]
    if not isinstance(value, dict) or not value:
        return [value]
    members = list(value.values())
    are_objects = all(isinstance(member, dict) for member in members)
    if names_text(value, options):
        if are_objects and len(members) > 1 and all(member.keys() == members[0].keys() for member in members):
            # pandas writes a column at a time.
            return [{name: column[row] for name, column in value.items()} for row in members[0]]
        if not any(_holds_records(member, options) for key, member in value.items() if names_text([key], options)):
            return [value]
    if are_objects and _holds_records(members, options):
        return [{"id": key, **row} for key, row in value.items()]
    return next((member for member in members if _holds_records(member, options)), [value])


def _holds_records(value: Any, options: ReadOptions) -> bool:
    return isinstance(value, list) and any(isinstance(row, dict) and names_text(row, options) for row in value)
