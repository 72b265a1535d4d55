"""The top words of each intent and each topic, as word clouds."""

from collections.abc import Mapping
from typing import Any

from .page import template

_SMALLEST_EM, _LARGEST_EM = 0.75, 2.3


def word_clouds(top_words: Mapping[str, Any], model: str = "") -> str:
    """The page, from `model.top_words(count, probabilities=True)`."""
    topics = {f"Topic {number}": words for number, words in enumerate(top_words["topics"])}
    groups = {
        title: {name: _cloud(words) for name, words in clouds.items()}
        for title, clouds in (("Intents", top_words["intents"]), ("Topics", topics))
    }
    return template("clouds.html").render(title="Intent words and topic words", model=model, inputs=[], groups=groups)


def _cloud(words: Mapping[str, float]) -> list[tuple[str, float, float]]:
    """Each word with its probability and its size. The likeliest go in the middle."""
    ranked, highest = list(words.items()), max(words.values())
    return [
        (word, share, max(_SMALLEST_EM, _LARGEST_EM * (share / highest) ** 0.5))
        for word, share in [*reversed(ranked[1::2]), *ranked[::2]]
    ]
