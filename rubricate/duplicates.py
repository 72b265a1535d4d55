"""Find the records that several exports share."""

import unicodedata
from collections.abc import Iterable, Iterator

import regex

from .writers.layout import Labelled

_WORD = regex.compile(r"[\p{L}\p{N}]+")
_ACCENT = regex.compile(r"(?<=\p{Latin})\p{M}+")
# Many papers are called "Editorial" or "Authors' reply". So short a title counts only with the text's opening.
_LEAST_TITLE_LETTERS, _OPENING_CHARS = 16, 60


def mark_duplicates(records: Iterable[Labelled], key: str) -> Iterator[Labelled]:
    """Give `duplicate_of` the id of the first record with the same DOI, PMID or title.

    A title does not count between records whose DOIs, or whose PMIDs, differ.
    """
    firsts: dict[tuple[str, str], tuple[str, dict[str, str]]] = {}
    for record in records:
        fields = record.get("fields", {})
        ids = {name: fields[name].lower() for name in ("doi", "pmid") if name in fields}
        marks = [*ids.items(), *([("title", title)] if (title := _title_key(record, key)) else [])]
        matches = (
            firsts[mark]
            for mark in marks
            if mark in firsts and (mark[0] != "title" or all(firsts[mark][1].get(n, v) == v for n, v in ids.items()))
        )
        first = next(matches, None)
        for mark in marks:
            firsts.setdefault(mark, (first[0] if first else record["id"], ids))
        yield {**record, "duplicate_of": first[0]} if first else record


def _title_key(record: Labelled, key: str) -> str:
    title = _letters(record["title"])
    if len(title) >= _LEAST_TITLE_LETTERS or not title:
        return title
    return f"{title} {_letters(record[key][0]['text'][:_OPENING_CHARS])}" if record[key] else ""


def _letters(text: str) -> str:
    return "".join(_WORD.findall(_ACCENT.sub("", unicodedata.normalize("NFKD", text.casefold()))))
