"""The top words of each intent and each topic, as word clouds."""

from collections.abc import Mapping
from typing import Any

from .page import PAGE_END, colour_style, escape, page_start

_SMALLEST_EM, _LARGEST_EM = 0.75, 2.3


def word_clouds(top_words: Mapping[str, Any]) -> str:
    """The page, from `model.top_words(count, probabilities=True)`."""
    topics = {f"Topic {number}": words for number, words in enumerate(top_words["topics"])}
    parts = [page_start("Intent words and topic words", with_script=False)]
    for title, clouds in (("Intents", top_words["intents"]), ("Topics", topics)):
        figures = (_cloud(name, words, index) for index, (name, words) in enumerate(clouds.items()))
        parts.append(f'<h2>{title}</h2>\n<div class="clouds">{"".join(figures)}</div>\n')
    return "".join([*parts, '<p class="note">The larger a word, the likelier it is.</p>\n', PAGE_END])


def _cloud(name: str, words: Mapping[str, float], index: int) -> str:
    ranked, highest = list(words.items()), max(words.values())
    # The likeliest go in the middle.
    marked = " ".join(
        f'<span style="font-size:{max(_SMALLEST_EM, _LARGEST_EM * (share / highest) ** 0.5):.2f}em" '
        f'title="{share:.2%}">{escape(word)}</span>'
        for word, share in [*reversed(ranked[1::2]), *ranked[::2]]
    )
    return f"<figure {colour_style(index)}><figcaption>{escape(name)}</figcaption><p>{marked}</p></figure>\n"
