"""The values of a JSON file, one at a time: the lines of JSON Lines, the items of a list, or values in a row."""

import json
import re
from collections.abc import Iterator
from typing import Any

from .options import InputError
from .source import Source

_BETWEEN_VALUES = re.compile(r"[\s,\ufeff]*")
# Line breaks inside a string are a common fault, and harmless.
_DECODER = json.JSONDecoder(strict=False)

# A value's line, the value, and what is wrong with it.
Item = tuple[int, Any, str | None]


def json_values(source: Source) -> Iterator[Item]:
    return line_values(source) if is_json_lines(source.head) else _streamed_values(source)


def is_json_lines(head: str) -> bool:
    """One object a line, as opposed to one over several lines. The first line may be a broken one."""
    first, _, rest = head.lstrip().partition("\n")
    if not first.startswith("{"):
        return False
    try:
        json.loads(first)
    except (ValueError, RecursionError):
        goes_on = rest.lstrip("\n").startswith("{") or (not rest and head.endswith("\n") and first.count("}{") == 0)
        return len(first.strip()) > 1 and goes_on and not first.rstrip().endswith("[")
    return True


def line_values(source: Source) -> Iterator[Item]:
    for number, line in source.lines():
        if len(line) > source.options.max_record_chars:
            yield number, None, source.options.too_long
        elif line.strip():
            try:
                value = _DECODER.decode(line.strip().removeprefix("\ufeff").removesuffix(","))
            except (ValueError, RecursionError) as error:
                yield number, None, _describe(error)
            else:
                yield number, value, None


def _streamed_values(source: Source) -> Iterator[Item]:
    """Holds one value at a time, so that a long list needs no more memory than a short one."""
    buffer, position, line, in_list, at_end = "", 0, 1, False, False
    damage: InputError | None = None
    chunks = source.chunks()

    def read_more() -> None:
        """Doubles what is held, so that a long value is parsed only a few times."""
        nonlocal buffer, position, at_end, damage
        parts, wanted = [buffer[position:]], min(len(buffer) - position, source.options.max_record_chars)
        try:
            while wanted >= 0 and not (at_end := (chunk := next(chunks, None)) is None):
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
                    raise damage or InputError(f"{source.place(line)}: {_describe(error)}.") from error
                if len(buffer) - position > source.options.max_record_chars:
                    raise InputError(
                        f"{source.place(line)}: the JSON is not valid, or {source.options.too_long}."
                    ) from error
                read_more()
                continue
            yield line, value, None
            line, position = line + buffer.count("\n", position, end), end
        else:
            line, position = line + buffer.count("\n", position, end), end
    if damage or in_list:
        raise damage or InputError(f"{source.place(line)}: the file ends before its JSON list does.")


def _describe(error: Exception) -> str:
    if isinstance(error, RecursionError):
        return "the JSON is nested too deeply"
    return f"not valid JSON ({getattr(error, 'msg', error)})"
