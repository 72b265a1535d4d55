"""For a model whose labels are an encyclopaedia's headings, and that calls any other text "Other"."""

from collections.abc import Sequence

import numpy as np

from rubricate_core.text.paragraph_spans import is_closed

from .section import OTHER
from .sentence_scores import SentenceScores

# Chosen on validation splits. In less of a document than this, a topic is noise.
_LEAST_NAMED_SHARE, _SENTENCES_TRIED = 0.3, 64
_CHANGE_WEIGHT, _USUAL_CHANGE, _LASTING_SENTENCES = 4.0, 0.1, 3
_LEAST_PROBABILITY, _LEAST_PROSE_SHARE, _DOUBTED = 0.45, 0.5, 0.25


def named_share(scores: SentenceScores, labels: Sequence[str]) -> float:
    """Of a document's sentences, those that have a topic. It is 0 if they are too few to be believed."""
    step = -(-len(scores.forward) // _SENTENCES_TRIED)
    share = 1 - float(scores.topics(slice(None, None, step))[:, labels.index(OTHER)].mean())
    return share if share >= _LEAST_NAMED_SHARE else 0.0


def change_evidence(scores: SentenceScores, share: float) -> np.ndarray:
    """What a sharp and lasting change of topic adds to each sentence's boundary logit."""
    topics = scores.topics(slice(None))
    sums, places = np.pad(topics, ((1, 0), (0, 0))).cumsum(0), np.arange(1, len(topics))

    def change(reach: int) -> np.ndarray:
        before, after = (
            (sums[edge] - sums[places]) / (edge - places)[:, None]
            for edge in (np.maximum(places - reach, 0), np.minimum(places + reach, len(topics)))
        )
        return np.abs(after - before).sum(1) / 2

    evidence = _CHANGE_WEIGHT * ((change(1) * change(_LASTING_SENTENCES)) ** 2 - _USUAL_CHANGE * share)
    return np.append(0, evidence).astype(np.float32)


def without_unlikely(
    probabilities: np.ndarray, labels: Sequence[str], sentences: Sequence[str], firsts: Sequence[int]
) -> np.ndarray:
    """(sections, labels). A section is "Other" unless its topic is clear, and it is prose: any list looks like a cast.

    A document that has no topics is given without its `sentences`.
    """
    is_likely = np.zeros(len(firsts), bool)
    if sentences:
        lengths, are_closed = np.array([(len(sentence), is_closed(sentence)) for sentence in sentences]).T
        is_prose = np.add.reduceat(lengths * (are_closed - _LEAST_PROSE_SHARE), firsts) >= 0
        is_likely = is_prose & (probabilities.max(1) >= _LEAST_PROBABILITY)
    kept = np.where(is_likely, 1, _DOUBTED).astype(np.float32)
    probabilities = probabilities * kept[:, None]
    probabilities[:, labels.index(OTHER)] += 1 - kept
    return probabilities
