"""What every reader takes and gives."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from modeling_common import Block, Document

# Six times War and Peace.
MAX_RECORD_CHARS = 20_000_000

_YEAR = re.compile(r"(?<!\d)(?:1[5-9]|20)\d\d(?:(?!\d)|(?=[01]\d[0-3]\d))")
_DOI = re.compile(r"10\.\d{4,9}/[^\s\"]+")


class InputError(ValueError):
    """A file cannot be read, or not any further. The message says where and why."""


@dataclass(frozen=True)
class ReadOptions:
    """
    Args:
        full_text: Read a record's full text where it has one. Otherwise its abstract.
        input_format: One of `INPUT_FORMATS`. By default the file's name and content decide.
        text_column, id_column: The column, JSON key, BibTeX field or tag to read, in any letter case.
        max_record_chars: A longer record is refused.
        encoding: Such as `cp1250`. By default it is detected.
    """

    full_text: bool = False
    input_format: str | None = None
    text_column: str | None = None
    id_column: str | None = None
    max_record_chars: int = MAX_RECORD_CHARS
    encoding: str | None = None

    @property
    def too_long(self) -> str:
        return f"the record is longer than {self.max_record_chars:,} characters; --max-record-chars raises that limit"


@dataclass(frozen=True)
class Record:
    """One document or reference. A pipeline takes it as it is.

    Args:
        text: A string, blank if the record has no text, or `{"sentences": [...]}`.
        fields: The `source` file, and whichever of `authors`, `year`, `journal`, `doi` and `pmid` an export has.
        blocks: The structure that the file's format marks. Without it, `document` scans the text.
    """

    id: str = ""
    title: str = ""
    text: Any = ""
    error: str | None = None
    fields: Mapping[str, str] = field(default_factory=dict, compare=False)
    blocks: Sequence[Block] | None = field(default=None, compare=False, repr=False)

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
