"""Find the text, the id and the citation among a table's columns or a JSON object's keys."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from rubricate_core.text.records import Record, Versions, citation_fields, one_line

from .abstracts import plain_abstract, plain_title
from .options import InputError, NoTextError, ReadOptions

_ABSTRACT = (
    *("abstract", "abstractnote", "abstracttext", "abstracts", "ab", "n2", "notesabstract", "paperabstract"),
    *("briefsummary", "abstractinvertedindex"),
)
_FULL_TEXT = ("fulltext", "text", "body", "bodytext", "content", "contents", "pagecontent")
_LAST_RESORT = ("sentences", "summary", "description")
_TITLE = (
    *("title", "articletitle", "documenttitle", "primarytitle", "titleprimary", "itemtitle", "papertitle"),
    *("studytitle", "ti", "t1"),
)
_PMID = ("pmid", "pubmedid", "pm")
_ID = (
    *("id", "recordid", "documentid", "docid", "paperid", "articleid", "key", "ut", "utuniquewosid", "eid"),
    *("nctnumber", "pmid", "pubmedid", "accessionnumber", "doi", "internalid"),
)
_AUTHORS = ("authors", "author", "authorstring", "authorships", "authorsprimary", "authornames", "au")
_YEAR = (
    *("year", "publicationyear", "pubyear", "py", "yearpublished", "issued", "published", "publicationdate"),
    *("date", "startdate"),
)
_JOURNAL = (
    *("journal", "journaltitle", "sourcetitle", "publicationtitle", "containertitle", "periodicalfull", "journalbook"),
    *("journalinfo", "primarylocation", "venue", "so"),
)
_DOI = ("doi", "di")
# Where Crossref, Europe PMC and OpenAlex nest a name or a date.
_INNER_KEYS = ("name", "display_name", "fullName", "title", "date-parts", "author", "source", "journal")
_NOT_A_LETTER = re.compile(r"[\W_]+")
_MOST_NAMES_SHOWN = 60


@lru_cache(maxsize=4096)
def column_key(name: str) -> str:
    return _NOT_A_LETTER.sub("", name.casefold()) or name.strip()


def names_text(names: Iterable[str], options: ReadOptions, surely: bool = False) -> bool:
    """With `surely`, a name that a whole file's own notes may have does not count."""
    wanted = (*_ABSTRACT, *_FULL_TEXT, *_LAST_RESORT[: 1 if surely else None])
    return any(
        column_key(name) in ([column_key(options.text_column)] if options.text_column else wanted) for name in names
    )


def names_export(names: Iterable[str]) -> bool:
    """Of references, as opposed to a team's own table."""
    return any(column_key(name) in (*_ABSTRACT, *_DOI, *_PMID) for name in names)


def names_title(names: Iterable[str]) -> bool:
    return any(column_key(name) in _TITLE for name in names)


def names_id_or_title(names: Iterable[str]) -> bool:
    return any(column_key(name) in (*_ID, *_TITLE) for name in names)


