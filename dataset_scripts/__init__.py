"""The corpora of both papers, and users' own, as `datasets` objects."""

from .export import export_corpus
from .loading import BUILDERS, corpus_builder, load_corpus
from .schema import CorpusError, corpus_kind, label_names

__all__ = ["BUILDERS", "CorpusError", "corpus_builder", "corpus_kind", "export_corpus", "label_names", "load_corpus"]
