"""One document or reference, as the readers give it and the pipelines take it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from .blocks import Block
from .document import Document

_YEAR = re.compile(r"(?<!\d)(?:1[5-9]|20)\d\d(?:(?!\d)|(?=[01]\d[0-3]\d))")
_DOI = re.compile(r"10\.\d{4,9}/[^\s\"]+")


class Versions(NamedTuple):
    """The two texts of a record that has both."""

    abstract: Any
    full_text: Any
    blocks: Sequence[Block] | None = None


@dataclass(frozen=True)
class Record:
    """One document or reference. A pipeline takes it as it is, and reads the text that its task needs.

    Args:
        text: A string, blank if the record has no text, or `{"sentences": [...]}`.
        fields: The `source` file, and whichever of `authors`, `year`, `journal`, `doi` and `pmid` an export has.
        blocks: The structure that the file's format marks. Without it, `document` scans the text.
        has_own_id: As opposed to its number in the run.
        origin: What its chunks' ids are made from: its file and, in an export, what tells it from the others.
    """

    id: str = ""
    title: str = ""
    text: Any = ""
    error: str | None = None
    fields: Mapping[str, str] = field(default_factory=dict, compare=False)
    blocks: Sequence[Block] | None = field(default=None, compare=False, repr=False)
    versions: Versions | None = field(default=None, compare=False, repr=False)
    has_own_id: bool = field(default=True, compare=False, repr=False)
    origin: str | None = field(default=None, compare=False, repr=False)

    def reading(self, full_text: bool) -> "Record":
        """With its full text, as `sections` reads it; or with its abstract, as `roles` does."""
        own = self.versions
        # A text that the user has put in its place stays.
        if own is None or self.text != (own.abstract if full_text else own.full_text):
            return self
        return replace(
            self, text=own.full_text if full_text else own.abstract, blocks=own.blocks if full_text else None
        )

    def with_abstract(self, abstract: Any) -> "Record":
        """This record has the full text. Either text stands in for the other where that is blank."""
        if not self.text:
            return replace(self, text=abstract, blocks=None)
        has_both = abstract and abstract != self.text
        return replace(self, versions=Versions(abstract, self.text, self.blocks)) if has_both else self

    @cached_property
    def document(self) -> Document:
        if isinstance(self.text, str):
            return Document(self.text, self.blocks, self.title)
        text = " ".join(self.text["sentences"])
        return Document(text, [Block(0, len(text))], self.title)

    @property
    def size(self) -> int:
        return len(self.text) if isinstance(self.text, str) else len(" ".join(self.text["sentences"]))


def citation_fields(
    authors: Sequence[str] = (), year: str = "", journal: str = "", doi: str = "", pmid: str = ""
) -> dict[str, str]:
    """Those that have a value. `year` and `doi` may have other text around them, as in a date or a link."""
    found_year, found_doi = _YEAR.search(year), _DOI.search(doi)
    fields = {
        "authors": "; ".join(filter(None, authors)),
        "year": found_year[0] if found_year else "",
        "journal": journal,
        "doi": found_doi[0].rstrip(".,;") if found_doi else "",
        "pmid": pmid if pmid.isdecimal() and pmid.strip("0") else "",
    }
    return {name: value for name, value in fields.items() if value}


def one_line(text: str) -> str:
    return " ".join(text.split())
