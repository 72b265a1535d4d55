"""A document as the models read it: split into sentences."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from .blocks import Block
from .document import Document
from .sentence_spans import SentenceSpan, block_spans

EXPECTED_DOCUMENT = 'a string, a Document, a Record, a Path or {"sentences": [strings]}'


@dataclass(frozen=True)
class SplitDocument:
    text: str
    spans: list[SentenceSpan]
    blocks: Sequence[Block] = ()
    title: str = ""
    origin: str = ""

    @property
    def sentences(self) -> list[str]:
        return [self.text[span.start : span.end] for span in self.spans]


def is_document(value: Any) -> bool:
    """As opposed to a batch of them."""
    return isinstance(value, str | Mapping) or (
        hasattr(value, "blocks") and isinstance(getattr(value, "text", 0), str | dict)
    )


def as_batch_item(value: Any) -> Any:
    """A cell of a table's column, as a document."""
    # pandas marks a missing text as NaN or NA.
    if value is None or (isinstance(value, float) and math.isnan(value)) or type(value).__name__ == "NAType":
        return ""
    return {"sentences": value} if isinstance(value, list) or getattr(value, "ndim", None) == 1 else value


def as_document(value: Any) -> SplitDocument:
    """Split a document, or join given sentences by one space. A blank document has no sentences."""
    # Loaded as remote code, the pipeline and the processor each have their own copy of these classes.
    if type(value).__name__ == SplitDocument.__name__:
        return value
    if isinstance(value, str):
        value = Document(value)
    elif is_document(value) and hasattr(value, "document"):  # a Record
        origin = value.id if value.origin is None else value.origin
        return replace(as_document(value.document if isinstance(value.text, str) else value.text), origin=origin)
    if is_document(value) and not isinstance(value, Mapping):
        spans = [span for block in value.blocks for span in block_spans(value.text, block)]
        return SplitDocument(value.text, spans, value.blocks, value.title)
    if not isinstance(value, Mapping):
        raise TypeError(f"A document must be {EXPECTED_DOCUMENT}, got {type(value).__name__}.")
    if "sentences" not in value:
        raise ValueError(f"A document must be {EXPECTED_DOCUMENT}, got the keys {list(value)}.")
    return _join(value["sentences"])


def _join(sentences: Any) -> SplitDocument:
    if getattr(sentences, "ndim", None) == 1:
        sentences = sentences.tolist()
    if not isinstance(sentences, list | tuple):
        raise TypeError(f'"sentences" must be a list of strings, got {type(sentences).__name__}.')
    spans = []
    start = 0
    for index, sentence in enumerate(sentences):
        if not isinstance(sentence, str):
            raise TypeError(f'"sentences" must be a list of strings, but item {index} is {type(sentence).__name__}.')
        spans.append(SentenceSpan(start, start + len(sentence), opens_paragraph=index == 0))
        start += len(sentence) + 1
    text = " ".join(sentences)
    return SplitDocument(text, spans if text.strip() else [])
