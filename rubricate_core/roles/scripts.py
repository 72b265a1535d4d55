"""A model must not guess at a text in a script that it has not learnt."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any

import regex

from rubricate_core.text.split_document import SplitDocument

# A few symbols, or one quoted line, are no reason to refuse a text.
_FEWEST_LETTERS, _UNREAD_SHARE = 4, 0.2
_LETTER = regex.compile(r"\p{L}")


def check_scripts(document: SplitDocument, scripts: Sequence[str]) -> None:
    if document.text.isascii() and "Latin" in scripts:
        return
    unknown, unread = _unknown_letter(tuple(scripts)), list[list[str]]()
    for sentence in document.sentences:
        letters = unknown.findall(sentence)
        if len(letters) >= _FEWEST_LETTERS and 2 * len(letters) > len(_LETTER.findall(sentence)):
            unread.append(letters)
    if unread and len(unread) >= _UNREAD_SHARE * len(document.spans):
        ((name, _),) = Counter(unicodedata.name(letter, "unknown").split()[0] for letter in unread[0]).most_common(1)
        raise ValueError(
            f"The model cannot read this text: it has not learnt the {'Han' if name == 'CJK' else name.title()} "
            f"script, but only {', '.join(scripts)}."
        )


@cache
def _unknown_letter(scripts: tuple[str, ...]) -> Any:
    known = "".join(rf"\p{{{script}}}" for script in (*scripts, "Common"))
    return regex.compile(rf"(?V1)[\p{{L}}--[{known}]]")
