"""Read the files that people have as a stream of records. Nothing here imports torch."""

from .reading import read_records
from .records import INPUT_FORMATS, InputError, ReadOptions, Record

__all__ = ["INPUT_FORMATS", "InputError", "ReadOptions", "Record", "read_records"]
