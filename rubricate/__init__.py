"""Show how a document is built: the role of each sentence, and the topic of each section."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from metric_scripts import load_metric
from modeling_common import Block, Document
from ready_models import ready_model

from .labelling import write_report
from .pipelines import pipeline, register
from .readers import InputError, ReadOptions, Record, read_records

if TYPE_CHECKING:
    from dataset_scripts import load_corpus
    from train_scripts.preparing import prepare_training

__version__ = "0.2.0"
__all__ = [
    "Block",
    "Document",
    "InputError",
    "ReadOptions",
    "Record",
    "load_corpus",
    "load_metric",
    "pipeline",
    "prepare_training",
    "read_records",
    "ready_model",
    "register",
    "write_report",
]

# These take seconds to import.
_LATE_NAMES = {"load_corpus": "dataset_scripts", "prepare_training": "train_scripts.preparing"}


def __getattr__(name: str) -> Any:
    if name not in _LATE_NAMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_LATE_NAMES[name]), name)
