"""Titles that a language model writes. One that its section does not bear out gives way to a phrase."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from .function_words import ENGLISH_FUNCTION_WORDS, LINKING_WORDS, is_english
from .phrase_titles import Choices, SectionTexts
from .speakers import names_speakers, words_of
from .title_prompts import Prompt, stem, title_prompts

_LONGEST_TITLE_WORDS, _CHARS_TRIED = 10, 3000
# Chosen on validation splits. A title gains by its likeness to the typical sentences, the opening and its rivals.
_EXTRACT_WEIGHT, _OPENING_WEIGHT, _AGREEMENT_WEIGHT, _OPENING_CHARS = 0.3, 0.3, 0.2, 400
# The best phrases compete with the drafts. They and lone words read worse than their likeness suggests.
_RIVAL_PHRASES, _PHRASE_COST, _LONE_WORD_COST, _WORD_COST, _QUESTION_COST = 4, 0.015, 0.035, 0.017, 0.03
# A recording's first chapter is its introduction if it is this short, both in characters and beside the others.
_INTRODUCTION, _INTRODUCTION_CHARS, _INTRODUCTION_SHARE = "Introduction", 6000, 0.9
_PERSONAL_WORDS = {"i", "i'll", "i'm", "i've", "me", "my", "we'll", "we're", "gonna"}
_DANGLING_WORDS = {
    *LINKING_WORDS,
    "a",
    "an",
    "the",
    "is",
    "are",
    "was",
    "your",
    "our",
    "their",
    "that",
    "this",
    "about",
}


class Drafter(Protocol):
    def drafts(self, prompts: Sequence[str]) -> list[list[str]]:
        """Several for each."""

    def is_common_word(self, word: str) -> bool:
        """As opposed to a name. The word is in lower case."""


class TitleWriter(NamedTuple):
    """`vectors` gives a unit vector for each text."""

    drafter: Drafter
    vectors: Callable[[Sequence[str]], np.ndarray]

    def written(self, document: SectionTexts, choices: list[Choices]) -> list[Choices]:
        """The `choices` of a document's sections, with what the model makes of them in first place."""
        wanted = [
            index
            for index, text in enumerate(document.texts)
            if not document.given[index] and is_english(text[:_CHARS_TRIED])
        ]
        if not wanted:
            return choices
        prompts = title_prompts(document.title, document.texts, choices, document.given)
        wanted = [index for index in wanted if prompts[index].weights]
        written = list(choices)
        for index, drafts in zip(wanted, self.drafter.drafts([prompts[index].text for index in wanted]), strict=True):
            choice, prompt = choices[index], prompts[index]
            fit = [
                draft
                for draft in drafts
                if is_borne_out(draft, prompt.body, self.drafter.is_common_word)
                and not names_speakers(draft, choice.speakers)
            ]
            ranked = self._ranked(fit, choice.titles[:_RIVAL_PHRASES], prompt)
            written[index] = choice._replace(titles=list(map(_with_capital, ranked)))
        if 0 in wanted and _opens_with_introduction(document):
            written[0] = written[0]._replace(titles=[_INTRODUCTION, *written[0].titles])
        return written

    def _ranked(self, drafts: list[str], phrases: list[str], prompt: Prompt) -> list[str]:
        """Likeness to the section picks a better title than the model's own score does."""
        titles = [*drafts, *phrases]
        vectors, (opening, extract) = self.vectors(titles), self.vectors([prompt.body[:_OPENING_CHARS], prompt.extract])
        meaning = _EXTRACT_WEIGHT * extract + _OPENING_WEIGHT * opening + _AGREEMENT_WEIGHT * vectors.mean(0)
        costs = [_cost(title) + _PHRASE_COST * (index >= len(drafts)) for index, title in enumerate(titles)]
        return [titles[index] for index in np.argsort(costs - vectors @ meaning, kind="stable")]


def _cost(title: str) -> float:
    words = sum(word not in ENGLISH_FUNCTION_WORDS for word in words_of(title))
    return _WORD_COST * words + _LONE_WORD_COST * (" " not in title) + _QUESTION_COST * title.endswith("?")


def _with_capital(title: str) -> str:
    """A name such as "iPhone" stays as it is."""
    return title[0].upper() + title[1:] if title.split()[0].islower() else title


def _opens_with_introduction(document: SectionTexts) -> bool:
    first, *others = map(len, document.texts)
    is_short = bool(others) and first < min(_INTRODUCTION_CHARS, _INTRODUCTION_SHARE * sum(others) / len(others))
    return document.is_recording and is_short


def is_borne_out(title: str, text: str, is_common_word: Callable[[str], bool]) -> bool:
    """It has no name or number that the text lacks, does not ramble, and is no scrap of speech."""
    words, known = words_of(title), set(words_of(text))
    known |= {part for word in known for part in word.replace("'", "-").replace("’", "-").split("-")}
    content = [word.removesuffix("'s") for word in words if word not in ENGLISH_FUNCTION_WORDS]
    is_brief = 0 < len(content) == len(set(map(stem, content))) and len(words) <= _LONGEST_TITLE_WORDS
    if not is_brief or words[-1] in _DANGLING_WORDS or _PERSONAL_WORDS.intersection(words):
        return False
    return all(
        {word, word.removesuffix("s"), f"{word}s"} & known or (word.isalpha() and is_common_word(word))
        for word in content
    )
