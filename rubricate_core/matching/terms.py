"""The words of a text that can tell what it is about."""

import re
from functools import lru_cache

from rubricate_core.text.words import split_words
from rubricate_core.titles.function_words import ENGLISH_FUNCTION_WORDS

_ENDING = re.compile(r"(?<=....)(?:ations?|ments?|ities|ity|ings?|ies|ive|ed|es|al|s|e|y)$")
_STEM_LETTERS = 6
# Thai, and the scripts of China and Japan.
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]")


def all_words(text: str) -> list[str]:
    """Where a script has no spaces, each pair of characters is a word."""
    words = split_words(text)
    if text.isascii() or not _UNSPACED.search(text):
        return words
    return [
        part
        for word in words
        for part in ([word[at : at + 2] for at in range(len(word) - 1)] if _UNSPACED.search(word) else [word])
    ]


def content_words(text: str) -> list[str]:
    return [word for word in all_words(text) if len(word) > 1 and word not in ENGLISH_FUNCTION_WORDS]


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    """Stored models depend on it, so it must not change."""
    return _ENDING.sub("", word)[:_STEM_LETTERS]
