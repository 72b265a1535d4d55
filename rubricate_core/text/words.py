"""Turn a sentence into words."""

import re
import unicodedata
from collections.abc import Iterator
from typing import Any

import regex

_LETTERS = re.compile(r"[^\W_]+")
# Indic scripts write their vowels as combining marks.
_LETTERS_WITH_MARKS = regex.compile(r"[\p{L}\p{N}](?:[\p{L}\p{N}\p{M}]|[\u200c\u200d](?=\p{L}))*")
_TOKEN = re.compile(r"\S+")
# `re` finds this twice as fast as the form with a plus.
_DIGITS = re.compile(r"\d\d*")


def normalize(text: str) -> str:
    """Lower-case, and fold each run of digits into `0`."""
    return _DIGITS.sub("0", unicodedata.normalize("NFKC", text).lower())


def split_words(text: str, whole_words: bool = True) -> list[str]:
    """Without `whole_words` a combining mark ends a word, as the vocabularies of format version 1 expect."""
    return _word_pattern(text, whole_words).findall(normalize(text))


def _word_pattern(text: str, whole_words: bool) -> Any:
    return _LETTERS_WITH_MARKS if whole_words and not text.isascii() else _LETTERS


def locate_words(text: str, start: int, end: int, whole_words: bool = True) -> Iterator[tuple[str, int, int]]:
    """The words of `split_words(text[start:end])`, each with its offsets in `text`."""
    for token in _TOKEN.finditer(text, start, end):
        words = split_words(token.group(), whole_words)
        places = list(_word_pattern(token.group(), whole_words).finditer(text, *token.span()))
        # Normalising may join or part words, as with a combining accent.
        for word, place in zip(words, places if len(places) == len(words) else [token] * len(words), strict=True):
            yield word, place.start(), place.end()
