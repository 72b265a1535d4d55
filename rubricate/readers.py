"""The reading layer's names, as the front door uses them."""

from dataset_scripts.reading import INPUT_FORMATS, InputError, ReadOptions, Record, read_records
from dataset_scripts.reading.paths import STANDARD_INPUT
from dataset_scripts.reading.records import MAX_RECORD_CHARS

__all__ = ["INPUT_FORMATS", "MAX_RECORD_CHARS", "STANDARD_INPUT", "InputError", "ReadOptions", "Record", "read_records"]
