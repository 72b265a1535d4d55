"""Imitate a translation: put in each word piece's place a near one of another language, and loosen their order."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import regex
import torch

from ..running.recipe import Examples

_NEIGHBOURS = 6
# A piece whose neighbours are all further than this, as an article's in Chinese, is often left out.
_LEAST_LIKENESS = 0.6
_LEFT_OUT_SHARE, _KEPT_SHARE, _ADDED_SHARE = 0.1, 0.08, 0.12
# A tokenizer lists its commonest pieces first.
_COMMON_PIECES = 150
_MOST_PLACES_MOVED = 5
_OWN_LANGUAGE_USES = 3
_MOST_SECOND, _MOST_LATER = 3, 10
_BY_SENTENCE = ("sentence_mask", "labels", "accepted_ids", "auxiliary_ids")
# Latin stands for many languages. Kana come mixed with Han.
_WEIGHTS = {"Latin": 8.0, "Han": 5.0}


class CodeSwitcher:
    """For a model whose word vectors of all languages share one space."""

    def __init__(self, model: Any, examples: Examples, scripts: Sequence[str], shortened_share: float) -> None:
        self._shortened_share = shortened_share
        tokenizer = model.processor.tokenizer
        table = torch.nn.functional.normalize(model.get_input_embeddings().weight.detach(), dim=-1)
        pieces = tokenizer.convert_ids_to_tokens(range(len(tokenizer)))
        counts = np.bincount(
            [id_ for example in examples for window in example["input_ids"] for id_ in window], minlength=len(pieces)
        )
        is_word = np.array([piece.lstrip("▁").isalpha() and piece == piece.lower() for piece in pieces])
        words = np.flatnonzero(is_word & (counts > 0))
        self._rows = np.full(len(pieces), -1)
        self._rows[words] = np.arange(len(words))
        self._languages = []
        for script in scripts:
            has_script = np.array([bool(own) for own in map(regex.compile(rf"\p{{{script}}}").search, pieces)])
            foreign = np.flatnonzero(has_script & is_word & (counts < _OWN_LANGUAGE_USES))
            vectors, count = table[foreign].T, min(_NEIGHBOURS, len(foreign))
            likeness, nearest = map(
                torch.cat, zip(*((own @ vectors).topk(count) for own in table[words].split(1024)), strict=True)
            )
            self._languages.append((foreign[nearest.numpy()], likeness.numpy(), foreign[:_COMMON_PIECES]))
        weights = np.array([_WEIGHTS.get(script, 1.0) for script in scripts])
        self._shares = weights / weights.sum()

    def __call__(self, example: dict[str, Any], generator: np.random.Generator) -> dict[str, Any]:
        if self._shortened_share and generator.random() < self._shortened_share:
            example = _shortened(example, generator)
        language = self._languages[generator.choice(len(self._languages), p=self._shares)]
        windows = [
            self._window(np.array(ids), np.array(own), language, generator)
            for ids, own in zip(example["input_ids"], example["sentence_ids"], strict=True)
        ]
        ids, sentence_ids = map(list, zip(*windows, strict=True))
        switched = {"input_ids": ids, "sentence_ids": sentence_ids, "attention_mask": [[1] * len(id_) for id_ in ids]}
        # The topic model knows hardly a word of a translation.
        return {**example, **switched, **{name: example[name][::20] for name in ("word_ids", "word_sentence_ids")}}

    def _window(
        self, ids: np.ndarray, sentence_ids: np.ndarray, language: Any, generator: np.random.Generator
    ) -> tuple[list[int], list[int]]:
        (nearest, likeness, common), rows, size = language, self._rows[ids], len(ids)
        is_word, choices = rows >= 0, generator.integers(nearest.shape[1], size=size)
        switched = np.where(is_word & (generator.random(size) > _KEPT_SHARE), nearest[rows, choices], ids)
        left_out = np.where(likeness[rows, choices] < _LEAST_LIKENESS, 0.5, _LEFT_OUT_SHARE)
        is_kept = ~is_word | (generator.random(size) > left_out)
        places = np.concatenate(
            [np.flatnonzero(is_kept), added := np.flatnonzero(is_word & (generator.random(size) < _ADDED_SHARE))]
        )
        pieces = np.concatenate([switched[is_kept], generator.choice(common, len(added))])
        # Words move only between marks, so that a label before a colon stays first.
        runs = 2 * (~is_word).cumsum() + is_word
        moves = generator.random() * _MOST_PLACES_MOVED * generator.random(len(places))
        order = np.lexsort((places + moves, runs[places]))
        return pieces[order].tolist(), sentence_ids[places[order]].tolist()


def _shortened(example: dict[str, Any], generator: np.random.Generator) -> dict[str, Any]:
    """One opening sentence, a few of the next role, and perhaps fewer of later ones, as many journals want."""
    labels = np.array(example["labels"])
    runs = np.split(np.arange(len(labels)), np.flatnonzero(np.diff(np.maximum(labels, 1))) + 1)
    sizes = [
        1,
        *(generator.integers(1, 1 + (_MOST_SECOND if own == 1 else _MOST_LATER)) for own in range(1, len(runs))),
    ]
    kept = [
        index for run, size in zip(runs, sizes, strict=True) for index in np.sort(generator.permutation(run)[:size])
    ]
    kept[0] = runs[0][-1]
    numbers = np.full(len(labels) + 1, -1)
    numbers[kept] = np.arange(len(kept))
    shorter = {name: [example[name][index] for index in kept] for name in _BY_SENTENCE if name in example}
    if "teacher_probabilities" in example:
        shorter["teacher_probabilities"] = example["teacher_probabilities"][kept]
    windows = [
        [
            (id_, int(numbers[own]))
            for index, (id_, own) in enumerate(zip(*pair, strict=True))
            if numbers[own] >= 0 or not index
        ]
        for pair in zip(example["input_ids"], example["sentence_ids"], strict=True)
    ]
    for column, name in enumerate(("input_ids", "sentence_ids")):
        shorter[name] = [[token[column] for token in window] for window in windows if window[1:]]
    return {**example, **shorter, "word_ids": [], "word_sentence_ids": []}
