"""RIS, MEDLINE and their kin: a tag opens a field, and any other line continues it.

The usual parsers drop or refuse what exports put between records, and lines that only look like tags.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from rubricate_core.text.records import Record, citation_fields, one_line

from . import tables
from .abstracts import plain_abstract, plain_title
from .options import InputError
from .source import Source
from .tagged_dialects import RIS, WEB_OF_SCIENCE, Dialect

# What a word processor or a web page makes of a tag's spaces and hyphen.
_RETYPED = str.maketrans("\xa0–", " -")
_TAG_CHARS = 6
# Only where the record's own first line has such spacing, since a wrapped line may begin "CI - ".
_LOOSE_RIS_TAG = re.compile(r"\s*([A-Z][A-Z0-9])\s*-(?:\s|$)")
_LOOSE_RIS_EDGE = re.compile(r"\s*(?:(TY)\s*-\s*(?=[A-Za-z]+\s*$)|(ER)\s*-?\s*$)")
_EXPORT_SUFFIXES = (".ris", ".nbib", ".ciw", ".isi", ".ovd", ".enw")
# As opposed to a search history, a link or a number.
_SENTENCE = re.compile(r"\s*[^\W\d_](?!\S*:)(?!.*://)\S*(?: +\S+){2,}[.!?:]\s*$")
_STRAY_SHARE = 0.05
# An abstract's repeats are sought among this many of its fields.
_FIELDS_COMPARED = 8


@dataclass
class _Entry:
    line: int
    tag_pattern: re.Pattern[str]
    # Each field's tag and lines.
    fields: list[tuple[str, list[str]]] = field(default_factory=list)
    tags: set[str] = field(default_factory=set)
    size: int = 0
    is_closed: bool = False

    def values(self, *tags: str) -> list[str]:
        return [value for tag, lines in self.fields if tag in tags and (value := one_line(" ".join(lines)))]

    def all_of_first(self, tags: tuple[str, ...]) -> list[str]:
        return next((values for tag in tags if tag in self.tags and (values := self.values(tag))), [""])

    def first(self, tags: tuple[str, ...]) -> str:
        return self.all_of_first(tags)[0]


def begins(source: Source, dialect: Dialect) -> bool:
    """It has a record, and no prose around its records."""
    if not any(mark and mark in source.head for mark in (dialect.opening, dialect.closing)):
        return False
    outside: list[str] = []
    entries = _entries(enumerate(source.head.splitlines(keepends=True)), dialect, len(source.head), outside)
    telling = {*dialect.titles, *dialect.abstracts[0]}
    if not any((dialect.opening in entry.tags or entry.is_closed) and entry.tags & telling for entry in list(entries)):
        return False
    stray = sum(len(line) for line in outside if "://" not in line)
    has_prose = any(_SENTENCE.match(line[:2000]) for line in outside)
    return source.suffix in _EXPORT_SUFFIXES or stray <= len(source.head) * (_STRAY_SHARE if has_prose else 0.6)


def begins_web_of_science(source: Source) -> bool:
    return re.search(r"^PT [A-Z] *$", source.head, re.MULTILINE) is not None and begins(source, WEB_OF_SCIENCE)


def read_web_of_science(source: Source) -> Iterator[Record]:
    is_table = "\t" in source.head.lstrip().partition("\n")[0]
    return tables.read(source) if is_table else read(source, WEB_OF_SCIENCE)


def read(source: Source, dialect: Dialect) -> Iterator[Record]:
    _check_named_tags(source, dialect)
    limit, last, all_closed = source.options.max_record_chars, None, True
    try:
        for entry in _entries(source.lines(), dialect, limit, None):
            # What has only other tags is a search history or a file header.
            if entry.tags & {dialect.opening, *dialect.titles, *dialect.abstracts[0]}:
                if last:
                    all_closed = all_closed and last.is_closed
                    yield _record(source, last, dialect)
                last = entry
    except InputError:
        if last:
            yield _record(source, last, dialect)
        raise
    if last is None:
        raise InputError(f"{source.name} has no {dialect.name} record: no line starts with the tag {dialect.opening}.")
    # Some files never close a record.
    yield _record(source, last, dialect, is_cut_off=bool(dialect.closing) and all_closed and not last.is_closed)


def _check_named_tags(source: Source, dialect: Dialect) -> None:
    pattern = _LOOSE_RIS_TAG if dialect is RIS else dialect.tag
    for flag, name in (("--text-column", source.options.text_column), ("--id-column", source.options.id_column)):
        if name:
            matches = filter(None, map(pattern.match, source.head.split("\n")))
            tags = list(dict.fromkeys(match[match.lastindex or 1] for match in matches))
            if name.upper() not in tags:
                raise InputError(f"{source.name} has no tag {name!r} for {flag}. Its tags are: {', '.join(tags)}.")


def _entries(
    lines: Iterable[tuple[int, str]], dialect: Dialect, max_chars: int, outside: list[str] | None
) -> Iterator[_Entry]:
    """`outside` gets the lines that seem to be no record's."""
    entry, follows_gap = None, False
    for number, line in lines:
        if line.isspace():
            follows_gap = True
            continue
        # Files that were joined into one have a byte-order mark at each seam.
        line = line.removeprefix("\ufeff")
        pattern = entry.tag_pattern if entry else dialect.tag
        opening = line if line.isascii() else line[:_TAG_CHARS].translate(_RETYPED) + line[_TAG_CHARS:]
        match = pattern.match(opening)
        if match is None and dialect is RIS and (match := _LOOSE_RIS_EDGE.match(opening)):
            pattern = _LOOSE_RIS_TAG
        tag = match[match.lastindex or 1] if match else ""
        follows_gap = follows_gap and not tag
        if outside is not None and not tag and (not entry or (follows_gap and not dialect.closing and line[0] != " ")):
            outside.append(line)
        if entry and tag and (tag == dialect.closing or _opens_next(tag, entry, dialect)):
            entry.is_closed = tag == dialect.closing
            yield entry
            entry = None
        if tag and tag != dialect.closing:
            entry = entry or _Entry(number, pattern)
            entry.tags.add(tag)
        if entry:
            entry.size += len(line)
            if entry.size <= max_chars:
                if tag:
                    entry.fields.append((tag, []))
                entry.fields[-1][1].append(line[match.end() if match else 0 :])
    if entry:
        yield entry


