"""Show how a document is built: the role of each sentence, and the topic of each section."""

from .pipelines import pipeline

__version__ = "0.1.0"
__all__ = ["pipeline"]
