"""What every reader takes, and its error."""

from dataclasses import dataclass

# Six times War and Peace.
MAX_RECORD_CHARS = 20_000_000


class InputError(ValueError):
    """A file cannot be read, or not any further. The message says where and why."""


class NoTextError(InputError):
    """A table or a JSON file has no column of text."""


class MediaError(InputError):
    """A picture, a recording or other data that holds no text."""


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
