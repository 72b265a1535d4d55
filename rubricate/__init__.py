"""Show how a document is built: the role of each sentence, the topic of each section, and where it says what."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from metric_scripts import load_metric
from rubricate_core.reading import InputError, ReadOptions, Record, read_records
from rubricate_core.text.blocks import Block
from rubricate_core.text.document import Document
from train_scripts.ready.folders import ready_model

from .labellers import find, roles, sections
from .labelling import write_report
from .pipelines import pipeline, register

if TYPE_CHECKING:
    from dataset_scripts import load_corpus
    from train_scripts.fitting.fit_model import fit
    from train_scripts.preparing import prepare_training

__version__ = "0.4.0"
__all__ = [
    "Block",
    "Document",
    "InputError",
    "ReadOptions",
    "Record",
    "find",
    "fit",
    "load_corpus",
    "load_metric",
    "pipeline",
    "prepare_training",
    "read_records",
    "ready_model",
    "register",
    "roles",
    "sections",
    "write_report",
]

# These take seconds to import.
_LATE_NAMES = {
    "fit": "train_scripts.fitting.fit_model",
    "load_corpus": "dataset_scripts",
    "prepare_training": "train_scripts.preparing",
}


def __getattr__(name: str) -> Any:
    if name == "integrations":
        return import_module(f"{__name__}.{name}")
    if name not in _LATE_NAMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_LATE_NAMES[name]), name)
