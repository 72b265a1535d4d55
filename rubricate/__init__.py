"""Show how a document is built: the role of each sentence, and the topic of each section."""

from modeling_common import Block, Document
from ready_models import ready_model

from .labelling import write_report
from .pipelines import pipeline
from .readers import InputError, ReadOptions, Record, read_records

__version__ = "0.1.0"
__all__ = [
    "Block",
    "Document",
    "InputError",
    "ReadOptions",
    "Record",
    "pipeline",
    "read_records",
    "ready_model",
    "write_report",
]
