"""Write labelled records, one at a time, in each output format. Nothing here imports torch."""

from .layout import CHAPTER_FORMATS, OUTPUT_FORMATS, Labelled, Layout
from .writing import write_records

__all__ = ["CHAPTER_FORMATS", "OUTPUT_FORMATS", "Labelled", "Layout", "write_records"]
