"""Add a language model's sentence on each section to its chunks, and to their context."""

from collections.abc import Sequence
from typing import Any

from .cutting import Cut
from .outline import CONTEXT_SEPARATOR


def add_summaries(cuts: Sequence[Cut], llm: Any) -> None:
    """The chunks of one section share its summary. It is empty where the model gave none."""
    texts = [cut.chunker.text[start:end] for cut in cuts for start, end in cut.parent_extents()]
    summaries = iter(llm.summaries(texts))
    for cut in cuts:
        for section, summary in zip(cut.sections, summaries, strict=False):
            section["summary"] = summary or ""
            words = section["summary"].split() if "context" in section else []
            while words:
                context = CONTEXT_SEPARATOR.join(filter(None, [section["context"], " ".join(words)]))
                if cut.chunker.has_room(f"{context}\n\n{section['text']}"):
                    section["context"] = context
                    break
                words.pop()
