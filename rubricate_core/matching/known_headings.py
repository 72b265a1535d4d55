"""What the text under common headings is like, and where in a document it stands. A name like one learns from that."""

from functools import cache

import numpy as np
import safetensors.numpy

from rubricate_core.ready.manifests import HEADINGS_FILE
from rubricate_core.task import softmax

from .meanings import unit

PLACES, SHARED_WEIGHT = 6, 0.7
# A heading counts from this likeness on. "History" must say nothing of "past medical history".
LEAST_LIKENESS = 0.8
_LEAST_PLACE_SHARE = 0.05


def sentence_traits(vectors: np.ndarray) -> np.ndarray:
    """For a document's sentences: their vectors less what all share, and their shares of the `PLACES`."""
    distances = (np.arange(len(vectors))[:, None] + 0.5) / len(vectors) * (PLACES - 1) - np.arange(PLACES)
    return np.concatenate([vectors - SHARED_WEIGHT * vectors.mean(0), softmax(-(distances**2))], 1, dtype=np.float32)


def heading_weights(names: np.ndarray, headings: np.ndarray) -> np.ndarray:
    return ((names @ headings.T - LEAST_LIKENESS).clip(min=0) / (1 - LEAST_LIKENESS)) ** 2


@cache
def _stored() -> dict[str, np.ndarray]:
    """Each heading's vector, the mean traits of its text in 127ths, and how many documents had it."""
    stored = {name: own.astype(np.float32) for name, own in safetensors.numpy.load_file(HEADINGS_FILE).items()}
    return {**stored, "headings": unit(stored["headings"]), "traits": stored["traits"] / 127}


def heading_evidence(names: np.ndarray, vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Twice (sentences, names): how like the text under such a heading each sentence is, and how like its place."""
    stored, traits = _stored(), sentence_traits(vectors)
    weights, usual = heading_weights(names, stored["headings"]) * stored["counts"], stored["usual"]
    expected = (weights @ stored["traits"] + usual) / (weights.sum(1, keepdims=True) + 1)
    odds = (expected[:, -PLACES:] + _LEAST_PLACE_SHARE) / (usual[-PLACES:] + _LEAST_PLACE_SHARE)
    return unit(traits[:, :-PLACES]) @ (expected - usual)[:, :-PLACES].T, traits[:, -PLACES:] @ np.log(odds).T
