"""What the writer of titles is told of a section: its most typical sentences, its key words, and its surroundings."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from rubricate_core.text.sentence_spans import split_sentences

from .function_words import ENGLISH_FUNCTION_WORDS
from .phrase_titles import Choices
from .speakers import without_asides, without_speakers, words_of

_FILLER = re.compile(
    r"\b(?:u+[mh]+|you know|i mean|kind of|sort of|like,|basically|actually|yeah)\b,? ?|\b(\w+),? (?=\1\b)|>> ?",
    re.IGNORECASE,
)
_STEM_LETTERS, _KEY_WORDS, _HINTS, _TITLES_BEFORE = 6, 5, 2, 2
_TEXT_CHARS, _LONGEST_SENTENCE, _LEAST_WORDS, _MOST_READ = 480, 200, 5, 60_000
# A section often opens by saying what it is about.
_OPENING_GAIN, _OPENING_SENTENCES = 1.2, 3
# A word that a chosen sentence has counts for so much in the next.
_SAID_ALREADY = 0.5


class Prompt(NamedTuple):
    """`text` ends with the `extract`. `body` is the section without its asides, and `weights` says how typical of it
    each stem is.
    """

    text: str
    extract: str
    body: str
    weights: dict[str, float]


def title_prompts(title: str, texts: Sequence[str], choices: Sequence[Choices], given: Sequence[str]) -> list[Prompt]:
    """For the sections of one document, which may have a `title`."""
    bodies = [
        _FILLER.sub("", text) for text in without_speakers([without_asides(text[:_MOST_READ]) for text in texts])[0]
    ]
    words = [
        [word for word in words_of(body) if word not in ENGLISH_FUNCTION_WORDS and word[0].isalpha() and len(word) > 2]
        for body in bodies
    ]
    counts = [Counter(map(stem, section)) for section in words]
    spread = Counter(key for section in counts for key in section)
    known = [written or choice.titles[0] for choice, written in zip(choices, given, strict=True)]
    prompts = []
    for index, (body, choice) in enumerate(zip(bodies, choices, strict=True)):
        weights = {
            key: math.log(0.5 + uses) * math.log((len(texts) + 1.5) / spread[key])
            for key, uses in counts[index].items()
        }
        spellings = {stem(word): word for word, _ in reversed(Counter(words[index]).most_common())}
        hints = [*choice.titles[:_HINTS]]
        keys = (spellings[key] for key in sorted(weights, key=weights.__getitem__, reverse=True))
        hints += [word for word in keys if word not in " ".join(hints).lower()][:_KEY_WORDS]
        before = ", ".join(known[max(index - _TITLES_BEFORE, 0) : index]) or "start"
        opening = f"In: {title[:60]}. " * bool(title) + f"Before: {before}. " + "Last. " * (0 < index == len(texts) - 1)
        extract = _typical(body, weights)
        prompts.append(Prompt(f"{opening}About: {', '.join(hints)}. Text: {extract}", extract, body, weights))
    return prompts


def stem(word: str) -> str:
    return word.removesuffix("'s").removesuffix("s")[:_STEM_LETTERS]


def _typical(body: str, weights: dict[str, float]) -> str:
    sentences = [" ".join(body[span.start : span.end].split()) for span in split_sentences(body, _LONGEST_SENTENCE)]
    sentences = [line for line in dict.fromkeys(sentences) if line.count(" ") >= _LEAST_WORDS - 1] or sentences
    stems, left, chosen = [set(map(stem, words_of(sentence))) for sentence in sentences], dict(weights), list[int]()

    def merit(index: int) -> float:
        worth = math.fsum(left.get(key, 0) ** 2 for key in stems[index]) ** 0.5 / (len(sentences[index]) + 60) ** 0.25
        return worth * (1 + _OPENING_GAIN / (1 + index / _OPENING_SENTENCES))

    while len(chosen) < len(sentences) and sum(len(sentences[index]) for index in chosen) < _TEXT_CHARS:
        chosen.append(best := max((index for index in range(len(sentences)) if index not in chosen), key=merit))
        left |= {key: _SAID_ALREADY * left[key] for key in stems[best] if key in left}
    return " ".join(sentences[index] for index in chosen)
