"""Find the text, the id and the title among a table's columns or a JSON object's keys."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from .records import InputError, ReadOptions, Record, one_line, without_placeholder

_ABSTRACT = ("abstract", "abstractnote", "abstracttext", "abstracts", "ab", "n2", "notesabstract", "paperabstract")
_FULL_TEXT = ("fulltext", "text", "body", "bodytext", "content", "contents", "pagecontent")
_LAST_RESORT = ("sentences", "summary", "description")
_TITLE = ("title", "articletitle", "documenttitle", "primarytitle", "itemtitle", "papertitle", "ti", "t1")
_ID = (
    *("id", "recordid", "documentid", "docid", "paperid", "articleid", "key", "ut", "utuniquewosid", "eid"),
    *("pmid", "pubmedid", "accessionnumber", "doi"),
)
_NOT_A_LETTER = re.compile(r"[\W_]+")
_MOST_NAMES_SHOWN = 60


def column_key(name: Any) -> str:
    text = str(name).casefold()
    return _NOT_A_LETTER.sub("", text) or text.strip()


def names_text(names: Iterable[Any], options: ReadOptions) -> bool:
    wanted = [column_key(options.text_column)] if options.text_column else (*_ABSTRACT, *_FULL_TEXT, *_LAST_RESORT)
    return any(column_key(name) in wanted for name in names)


def names_id_or_title(names: Iterable[Any]) -> bool:
    return any(column_key(name) in (*_ID, *_TITLE) for name in names)


@dataclass(frozen=True)
class Columns:
    """The keys of the columns to try for each field, best first."""

    texts: Sequence[str]
    ids: Sequence[str]

    @classmethod
    def among(cls, source: str, names: Sequence[Any], options: ReadOptions) -> "Columns":
        keys = set(map(column_key, names))
        for flag, name in (("--text-column", options.text_column), ("--id-column", options.id_column)):
            if name and column_key(name) not in keys:
                raise InputError(f"{source} has no column {name!r} for {flag}. {describe_columns(names)}")
        if not names_text(names, options):
            raise InputError(
                f"{source} has no abstract or text column. {describe_columns(names)} "
                "Export it with abstracts, or name one with --text-column."
            )
        texts: Sequence[str] = (*_FULL_TEXT, *_ABSTRACT) if options.full_text else _ABSTRACT
        if options.text_column:
            texts = [column_key(options.text_column)]
        elif keys.isdisjoint(texts):
            texts = _FULL_TEXT if keys.intersection(_FULL_TEXT) else _LAST_RESORT
        # In Web of Science's tables, ID holds keywords.
        ids = _ID[1:] if {"pt", "ab"} <= keys or {"ut", "ab"} <= keys else _ID
        return cls(texts, [column_key(options.id_column)] if options.id_column else ids)

    def record(self, place: str, value_of: Callable[[str], Any], error: str | None = None) -> Record:
        """`value_of` gives the value under a column's key, or `None`."""
        id_ = next(filter(None, (_as_name(value_of(key)) for key in self.ids)), "")
        title = next(filter(None, (_as_name(value_of(key)) for key in _TITLE)), "")
        for key in () if error else self.texts:
            value = value_of(key)
            if isinstance(value, list) and all(isinstance(item, str) for item in value):
                if "".join(value).strip():
                    return Record(id_, title, {"sentences": value} if key == "sentences" else "\n\n".join(value))
            elif isinstance(value, str):
                if text := without_placeholder(value):
                    return Record(id_, title, text)
            elif not _is_missing(value):
                error = f"the text must be a string, and is a {type(value).__name__}"
                break
        return Record(id_, title, error=error and f"{place}: {error}.")


def describe_columns(names: Sequence[Any]) -> str:
    shown = [one_line(str(name))[:40] for name in names[:_MOST_NAMES_SHOWN] if str(name).strip()]
    return f"Its columns are: {', '.join(shown) or 'none'}{', ...' if len(names) > _MOST_NAMES_SHOWN else ''}."


def _is_missing(value: Any) -> bool:
    return value is None or (isinstance(value, float) and math.isnan(value))


def _as_name(value: Any) -> str:
    if isinstance(value, list) and value:
        value = value[0]
    if _is_missing(value) or isinstance(value, list | dict):
        return ""
    # Spreadsheets and pandas turn 3 into 3.0.
    name = one_line(str(int(value) if isinstance(value, float) and value.is_integer() else value))
    return "" if name == "NaN" else name