def _opens_next(tag: str, entry: _Entry, dialect: Dialect) -> bool:
    """A record may have lost its last line, or its first."""
    if dialect.closing is None:
        return tag in entry.tags and tag in (dialect.opening, dialect.titles[0])
    return tag == dialect.opening and (tag in entry.tags or entry.tags.isdisjoint(dialect.titles))


def _record(source: Source, entry: _Entry, dialect: Dialect, is_cut_off: bool = False) -> Record:
    options = source.options
    fault = "the file ends in the middle of this record" if is_cut_off else None
    if entry.size > options.max_record_chars:
        fault = options.too_long
    groups = ((options.text_column.upper(),),) if options.text_column else dialect.abstracts
    abstract = "" if fault == options.too_long else next(filter(None, (_joined(entry, tags) for tags in groups)), "")
    authors = entry.all_of_first(dialect.authors)
    if dialect is WEB_OF_SCIENCE:  # it has a line an author
        authors = [one_line(line) for tag, lines in entry.fields if tag == "AU" for line in lines]
    doi = next((value for tag in dialect.dois for value in entry.values(tag) if re.search(r"\b10\.\d+/", value)), "")
    fields = citation_fields(
        authors, entry.first(dialect.years), entry.first(dialect.journals), doi, entry.first(dialect.pmids)
    )
    id_ = entry.first((options.id_column.upper(),)) if options.id_column else entry.first(dialect.ids)
    title, error = plain_title(entry.first(dialect.titles)), fault and f"{source.place(entry.line)}: {fault}."
    return Record(id_ or ("" if options.id_column else fields.get("doi", "")), title, abstract, error, fields)


def _joined(entry: _Entry, tags: tuple[str, ...]) -> str:
    """All the text once. N2 often repeats AB, whole or cut short."""
    values = [value for value in map(plain_abstract, entry.values(*tags)) if value]
    text = ""
    for value in values[:_FIELDS_COMPARED]:
        if value.rstrip(" .…") not in text:
            text = value if text.rstrip(" .…") in value else f"{text} {value}"
    return " ".join([text, *dict.fromkeys(values[_FIELDS_COMPARED:])])
