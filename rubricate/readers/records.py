"""What every reader takes and gives."""

import re
from dataclasses import dataclass
from typing import Any

INPUT_FORMATS = ("text", "markdown", "csv", "tsv", "xlsx", "json", "jsonl", "ris", "medline", "wos", "pubmed", "jats")
# Six times War and Peace.
MAX_RECORD_CHARS = 20_000_000

_MISSING = r"nan|n/?a|null|none|no abstract(?: is)?(?: available| provided| found)?|abstract (?:not |un)available"
_PLACEHOLDER = re.compile(rf"[\W_]*(?:{_MISSING})?[\W_]*", re.IGNORECASE)
_LONGEST_PLACEHOLDER = 40


class InputError(ValueError):
    """A file cannot be read, or not any further. The message says where and why."""


@dataclass(frozen=True)
class ReadOptions:
    """
    Args:
        full_text: Read a record's full text where it has one. Otherwise its abstract.
        input_format: One of `INPUT_FORMATS`. By default the content decides.
        text_column, id_column: The column, JSON key, or RIS or MEDLINE tag to read, in any letter case.
        max_record_chars: A longer record is refused.
    """

    full_text: bool = False
    input_format: str | None = None
    text_column: str | None = None
    id_column: str | None = None
    max_record_chars: int = MAX_RECORD_CHARS

    @property
    def too_long(self) -> str:
        return f"the record is longer than {self.max_record_chars:,} characters; --max-record-chars raises that limit"


@dataclass(frozen=True)
class Record:
    """`text` is a pipeline's input: a string, blank if the record has no text, or `{"sentences": [...]}`."""

    id: str = ""
    title: str = ""
    text: Any = ""
    error: str | None = None

    @property
    def size(self) -> int:
        return len(self.text) if isinstance(self.text, str) else len(" ".join(self.text["sentences"]))


def without_placeholder(text: str) -> str:
    """Blank in place of what exports write for a missing value, such as `NaN` or `[No abstract available]`."""
    stripped = text.strip()
    return "" if len(stripped) <= _LONGEST_PLACEHOLDER and _PLACEHOLDER.fullmatch(stripped) else text


def one_line(text: str) -> str:
    return " ".join(text.split())
