"""Titles that a language model writes. One that its section does not bear out gives way to a phrase."""

from collections.abc import Sequence
from typing import Protocol

from .function_words import ENGLISH_FUNCTION_WORDS, is_english
from .phrase_titles import Choices
from .speakers import names_speakers, words_of

_HINTS, _LONGEST_TITLE_WORDS = 4, 12
_OPENING_CHARS = 600


class TitleWriter(Protocol):
    def write_titles(self, prompts: Sequence[str]) -> list[str]: ...

    def is_common_word(self, word: str) -> bool:
        """As opposed to a name. The word is in lower case."""


def title_prompts(choices: Sequence[Choices], given: Sequence[str]) -> list[str]:
    """Each has the neighbours' titles as far as they are known, the best phrases, and the section's opening."""
    known = ["start", *(title or own.titles[0] for own, title in zip(choices, given, strict=True)), "end"]
    return [
        f"Before: {before}. After: {after}. About: {', '.join(own.titles[:_HINTS])}. "
        f"Text: {' '.join(own.opening[:_OPENING_CHARS].split())}"
        for before, own, after in zip(known, choices, known[2:], strict=False)
    ]


def written_titles(
    texts: Sequence[Sequence[str]], choices: list[list[Choices]], given: Sequence[Sequence[str]], writer: TitleWriter
) -> list[list[Choices]]:
    """The `choices` of each document's sections, with what the writer makes of them in first place."""
    prompts = {
        (document, section): prompt
        for document, own in enumerate(choices)
        for section, prompt in enumerate(title_prompts(own, given[document]) if own else ())
        if not given[document][section] and is_english(own[section].opening)
    }
    written = [list(own) for own in choices]
    for (document, section), title in zip(prompts, writer.write_titles(list(prompts.values())), strict=True):
        own = choices[document][section]
        if is_borne_out(title, texts[document][section], writer) and not names_speakers(title, own.speakers):
            written[document][section] = own._replace(titles=[title, *own.titles])
    return written


def is_borne_out(title: str, text: str, writer: TitleWriter) -> bool:
    """It has no name or number that the text lacks, and does not ramble."""
    words, known = words_of(title), set(words_of(text))
    known |= {part for word in known for part in word.replace("'", "-").replace("’", "-").split("-")}
    content = [word.removesuffix("'s") for word in words if word not in ENGLISH_FUNCTION_WORDS]
    is_brief = 0 < len(content) == len(set(content)) and len(words) <= _LONGEST_TITLE_WORDS
    return is_brief and all(
        {word, word.removesuffix("s"), f"{word}s"} & known or (word.isalpha() and writer.is_common_word(word))
        for word in content
    )
