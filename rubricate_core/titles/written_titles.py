"""Titles that a language model writes. One that its section does not bear out gives way to a phrase."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from .function_words import ENGLISH_FUNCTION_WORDS, LINKING_WORDS, is_english
from .phrase_titles import Choices, SectionTexts
from .speakers import names_speakers, words_of
from .title_prompts import Prompt, stem, title_prompts

_LONGEST_TITLE_WORDS, _CHARS_TRIED = 10, 3000
# Chosen on validation splits.
_LIKENESS_WEIGHT, _SCORE_WEIGHT, _KEY_WORD_WEIGHT, _ONE_WORD_COST = 1.0, 0.05, 0.1, 0.05
# A recording's first chapter is its introduction if it is this short, both in characters and beside the others.
_INTRODUCTION, _INTRODUCTION_CHARS, _INTRODUCTION_SHARE = "Introduction", 2500, 0.6
_PERSONAL_WORDS = {"i", "i'll", "i'm", "i've", "me", "my", "we'll", "we're", "gonna"}


class Draft(NamedTuple):
    """`score` is the mean log-probability of its tokens."""

    title: str
    score: float


class Drafter(Protocol):
    def drafts(self, prompts: Sequence[str]) -> list[list[Draft]]:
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
        meanings, written = self.vectors([prompt.body for prompt in prompts]), list(choices)
        for index, drafts in zip(wanted, self.drafter.drafts([prompts[index].text for index in wanted]), strict=True):
            choice, prompt = choices[index], prompts[index]
            fit = [
                draft
                for draft in drafts
                if is_borne_out(draft.title, prompt.body, self.drafter.is_common_word)
                and not names_speakers(draft.title, choice.speakers)
            ]
            written[index] = choice._replace(titles=[*self._ranked(fit, prompt, meanings[index]), *choice.titles])
        if 0 in wanted and _opens_with_introduction(document):
            written[0] = written[0]._replace(titles=[_INTRODUCTION, *written[0].titles])
        return written

    def _ranked(self, drafts: list[Draft], prompt: Prompt, meaning: np.ndarray) -> list[str]:
        """Likeness to the whole section picks a better title than the model's own score does."""
        likenesses, greatest = self.vectors([draft.title for draft in drafts]) @ meaning, max(prompt.weights.values())
        merits = {}
        for (title, score), likeness in zip(drafts, likenesses.tolist(), strict=True):
            key = max(prompt.weights.get(stem(word), 0) for word in words_of(title)) / max(greatest, 1e-9)
            merits[title] = (
                _LIKENESS_WEIGHT * likeness
                + _SCORE_WEIGHT * score
                + _KEY_WORD_WEIGHT * key
                - _ONE_WORD_COST * (" " not in title)
            )
        return sorted(merits, key=merits.__getitem__, reverse=True)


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
    if not is_brief or words[-1] in LINKING_WORDS or _PERSONAL_WORDS.intersection(words):
        return False
    return all(
        {word, word.removesuffix("s"), f"{word}s"} & known or (word.isalpha() and is_common_word(word))
        for word in content
    )
