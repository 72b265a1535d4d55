"""BibTeX. Each entry is parsed alone, so that a broken one spoils no other."""

import logging
import re
from collections.abc import Iterator
from typing import Any

from rubricate_core.text.paragraph_spans import is_closed
from rubricate_core.text.records import Record, citation_fields

from .abstracts import plain_abstract, plain_title
from .latex_text import from_latex
from .options import InputError
from .source import Source

_ENTRY = re.compile(r"^[ \t\ufeff]{0,4}@([A-Za-z]+)\s*[{(]", re.MULTILINE)
_NOT_REFERENCES = ("comment", "preamble", "string")
_MARK = re.compile(r'\\.|[{}"#]')
_MOST_PREAMBLE_LINES = 30

# Its complaints would repeat the record's error.
logging.getLogger("bibtexparser").addHandler(logging.NullHandler())


def begins(source: Source) -> bool:
    first = _ENTRY.search(source.head)
    if first is None:
        return False
    before = [line for line in source.head[: first.start()].split("\n") if line.strip() and line.lstrip()[0] != "%"]
    outside = [*before, *_lines_between_entries(source.head[first.start() :])]
    return len(before) <= _MOST_PREAMBLE_LINES and not any(is_closed(line) and line.count(" ") > 2 for line in outside)


def _lines_between_entries(text: str) -> Iterator[str]:
    depth = 0
    for line in text.split("\n"):
        if depth <= 0 and not line.lstrip().startswith(("@", "%")):
            yield line
        else:
            depth = max(depth, 0) + line.count("{") - line.count("}")


def read(source: Source) -> Iterator[Record]:
    import bibtexparser

    abbreviations: dict[str, str] = {}
    found = False
    for line, kind, text in _entries(source):
        is_reference, too_long = kind not in _NOT_REFERENCES, len(text) > source.options.max_record_chars
        library = bibtexparser.parse_string("" if too_long else text, parse_stack=[])
        abbreviations |= {string.key.lower(): _value(string.value, abbreviations) for string in library.strings}
        # One with a repeated field counts as failed, and is whole.
        blocks: list[Any] = [getattr(block, "ignore_error_block", None) or block for block in library.blocks]
        entries = [block for block in blocks if hasattr(block, "fields")]
        for entry in entries:
            fields = {field.key.lower(): _value(field.value, abbreviations) for field in reversed(entry.fields)}
            yield _record(source, entry.key.strip(), fields)
        if is_reference and not entries:
            fault = source.options.too_long if too_long else "the entry is cut off, or its braces do not match"
            yield Record(error=f"{source.place(line)}: {fault}.")
        found = found or is_reference
    if not found:
        raise InputError(f"{source.name} has no BibTeX entry: no line starts as `@article{{` does.")


def _entries(source: Source) -> Iterator[tuple[int, str, str]]:
    """Each one's first line number, its type and its source."""
    first, kind, lines, size = 0, "", list[str](), 0
    for number, line in source.lines():
        if opening := _ENTRY.match(line):
            if kind:
                yield first, kind, "".join(lines)
            first, kind, lines, size = number, opening[1].lower(), [], 0
        if kind and size <= source.options.max_record_chars:
            lines.append(line)
            size += len(line)
    if kind:
        yield first, kind, "".join(lines)


def _value(written: str, abbreviations: dict[str, str]) -> str:
    """`#` joins its parts."""
    parts, depth, is_quoted, start = [], 0, False, 0
    for mark in _MARK.finditer(written) if "#" in written else ():
        depth += {"{": 1, "}": -1}.get(mark[0], 0)
        is_quoted ^= mark[0] == '"' and not depth
        if mark[0] == "#" and not depth and not is_quoted:
            parts.append(written[start : mark.start()].strip())
            start = mark.end()
    parts.append(written[start:].strip())
    return "".join(part[1:-1] if part[:1] in ("{", '"') else abbreviations.get(part.lower(), part) for part in parts)


def _record(source: Source, key: str, fields: dict[str, str]) -> Record:
    from bibtexparser.middlewares.names import split_multiple_persons_names

    def first(*names: str | None) -> str:
        return next((from_latex(fields[name.lower()]) for name in names if name and name.lower() in fields), "")

    options = source.options
    citation = citation_fields(
        list(map(from_latex, split_multiple_persons_names(fields.get("author") or fields.get("editor", "")))),
        first("year", "date"),
        first("journal", "journaltitle", "booktitle"),
        fields.get("doi", "").replace("\\", "").strip("{}"),
        first("pmid", "pubmed_id"),
    )
    abstract = plain_abstract(first(options.text_column or "abstract"))
    return Record(first(options.id_column) or key, plain_title(first("title")), abstract, fields=citation)