@dataclass(frozen=True)
class Columns:
    """The keys of the columns to try for each field, best first."""

    abstracts: Sequence[str]
    full_texts: Sequence[str]
    ids: Sequence[str]

    @classmethod
    def among(cls, source: str, names: Sequence[str], options: ReadOptions) -> "Columns":
        keys = set(map(column_key, names))
        for flag, name in (("--text-column", options.text_column), ("--id-column", options.id_column)):
            if name and column_key(name) not in keys:
                raise InputError(f"{source} has no column {name!r} for {flag}. {describe_columns(names)}")
        if not names_text(names, options):
            raise NoTextError(
                f"{source} has no abstract or text column. {describe_columns(names)} "
                "Export it with abstracts, or name one with --text-column."
            )
        abstracts: Sequence[str] = _ABSTRACT
        full_texts: Sequence[str] = _FULL_TEXT
        if options.text_column:
            abstracts, full_texts = [column_key(options.text_column)], ()
        elif keys.isdisjoint((*_ABSTRACT, *_FULL_TEXT)):
            abstracts = _LAST_RESORT
        # In Web of Science's tables, ID holds keywords.
        ids = _ID[1:] if {"pt", "ab"} <= keys or {"ut", "ab"} <= keys else _ID
        return cls(abstracts, full_texts, [column_key(options.id_column)] if options.id_column else ids)

    @property
    def texts(self) -> list[str]:
        return [*self.abstracts, *self.full_texts]

    @property
    def keys(self) -> set[str]:
        """All that `record` may ask for."""
        return {*self.texts, *self.ids, *_TITLE, *_AUTHORS, *_YEAR, *_JOURNAL, *_DOI, *_PMID}

    def record(self, place: str, value_of: Callable[[str], Any], error: str | None = None) -> Record:
        """`value_of` gives the value under a column's key, or `None`."""

        def first(keys: Iterable[str]) -> str:
            names = ((key, _as_name(value)) for key in keys if (value := value_of(key)) is not None)
            # Screening tools write 0 for a PMID that they lack.
            return next((name for key, name in names if name and not (name == "0" and key in _PMID)), "")

        authors = next(filter(None, map(_as_list, map(value_of, _AUTHORS))), [])
        fields = citation_fields(list(map(_as_name, authors)), first(_YEAR), first(_JOURNAL), first(_DOI), first(_PMID))
        title = first(_TITLE)
        if any(key in _ABSTRACT and value_of(key) is not None for key in self.texts):
            title = plain_title(title)
        texts, faults = [], []
        for keys in (self.abstracts, self.full_texts):
            try:
                texts.append("" if error else next(filter(None, (_as_text(key, value_of(key)) for key in keys)), ""))
            except TypeError as fault:
                texts.append("")
                faults.append(str(fault))
        if faults and not any(texts):
            error = faults[0]
        record = Record(first(self.ids), title, texts[1], error and f"{place}: {error}.", fields)
        if texts[1] and not texts[0] and any(value_of(key) is not None for key in self.abstracts):
            # In a table of abstracts, a body is none.
            return replace(record, versions=Versions("", texts[1]))
        return record.with_abstract(texts[0])


def describe_columns(names: Sequence[str]) -> str:
    shown = [one_line(name)[:40] for name in names[:_MOST_NAMES_SHOWN] if name.strip()]
    return f"Its columns are: {', '.join(shown) or 'none'}{', ...' if len(names) > _MOST_NAMES_SHOWN else ''}."


def _as_text(key: str, value: Any) -> Any:
    """Only an abstract is cleaned. Any other text stays exactly as it is."""
    if key == "abstractinvertedindex" and isinstance(value, dict):
        value = " ".join(
            word for _, word in sorted((at, word) for word, places in value.items() for at in places or ())
        )
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        if key == "sentences":
            return {"sentences": value} if "".join(value).strip() else ""
        value = "\n\n".join(value)
    if isinstance(value, str):
        return plain_abstract(value) if key in _ABSTRACT else value
    if _is_missing(value):
        return ""
    raise TypeError(f"the text must be a string, and is a {type(value).__name__}")


def _is_missing(value: Any) -> bool:
    return value is None or (isinstance(value, float) and math.isnan(value))


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _as_name(value: Any) -> str:
    while isinstance(value, list | dict) and value:
        if isinstance(value, list):
            value = value[0]
        elif "family" in value:
            value = ", ".join(str(value[part]) for part in ("family", "given") if value.get(part))
        else:
            value = next((value[key] for key in _INNER_KEYS if value.get(key)), None)
    if _is_missing(value) or isinstance(value, list | dict):
        return ""
    # Spreadsheets and pandas turn 3 into 3.0.
    name = one_line(str(int(value) if isinstance(value, float) and value.is_integer() else value))
    return "" if name == "NaN" else name
