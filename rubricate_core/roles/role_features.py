"""From a document's sentences to INTENT's inputs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain, count, islice, repeat
from typing import Any

from rubricate_core.task import Features
from rubricate_core.text.pieces import unpack
from rubricate_core.text.words import normalize, split_words

from .windows import Window, build_windows, windows_alone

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


def role_features(
    settings: Any, cut: Callable[[Sequence[str]], list[bytes]], frame: Sequence[int], documents: Sequence[Sequence[str]]
) -> list[Features]:
    """For each document's sentences. `settings` are the processor's, `cut` its tokenizer, and `frame` CLS and SEP."""
    every = list(chain(*documents))
    ids = map(unpack, cut(list(map(normalize, every)) if settings.normalizes else every))
    lay_out: Any = windows_alone if settings.sentences_alone else build_windows
    layout = (settings.max_length, *frame, settings.sentence_pooling, settings.prefix_ids)
    return [
        _features(sentences, lay_out(list(islice(ids, len(sentences))), *layout), settings.topic_words)
        for sentences in documents
    ]


def _features(sentences: Sequence[str], windows: Sequence[Window], topic_words: TopicWords) -> Features:
    words = [list(chain.from_iterable(map(topic_words.__getitem__, sentence.split()))) for sentence in sentences]
    return {
        "input_ids": [window.input_ids for window in windows],
        "attention_mask": [[1] * len(window.input_ids) for window in windows],
        "sentence_ids": [window.sentence_ids for window in windows],
        "sentence_mask": [1] * len(sentences),
        "word_ids": list(chain.from_iterable(words)),
        "word_sentence_ids": list(chain.from_iterable(map(repeat, count(), map(len, words)))),
    }
