"""What the model says of one document's sentences, as numpy arrays. Shapes: S sentences, E topic embedding."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rubricate_core.task import sigmoid, softmax

# All of a long document's probabilities would take several times the memory of its embeddings.
_SENTENCES_AT_ONCE = 2048


class OutputLayer(NamedTuple):
    weight: np.ndarray
    bias: np.ndarray


@dataclass(frozen=True)
class SentenceScores:
    """
    Args:
        forward, backward: (S, E).
        boundary_logits: (S,), whether each sentence opens a section.
        cut_logits: (S, 2), whether it opens a subsection, and a paragraph.
        are_logits: Both embeddings add up to the topics' logits, as a probe's do.
        topic_evidence: (S, labels), what written headings add to the topics' logits.
        named: (S, labels), the probabilities of a user's own labels, which take the place of the model's.
        named_share: From a model that gives a topic only where it is likely to be right: how much has one.
    """

    forward: np.ndarray
    backward: np.ndarray
    topic_layer: OutputLayer | None = None
    heading_layer: OutputLayer | None = None
    boundary_logits: np.ndarray | None = None
    cut_logits: np.ndarray | None = None
    are_logits: bool = False
    topic_evidence: np.ndarray | None = None
    named: np.ndarray | None = None
    named_share: float | None = None

    def embeddings(self, part: slice) -> np.ndarray:
        return np.add(self.forward[part], self.backward[part], dtype=np.float32) / 2

    def headings(self, part: slice) -> np.ndarray:
        return sigmoid(self._logits(self.heading_layer, part))

    def topics(self, part: slice) -> np.ndarray:
        """The topic classes' probabilities, or the heading words' if the model has no classes."""
        if self.topic_layer is None and not self.are_logits:
            return self.headings(part)
        logits = self._logits(self.topic_layer, part)
        return softmax(logits if self.topic_evidence is None else logits + self.topic_evidence[part])

    def labels(self, part: slice) -> np.ndarray:
        return self.topics(part) if self.named is None else self.named[part]

    @property
    def chances(self) -> np.ndarray:
        """That each sentence opens a section."""
        return np.zeros(len(self.forward)) if self.boundary_logits is None else sigmoid(self.boundary_logits)

    def means(self, values: Callable[[slice], np.ndarray], starts: Sequence[int]) -> np.ndarray:
        """Of `embeddings`, `headings` or `labels`, over each of the sections that open at `starts`."""
        count, edges, sums = len(self.forward), np.array(starts), None
        for offset in range(0, count, _SENTENCES_AT_ONCE):
            block = values(slice(offset, offset + _SENTENCES_AT_ONCE))
            sums = np.zeros((len(edges), block.shape[1]), np.float32) if sums is None else sums
            first, after = int(edges.searchsorted(offset, "right")) - 1, edges.searchsorted(offset + len(block))
            for section, rows in enumerate(np.split(block, edges[first + 1 : after] - offset), start=first):
                sums[section] += rows.sum(0)
        assert sums is not None
        sums /= np.diff(edges, append=count)[:, None]
        return sums

    def _logits(self, layer: OutputLayer | None, part: slice) -> np.ndarray:
        both = np.add(self.forward[part], self.backward[part], dtype=np.float32)
        return both if layer is None else both @ layer.weight.T + layer.bias
