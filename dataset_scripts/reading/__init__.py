"""Read the files that people have, for labelling and for training. Nothing here imports torch or `datasets`."""

from .formats import INPUT_FORMATS
from .paths import read_records
from .records import InputError, ReadOptions, Record

__all__ = ["INPUT_FORMATS", "InputError", "ReadOptions", "Record", "read_records"]
