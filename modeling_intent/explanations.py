"""The words that are typical of each sentence's role or of a topic, and its topic attention, in plain lists."""

from typing import Any

import torch

from modeling_common.split_document import SplitDocument
from modeling_common.words import locate_words

from .processing_intent import IntentProcessor

# The whole map of a book would be quadratic in its length.
MAX_ATTENDED_SENTENCES = 100


def explain_words(
    document: SplitDocument, processor: IntentProcessor, is_intent_word: list[bool], topics: list[int]
) -> list[list[dict[str, Any]]]:
    """For each sentence, those of its words that the topic model knows. The two lists follow the processor's words."""
    kinds = zip(is_intent_word, topics, strict=True)
    explained = []
    for span in document.spans:
        words = locate_words(document.text, span.start, span.end, processor.whole_words)
        places = [place for word, *place in words if word in processor.word_ids]
        explained.append(
            [
                {
                    "text": document.text[start:end],
                    "start": start,
                    "end": end,
                    "kind": "intent" if is_intent else "topic",
                    "topic": None if is_intent else topic,
                }
                for (start, end), (is_intent, topic) in zip(places, kinds, strict=False)
            ]
        )
    return explained


def explain_attention(scores: torch.Tensor) -> list[list[float]]:
    """For each sentence, its topic attention on the nearest sentences before it, the earliest first."""
    totals = scores.logcumsumexp(0)
    return [
        (scores[max(0, sentence - MAX_ATTENDED_SENTENCES) : sentence] - totals[sentence - 1]).exp().tolist()
        for sentence in range(len(scores))
    ]
