"""What both models share: documents and their sentences, and model folders that stand alone.

These modules are copied flat into every saved model. So they import only torch, transformers and
what those two install, and each other only as `from .module import name`.
"""

from .blocks import Block
from .document import Document
from .sentence_spans import SentenceSpan, split_sentences

__all__ = ["Block", "Document", "SentenceSpan", "split_sentences"]
