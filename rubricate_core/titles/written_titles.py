"""Titles that a language model writes. One that its section does not bear out gives way to a phrase."""

from collections.abc import Sequence
from functools import partial
from statistics import fmean
from typing import Protocol

from .function_words import ENGLISH_FUNCTION_WORDS, is_english
from .phrase_titles import Choices
from .speakers import names_speakers, words_of

_HINTS, _LONGEST_TITLE_WORDS = 4, 12
_OPENING_CHARS = 600
_STEM_LETTERS, _ONE_WORD_WEIGHT, _PHRASES_WEIGHT = 5, 0.8, 3


class TitleWriter(Protocol):
    def write_titles(self, prompts: Sequence[str]) -> list[list[str]]:
        """Several drafts for each."""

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
    for (document, section), drafts in zip(prompts, writer.write_titles(list(prompts.values())), strict=True):
        own, text = choices[document][section], texts[document][section]
        fit = [
            title for title in drafts if is_borne_out(title, text, writer) and not names_speakers(title, own.speakers)
        ]
        fit.sort(key=partial(_agreement, (drafts, own.titles)), reverse=True)
        written[document][section] = own._replace(titles=[*fit, *own.titles])
    return written


def _agreement(groups: Sequence[Sequence[str]], title: str) -> float:
    """With the other drafts, and with the phrases. That picks a better title than the model's own score does."""
    own = _stems(title)
    drafts, phrases = (
        fmean(len(own & other) / (len(own) + len(other)) for other in map(_stems, group)) for group in groups
    )
    return (drafts + _PHRASES_WEIGHT * phrases) * (1 if " " in title else _ONE_WORD_WEIGHT)


def _stems(title: str) -> set[str]:
    return {word[:_STEM_LETTERS] for word in words_of(title) if word not in ENGLISH_FUNCTION_WORDS} or {title}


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
