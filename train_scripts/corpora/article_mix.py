"""Draw each epoch's examples for SECTOR from several corpora, cut and rearranged anew."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import torch

from modeling_common.batching import pad_and_stack
from modeling_sector import SectorModel
from rubricate_core.text.groups import batch_by_length

from ..running.recipe import Examples

Example = dict[str, torch.Tensor]

_SENTENCES_PER_PASS = 4096
# Of the rearranged documents, those made of unrelated texts. The others have their own sections shuffled.
_JOINED_SHARE = 0.75
_MOST_JOINED, _LEAST_SENTENCES, _NEIGHBOURS = 5, 3, 30
_THINNED_SHARE = 0.5
# The least and the most.
_CONDENSED_SECTIONS, _CONDENSED_SENTENCES = (3, 9), (8, 40)


@dataclass
class ArticleMix:
    """A corpus is drawn by the square root of its size, so that a small one counts too.

    Args:
        crop: A longer document is shown a random stretch at a time, and so is drawn more often.
        alone_share: The share of the examples that are one section alone.
        rearranged_share: The share that are unrelated texts joined, or one text's sections in another order.
        terse: Examples that are drawn as they are, for the share `terse_share`.
        condensed_share: The share that are a few sections in a row, less their middles. A short recording has short
            chapters, and the corpora have only long recordings.
    """

    model: SectorModel
    corpora: Sequence[Examples]
    crop: int | None
    alone_share: float
    rearranged_share: float
    terse: Sequence[Example] = ()
    terse_share: float = 0.0
    condensed_share: float = 0.0

    def __post_init__(self) -> None:
        self._add_cues([example for corpus in self.corpora for example in corpus])
        self._weights = [
            [math.ceil(_size(own) / (self.crop or _size(own))) for own in corpus] for corpus in self.corpora
        ]

    def draw(self, count: int, generator: random.Random) -> Examples:
        shares = [sum(map(_size, corpus)) ** 0.5 for corpus in self.corpora]
        terse = generator.choices(self.terse, k=round(count * self.terse_share)) if self.terse else []
        corpora = generator.choices(range(len(shares)), shares, k=count - len(terse))
        drawn = [*(self._draw_one(index, generator) for index in corpora), *terse]
        self._add_cues(drawn)
        return [self._cropped(example, generator) for example in drawn]

    def _draw_one(self, corpus: int, generator: random.Random) -> Example:
        examples, kind = self.corpora[corpus], generator.random()
        (index,) = generator.choices(range(len(examples)), self._weights[corpus])
        if kind >= 1 - self.condensed_share:
            return _condensed(_segments(examples[index]), generator)
        if kind >= self.alone_share + self.rearranged_share:
            return examples[index]
        if kind < self.alone_share:
            segment = generator.choice(_segments(examples[index]))
            is_thinned = self.rearranged_share and generator.random() < _THINNED_SHARE
            return _joined([_thinned(segment, generator.randint(4, 24), generator) if is_thinned else segment])
        if generator.random() >= _JOINED_SHARE:
            return _joined(generator.sample(segments := _segments(examples[index]), len(segments)))
        # Neighbours in a corpus have the same form, as captions do, so that only the subject tells them apart.
        index = generator.randrange(len(examples))
        neighbours = examples[max(index - _NEIGHBOURS, 0) : index + _NEIGHBOURS]
        others = generator.sample(neighbours, min(generator.randint(2, _MOST_JOINED), len(neighbours)))
        segments = [generator.choice(_segments(other)) for other in others]
        least = round(_LEAST_SENTENCES * 10 ** generator.random())
        sizes = [generator.randint(least, 2 * least) for _ in segments]
        if generator.random() < _THINNED_SHARE:
            return _joined([_thinned(own, size, generator) for own, size in zip(segments, sizes, strict=True)])
        return _joined([_part(own, 0, size) for own, size in zip(segments, sizes, strict=True)])

    def _cropped(self, example: Example, generator: random.Random) -> Example:
        if not self.crop or (spare := _size(example) - self.crop) <= 0:
            return example
        # Drawn beyond both ends, so that those are seen as often as the middle.
        first = min(max(generator.randint(-self.crop // 2, spare + self.crop // 2), 0), spare)
        return _part(example, first, first + self.crop)

    def _add_cues(self, examples: Examples) -> None:
        """They describe a whole document, so they are measured before it is cropped."""
        lacking = [example for example in examples if "cues" not in example and self.model.cohesion]
        for batch in batch_by_length(list(map(_size, lacking)), _SENTENCES_PER_PASS):
            inputs = (
                pad_and_stack([lacking[index][name] for index in batch], 0).to(self.model.device)
                for name in ("input_ids", "sentence_lengths", "sentence_mask")
            )
            for index, cues in zip(batch, self.model.measure_cohesion(*inputs).cpu(), strict=True):
                lacking[index]["cues"] = cues[: _size(lacking[index])].half()


def _size(example: Example) -> int:
    return len(example["sentence_mask"])


def _part(example: Example, first: int, after: int) -> Example:
    start, end = (int(example["sentence_lengths"][:edge].sum()) for edge in (first, after))
    return {name: values[start:end] if name == "input_ids" else values[first:after] for name, values in example.items()}


def _thinned(segment: Example, size: int, generator: random.Random) -> Example:
    """Its first sentence and a sample of the others. They repeat few words, as a terse text does."""
    kept = [0, *sorted(generator.sample(range(1, _size(segment)), min(size, _size(segment)) - 1))]
    ids = segment["input_ids"].split(segment["sentence_lengths"].tolist())
    thinned = {name: values[kept] for name, values in segment.items() if name != "input_ids"}
    return {**thinned, "input_ids": torch.cat([ids[sentence] for sentence in kept])}


def _condensed(segments: list[Example], generator: random.Random) -> Example:
    count, usual = generator.randint(*_CONDENSED_SECTIONS), generator.randint(*_CONDENSED_SENTENCES)
    parts = []
    for segment in segments[generator.randint(0, max(len(segments) - count, 0)) :][:count]:
        size, whole = round(usual * generator.uniform(0.5, 1.5)), _size(segment)
        parts += (
            [_part(segment, 0, size - size // 3), _part(segment, whole - size // 3, whole)]
            if size < whole
            else [segment]
        )
    return _joined(parts)


def _segments(example: Example) -> list[Example]:
    edges = [*example["boundary_labels"].nonzero().flatten().tolist(), _size(example)]
    return [_part(example, first, after) for first, after in pairwise(edges)]


def _joined(segments: list[Example]) -> Example:
    """A document of its own."""
    width = max(segment["heading_labels"].shape[1] for segment in segments)
    for segment in segments:
        words = segment["heading_labels"]
        segment["heading_labels"] = torch.nn.functional.pad(words, (0, width - words.shape[1]), value=-1)
    joined = {name: torch.cat([segment[name] for segment in segments]) for name in segments[0] if name != "cues"}
    flags = joined["flags"]
    flags[flags[:, 0] == 1, 2] = 0
    flags[:, :2] = 0
    if flags[:, 2].any():  # unlike captions, it has paragraphs
        flags[joined["boundary_labels"] == 1, 2] = 1
    flags[0, 0] = flags[0, 2] = flags[-1, 1] = 1
    flags[:, 3] = flags[:, 2].roll(-1)
    return joined
