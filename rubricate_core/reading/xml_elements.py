"""Cut an XML file into its records and parse each alone, so that a broken one spoils no other.

The parser never sees the file's DOCTYPE, so no DTD is loaded and no entity of the file's own is expanded.
"""

import re
from collections.abc import Iterator, Sequence
from html.entities import html5
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, fromstring
from xml.parsers import expat

from rubricate_core.text.records import one_line

from .formulas import join_runs, math_text
from .options import InputError, ReadOptions
from .source import Source

_MAX_DEPTH = 200
# Each costs a few hundred bytes, from as little as four characters.
_CHARS_PER_ELEMENT = 20
_LONGEST_MARK, _LONGEST_ENDING, _LONGEST_PLAIN_RECORD = 64, 10_000, 400_000
_ROOT = re.compile(
    r"\s*(?:(?:<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*(?:\[.*?\]\s*)?>)\s*)*+<([A-Za-z_][\w:.-]*)[\s>/]", re.S
)
_SKIPPED = {"annotation", "annotation-xml", "object-id", "graphic", "media", "ref-list", "alt-text"}
_SPACED = {"p", "sec", "title", "list-item", "break", "br", "label", "td", "th", "caption", "def", "term"}


class _Refused(Exception):
    pass


def root_name(source: Source) -> str:
    """Blank unless the text starts as XML does."""
    found = _ROOT.match(source.head)
    return found[1] if found else ""


def read_elements(source: Source, tags: Sequence[str]) -> Iterator[tuple[Element, str | None]]:
    """Each element with one of the `tags`, and what is wrong with it. Of a broken one, the part before the fault."""
    found = False
    for line, text, is_whole in _cut(source, tags, source.options.max_record_chars):
        element = _parse_plain(text)
        element, fault = _parse(text, line, source.options) if element is None else (element, None)
        found, fault = True, fault if is_whole else source.options.too_long
        yield element, fault and f"{source.place(line)}: {fault}."
    if not found and (name := source.options.input_format):
        raise InputError(f"{source.name} has no {name} record. It starts {source.head.lstrip()[:40]!r}.")


def _cut(source: Source, tags: Sequence[str], max_chars: int) -> Iterator[tuple[int, str, bool]]:
    """Each record's first line number, its source, and whether that is all of it."""
    marks = re.compile(rf"<!--|<!\[CDATA\[|<(?:{'|'.join(tags)})(?=[\s>/])|</(?:{'|'.join(tags)})\s{{0,20}}>")
    closings = {"<!--": re.compile("-->"), "<![CDATA[": re.compile(r"\]\]>")}
    pattern, buffer, line = marks, "", 1
    parts: list[str] = []
    first_line = size = 0
    root = root_name(source)
    # What follows the last record. The root must close there.
    ending = ""

    def take(piece: str) -> None:
        nonlocal line, size, ending
        line += piece.count("\n")
        ending = "" if first_line else (ending + piece)[-_LONGEST_ENDING:]
        if first_line:
            if size <= max_chars:
                parts.append(piece)
            size += len(piece)

    def finish() -> tuple[int, str, bool]:
        nonlocal first_line, size
        text = "".join(parts)
        record = first_line, text if size <= max_chars else text[:10_000], size <= max_chars
        first_line = size = 0
        parts.clear()
        return record

    for chunk in source.chunks():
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
    elif root not in ("", *tags) and not re.search(rf"</{re.escape(root)}\s*>|<{re.escape(root)}\b[^<>]*/>", ending):
        raise InputError(f"{source.place(line)}: the file ends before </{root}>, so it is cut off.")


def _parse_plain(text: str) -> Element | None:
    """Several times as fast as `_parse`, for a record of the usual size with no namespace and no named entity."""
    if len(text) > _LONGEST_PLAIN_RECORD or "xmlns" in text or "xml:" in text:
        return None
    try:
        level = [root := fromstring(text)]
    except ParseError:
        return None
    if text.count("</") < _MAX_DEPTH:
        return root
    for _ in range(_MAX_DEPTH):
        if not (level := [child for element in level for child in element]):
            return root
    return None


def _parse(text: str, first_line: int, options: ReadOptions) -> tuple[Element, str | None]:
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
        parser.Parse(text, True)
    except expat.ExpatError as error:
        fault = f"not well-formed XML ({expat.ErrorString(error.code)}, at line {first_line + error.lineno - 1})"
    except _Refused as error:
        fault = str(error)
    return (Element("record") if root is None else root), fault


def first_text(element: Element, *paths: str) -> str:
    for path in paths:
        found = element.find(path)
        if found is not None and (text := inline_text(found)):
            return text
    return ""


def inline_text(element: Element) -> str:
    return one_line(raw_text(element))


def raw_text(element: Element) -> str:
    """All the text, in italics, subscripts and MathML too."""
    if element.tag in _SKIPPED:
        return ""
    if element.tag == "math" or (element.tag == "alternatives" and element.find("math") is not None):
        return math_text(next(element.iter("math")))
    if element.tag == "tex-math":
        return "".join(element.itertext()).rpartition(r"\begin{document}")[2].partition(r"\end{document}")[0]
    text = element.text or ""
    if len(element):
        text = join_runs([(text, ""), *(run for child in element for run in inline_runs(child))])
    return f" {text} " if element.tag in _SPACED else text


def inline_runs(element: Element) -> list[tuple[str, str]]:
    """Its text with its place on the line, and the text after it."""
    face = element.get("face", "")  # as EndNote marks them
    place = "sup" if "superscript" in face else "sub" if "subscript" in face or element.tag == "inf" else element.tag
    is_fraction = element.tag in ("math", "inline-formula") and element.find(".//mfrac") is not None
    return [(raw_text(element), "fraction" if is_fraction else place), (element.tail or "", "")]
