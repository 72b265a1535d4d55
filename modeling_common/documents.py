"""The two forms in which a document reaches a model: a text, or its sentences."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from .sentence_spans import SentenceSpan, split_sentences

EXPECTED_DOCUMENT = 'a string or {"sentences": [strings]}'


@dataclass(frozen=True)
class SplitDocument:
    text: str
    spans: list[SentenceSpan]

    @property
    def sentences(self) -> list[str]:
        return [self.text[span.start : span.end] for span in self.spans]


def as_document(value: Any) -> SplitDocument:
    """Split a text, or join given sentences by one space. A blank document has no sentences."""
    # Loaded as remote code, the pipeline and the processor each have their own copy of the class.
    if type(value).__name__ == SplitDocument.__name__:
        return value
    if isinstance(value, str):
        return SplitDocument(value, split_sentences(value))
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
