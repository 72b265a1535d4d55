"""How likely each of a document's sentences is to have each of a user's names."""

from collections.abc import Mapping

import numpy as np

from rubricate_core.ready.manifests import NAMING_FILE
from rubricate_core.sections.outline import Outline
from rubricate_core.sections.section import is_other
from rubricate_core.task import sigmoid, softmax

from .fitted_layers import Weights, run_layers, shipped_weights
from .meanings import Meanings
from .name_evidence import NameEvidence, name_evidence

PARTS = ("names", "other", "changes", "doubt")
# Added to those parts' logits, and chosen on validation: a user's names cover more of her text than ours did in
# training, and her trade is less known. Her headings, and the model's boundaries, also say more.
_LEANINGS, _UNMATCHED_HEADING, _BOUNDARY = (0, -0.35, 0, 1.2), 0.9, 0.3
# Without headings, each name beyond the fourth makes it likelier that one fits.
_OTHER_A_NAME, _FEW_NAMES = -0.5, 4
# A short or an unbroken text has little else to show where a label changes.
_CHANGE_IN_FEW_PARAGRAPHS = 2.0


def label_probabilities(
    meanings: Meanings, outline: Outline, chances: np.ndarray, labels: Mapping[str, str]
) -> np.ndarray:
    """(sentences, labels). The last column is "Other", unless a name says that already."""
    other = next((index for index, name in enumerate(labels) if is_other(name)), len(labels))
    named = {name: description for index, (name, description) in enumerate(labels.items()) if index != other}
    if not named:
        raise ValueError("candidate_labels needs a name beside Other.")
    found = chained(
        shipped_weights(NAMING_FILE), name_evidence(meanings, outline, chances, named), outline.follows_heading
    )
    return np.insert(found[:, :-1], other, found[:, -1], axis=1).astype(np.float32)


def chained(weights: Weights, evidence: NameEvidence, follows_heading: np.ndarray) -> np.ndarray:
    """With "Other" last."""
    names, other, changes, doubt = (
        run_layers(weights, part, getattr(evidence, part))[..., 0] + leaning
        for part, leaning in zip(PARTS, _LEANINGS, strict=True)
    )
    other += _UNMATCHED_HEADING * evidence.is_unmatched
    other += _OTHER_A_NAME * np.log(names.shape[1] / _FEW_NAMES) * (1 - evidence.headed_share)
    changes += _BOUNDARY * evidence.log_chances + _CHANGE_IN_FEW_PARAGRAPHS * (not evidence.has_many_paragraphs)
    # At a heading, the label is always drawn anew.
    changes = np.maximum(sigmoid(changes), evidence.opens_heading) * ~follows_heading + 1e-9
    smoothed, doubt = _smoothed(np.column_stack([names, other]), changes.clip(max=1)), sigmoid(doubt)[:, None]
    return (1 - doubt) * smoothed + doubt / smoothed.shape[1]


def _smoothed(evidence: np.ndarray, changes: np.ndarray) -> np.ndarray:
    """Each sentence's probabilities in a chain, in which `changes` is the chance that its label is drawn anew."""
    likelihoods, count = softmax(evidence.astype(np.float64)).clip(min=1e-30), evidence.shape[1]
    ahead, behind, message = np.empty_like(likelihoods), np.ones_like(likelihoods), np.full(count, 1 / count)
    for t, change in enumerate(changes.tolist()):
        message = ((1 - change) * message + change / count) * likelihoods[t]
        ahead[t] = message = message / message.sum()
    for t in range(len(changes) - 1, 0, -1):
        message = behind[t] * likelihoods[t]
        behind[t - 1] = (1 - changes[t]) * message / message.sum() + changes[t] / count
    return ahead * behind / (ahead * behind).sum(1, keepdims=True)
