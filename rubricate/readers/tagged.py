"""RIS, MEDLINE and Web of Science's tagged text: a tag opens a field, and any other line continues it.

The usual parsers drop or refuse what exports put between records, and lines that only look like tags.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from .records import InputError, ReadOptions, Record, one_line, without_placeholder
from .streams import TextStream


@dataclass(frozen=True)
class Dialect:
    name: str
    tag: re.Pattern[str]
    opening: str
    closing: str | None
    ids: tuple[str, ...]
    titles: tuple[str, ...]
    # The first group of tags that has any text gives the abstract.
    abstracts: tuple[tuple[str, ...], ...]


RIS = Dialect(
    "RIS",
    re.compile(r"([A-Z][A-Z0-9])  -(?:\s|$)"),
    "TY",
    "ER",
    ("ID", "AN", "DO"),
    ("TI", "T1", "CT", "BT"),
    (("AB", "N2"),),
)
MEDLINE = Dialect(
    "MEDLINE",
    re.compile(r"(?=.{4}-)([A-Z]{2,4}) *-(?: |$)"),
    "PMID",
    None,
    ("PMID", "PMC"),
    ("TI", "BTI", "TT"),
    (("AB",), ("OAB",)),
)
WEB_OF_SCIENCE = Dialect(
    "Web of Science", re.compile(r"([A-Z][A-Z0-9])(?: |$)"), "PT", "ER", ("UT", "DI"), ("TI",), (("AB",),)
)

# What a word processor or a web page makes of a tag's spaces and hyphen.
_RETYPED = str.maketrans("\xa0–", " -")
_TAG_CHARS = 6
# Only where the record's own first line has such spacing, since a wrapped line may begin "CI - ".
_LOOSE_RIS_TAG = re.compile(r"\s*([A-Z][A-Z0-9])\s*-(?:\s|$)")
_LOOSE_RIS_EDGE = re.compile(r"\s*(?:(TY)\s*-\s*(?=[A-Za-z]+\s*$)|(ER)\s*-?\s*$)")


@dataclass
class _Entry:
    line: int
    tag_pattern: re.Pattern[str]
    fields: list[tuple[str, list[str]]] = field(default_factory=list)
    tags: set[str] = field(default_factory=set)
    size: int = 0

    def values(self, *tags: str) -> list[str]:
        return [value for tag, lines in self.fields if tag in tags and (value := one_line(" ".join(lines)))]

    def first(self, tags: tuple[str, ...]) -> str:
        return next((values[0] for tag in tags if (values := self.values(tag))), "")


def read_tagged(text: TextStream, options: ReadOptions, dialect: Dialect) -> Iterator[Record]:
    _check_named_tags(text, options, dialect)
    found = False
    for entry, error in _entries(text, options, dialect):
        # What has only other tags is a search history or a file header.
        if entry.tags & {dialect.opening, *dialect.titles, *dialect.abstracts[0]}:
            found = True
            yield _record(entry, dialect, options, error and f"{text.place(entry.line)}: {error}.")
    if not found:
        raise InputError(f"{text.name} has no {dialect.name} record: no line starts with the tag {dialect.opening}.")


def _check_named_tags(text: TextStream, options: ReadOptions, dialect: Dialect) -> None:
    pattern = _LOOSE_RIS_TAG if dialect is RIS else dialect.tag
    for flag, name in (("--text-column", options.text_column), ("--id-column", options.id_column)):
        if name:
            tags = list(dict.fromkeys(match[1] for match in map(pattern.match, text.head.split("\n")) if match))
            if name.upper() not in tags:
                raise InputError(f"{text.name} has no tag {name!r} for {flag}. Its tags are: {', '.join(tags)}.")


def _entries(text: TextStream, options: ReadOptions, dialect: Dialect) -> Iterator[tuple[_Entry, str | None]]:
    def finished(entry: _Entry, error: str | None = None) -> tuple[_Entry, str | None]:
        return entry, options.too_long if entry.size > options.max_record_chars else error

    entry, line = None, ""
    for number, line in text.lines():
        if line.isspace():
            continue
        pattern = entry.tag_pattern if entry else dialect.tag
        opening = line[:_TAG_CHARS].translate(_RETYPED) + line[_TAG_CHARS:]
        match = pattern.match(opening)
        if match is None and dialect is RIS and (match := _LOOSE_RIS_EDGE.match(opening)):
            pattern = _LOOSE_RIS_TAG
        tag = match and match.group(match.lastindex or 1)
        if entry and tag and (tag == dialect.closing or _opens_next(tag, entry, dialect)):
            yield finished(entry)
            entry = None
        if match and tag and tag != dialect.closing:
            entry = entry or _Entry(number, pattern)
            entry.tags.add(tag)
        if entry:
            entry.size += len(line)
            if entry.size <= options.max_record_chars:
                if match and tag:
                    entry.fields.append((tag, []))
                entry.fields[-1][1].append(line[match.end() if match else 0 :])
    if entry:
        is_cut_off = dialect.closing and not line.endswith("\n")
        yield finished(entry, "the file ends in the middle of this record" if is_cut_off else None)


def _opens_next(tag: str, entry: _Entry, dialect: Dialect) -> bool:
    """A record may have lost its last line, or its first."""
    if dialect.closing is None:
        return tag in entry.tags and tag in (dialect.opening, dialect.titles[0])
    return tag == dialect.opening and (tag in entry.tags or entry.tags.isdisjoint(dialect.titles))


def _record(entry: _Entry, dialect: Dialect, options: ReadOptions, error: str | None) -> Record:
    groups = ((options.text_column.upper(),),) if options.text_column else dialect.abstracts
    abstract = next(filter(None, (_joined(entry.values(*tags)) for tags in groups)), "")
    ids = (options.id_column.upper(),) if options.id_column else dialect.ids
    return Record(entry.first(ids), entry.first(dialect.titles), "" if error else abstract, error)


def _joined(values: list[str]) -> str:
    """All the text once. N2 often repeats AB, whole or cut short."""
    text = ""
    for value in filter(without_placeholder, values):
        if value.rstrip(" .…") not in text:
            text = value if text.rstrip(" .…") in value else f"{text} {value}"
    return text
