"""Read the files that people have, for labelling and for training. Nothing here imports torch or `datasets`."""

from rubricate_core.text.records import Record

from .formats import INPUT_FORMATS
from .options import InputError, ReadOptions
from .paths import read_records

__all__ = ["INPUT_FORMATS", "InputError", "ReadOptions", "Record", "read_records"]
