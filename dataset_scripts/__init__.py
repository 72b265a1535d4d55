"""The corpora of both papers, and users' own, as `datasets` objects; and the reading of files."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .export import export_corpus
    from .loading import BUILDERS, corpus_builder, load_corpus
    from .schema import CorpusError, corpus_kind, label_names

__all__ = ["BUILDERS", "CorpusError", "corpus_builder", "corpus_kind", "export_corpus", "label_names", "load_corpus"]

_MODULES = {"export_corpus": "export", **dict.fromkeys(("BUILDERS", "corpus_builder", "load_corpus"), "loading")}


def __getattr__(name: str) -> Any:
    """`datasets` takes a second to import, which reading a file should not wait for."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULES.get(name, 'schema')}", __name__), name)
