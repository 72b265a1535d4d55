"""The words that are typical of each sentence's role or of a topic, and its topic attention, in plain lists."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rubricate_core.text.split_document import SplitDocument
from rubricate_core.text.words import locate_words

from .role_features import TopicWords

# The whole map of a book would be quadratic in its length.
MAX_ATTENDED_SENTENCES = 100


def explain_words(
    document: SplitDocument, known: TopicWords, is_intent_word: list[bool], topics: list[int]
) -> list[list[dict[str, Any]]]:
    """For each sentence, those of its words that the topic model knows. The two lists follow the processor's words."""
    kinds = zip(is_intent_word, topics, strict=True)
    explained = []
    for span in document.spans:
        words = locate_words(document.text, span.start, span.end, known.whole_words)
        places = [place for word, *place in words if word in known.word_ids]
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


def explain_attention(scores: np.ndarray) -> list[list[float]]:
    """For each sentence, its topic attention on the nearest sentences before it, the earliest first."""
    totals = np.logaddexp.accumulate(scores)
    return [
        np.exp(scores[max(0, sentence - MAX_ATTENDED_SENTENCES) : sentence] - totals[sentence - 1]).tolist()
        for sentence in range(len(scores))
    ]


def top_words(
    topics: np.ndarray, intents: np.ndarray, vocabulary: Sequence[str], labels: Sequence[str], count: int
) -> dict[str, Any]:
    """From the log-probabilities of each topic's and each label's words, the likeliest with their probabilities."""

    # A word with digits is known only in its folded form, such as "nct0".
    shown = np.array([index for index, word in enumerate(vocabulary) if "0" not in word], int)

    def likeliest(row: np.ndarray) -> dict[str, float]:
        best = shown[np.argsort(-row[shown], kind="stable")[:count]]
        return {vocabulary[index]: float(np.exp(row[index])) for index in best}

    return {"topics": list(map(likeliest, topics)), "intents": dict(zip(labels, map(likeliest, intents), strict=True))}
