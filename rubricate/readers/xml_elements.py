"""Cut an XML file into its records and parse each alone, so that a broken one spoils no other.

The parser never sees the file's DOCTYPE, so no DTD is loaded and no entity of the file's own is expanded.
"""

import re
from collections.abc import Iterator, Sequence
from html.entities import html5
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from .records import ReadOptions
from .streams import TextStream

_MAX_DEPTH = 200
# Each costs a few hundred bytes, from as little as four characters.
_CHARS_PER_ELEMENT = 20
_LONGEST_MARK = 64


class _Refused(Exception):
    pass


def read_elements(text: TextStream, tags: Sequence[str], options: ReadOptions) -> Iterator[tuple[Element, str | None]]:
    """Each element with one of the `tags`, and what is wrong with it. Of a broken one, the part before the fault."""
    for line, source, is_whole in _cut(text, tags, options.max_record_chars):
        element, fault = _parse(source, line, options)
        if not is_whole:
            fault = options.too_long
        yield element, fault and f"{text.place(line)}: {fault}."


def _cut(text: TextStream, tags: Sequence[str], max_chars: int) -> Iterator[tuple[int, str, bool]]:
    """Each record's first line number, its source, and whether that is all of it."""
    marks = re.compile(rf"<!--|<!\[CDATA\[|<(?:{'|'.join(tags)})(?=[\s>/])|</(?:{'|'.join(tags)})\s{{0,20}}>")
    closings = {"<!--": re.compile("-->"), "<![CDATA[": re.compile(r"\]\]>")}
    pattern, buffer, line = marks, "", 1
    parts: list[str] = []
    first_line = size = 0

    def take(piece: str) -> None:
        nonlocal line, size
        line += piece.count("\n")
        if first_line:
            if size <= max_chars:
                parts.append(piece)
            size += len(piece)

    def finish() -> tuple[int, str, bool]:
        nonlocal first_line, size
        source = "".join(parts)
        record = first_line, source if size <= max_chars else source[:10_000], size <= max_chars
        first_line = size = 0
        parts.clear()
        return record

    for chunk in text.chunks:
        buffer, position = buffer + chunk, 0
        while mark := pattern.search(buffer, position):
            take(buffer[position : mark.start()])
            found, position = mark.group(), mark.end()
            is_tag = pattern is marks and found not in closings
            if is_tag and not found.startswith("</"):
                if first_line:
                    yield finish()
                first_line = line
            take(found)
            if is_tag and found.startswith("</") and first_line:
                yield finish()
            pattern = closings.get(found, marks)
        # A mark may lie across two chunks.
        kept = max(position, len(buffer) - _LONGEST_MARK)
        take(buffer[position:kept])
        buffer = buffer[kept:]
    take(buffer)
    if first_line:
        yield finish()


def _parse(source: str, first_line: int, options: ReadOptions) -> tuple[Element, str | None]:
    builder, parser = TreeBuilder(), expat.ParserCreate()
    root: Element | None = None
    depth, room = 0, max(options.max_record_chars // _CHARS_PER_ELEMENT, 100_000)

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal root, depth, room
        depth, room = depth + 1, room - 1
        if depth > _MAX_DEPTH or room < 0:
            raise _Refused("the XML is nested too deeply" if room >= 0 else "the record has too many elements")
        element = builder.start(tag.rpartition(":")[2], attributes)
        root = element if root is None else root

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(tag.rpartition(":")[2])

    def named_character(name: str, _: bool) -> None:
        if f"{name};" not in html5:
            raise _Refused(f"the entity &{name}; is no standard character, and DTDs are never loaded")
        builder.data(html5[f"{name};"])

    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler, parser.CharacterDataHandler = start, end, builder.data
    # With this, an undeclared entity goes to the handler and is no error. Nothing is fetched.
    parser.UseForeignDTD(True)
    parser.SkippedEntityHandler = named_character
    fault = None
    try:
        parser.Parse(source, True)
    except expat.ExpatError as error:
        fault = f"not well-formed XML ({expat.ErrorString(error.code)}, at line {first_line + error.lineno - 1})"
    except _Refused as error:
        fault = str(error)
    return (Element("record") if root is None else root), fault
