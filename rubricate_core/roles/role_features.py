"""From a document's sentences to INTENT's inputs."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, count, repeat

from rubricate_core.task import Features
from rubricate_core.text.words import split_words

from .windows import Window

_MOST_KNOWN_TOKENS = 100_000


@dataclass
class TopicWords(dict[str, tuple[int, ...]]):
    """The ids of the words in a token between spaces. Most tokens come again, so each is looked up once."""

    word_ids: dict[str, int]
    whole_words: bool

    def __missing__(self, token: str) -> tuple[int, ...]:
        if len(self) >= _MOST_KNOWN_TOKENS:
            self.clear()
        ids = self[token] = tuple(
            self.word_ids[own] for own in split_words(token, self.whole_words) if own in self.word_ids
        )
        return ids


def role_features(sentences: Sequence[str], windows: Sequence[Window], topic_words: TopicWords) -> Features:
    words = [list(chain.from_iterable(map(topic_words.__getitem__, own.split()))) for own in sentences]
    return {
        "input_ids": [window.input_ids for window in windows],
        "attention_mask": [[1] * len(window.input_ids) for window in windows],
        "sentence_ids": [window.sentence_ids for window in windows],
        "sentence_mask": [1] * len(sentences),
        "word_ids": list(chain.from_iterable(words)),
        "word_sentence_ids": list(chain.from_iterable(map(repeat, count(), map(len, words)))),
    }
