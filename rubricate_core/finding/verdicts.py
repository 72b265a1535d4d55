"""Rank a document's passages for one label, and say how far the best can be trusted. Shapes: P passages."""

from typing import NamedTuple

import numpy as np

from rubricate_core.matching.evidence import BM25, COSINE, FIRST_OF_HEADING, TELLING_WORDS, WORST_WORD, Evidence
from rubricate_core.matching.fitted_layers import Weights, run_layers
from rubricate_core.matching.meanings import ENGLISH, MULTILINGUAL
from rubricate_core.matching.probe import Tally
from rubricate_core.task import sigmoid

FOUND, UNSURE, ABSENT = STATUSES = ("found", "unsure", "absent")
# Chosen on validation, for a label with so many examples: the least chance that a found passage is right, and the
# greatest that an absent label has any. The fewer examples, the more a label may differ from what the matcher knows.
_EXAMPLES, _LEAST_RIGHT, _MOST_PRESENT = (2, 10, 100), (0.73, 0.66, 0.6), (0.1, 0.14, 0.3)
_LEAST_RIGHT_BY_NAME, _MOST_PRESENT_BY_NAME = {ENGLISH: 0.6, MULTILINGUAL: 0.8}, 0.18
# In other text than agreements the chances mean less. So each bound holds only for a label whose own examples bear it
# out: enough had a right passage first, or few enough had any.
_LEAST_RIGHT_ELSEWHERE, _LEAST_HITS, _MOST_PRESENT_ELSEWHERE = 0.8, 0.8, 0.08
_MOST_USUAL = 0.35
_LEAST_RIGHT_WITHOUT_HEADING = 0.92
_SAME_WORD, _SAME_HEADING = 0.95, 0.7
_NEIGHBOURHOODS = (1, 4)
_LEAST_DEVIATION, _LEAST_LOG_SHARE = 0.02, -12.0


class Taught(NamedTuple):
    """A probe's score for each passage, and its tally for the label."""

    scores: np.ndarray
    tally: Tally


class Verdict(NamedTuple):
    """`order` has the passages, best first, and `chances` how likely each of those is to be right."""

    status: str
    order: np.ndarray
    chances: np.ndarray
    presence: float


def ranking_inputs(evidence: Evidence, label: int) -> np.ndarray:
    """Each trait as it is, beside the document's best and beside its usual; and the same subject nearby."""
    traits = evidence.traits[label]
    centred = traits - traits.mean(0)
    nearby = [local_means(centred[:, [TELLING_WORDS, COSINE]], reach) for reach in _NEIGHBOURHOODS]
    standard = centred / (traits.std(0) + _LEAST_DEVIATION)
    return np.hstack([traits, traits - traits.max(0), standard, *nearby, evidence.forms])


def local_means(values: np.ndarray, reach: int) -> np.ndarray:
    sums, width = np.pad(values, ((reach + 1, reach), (0, 0)), mode="edge").cumsum(0), 2 * reach + 1
    return (sums[width:] - sums[:-width]) / width


def log_shares(scores: np.ndarray) -> np.ndarray:
    return (scores - np.logaddexp.reduce(scores)).clip(min=_LEAST_LOG_SHARE)


def right_inputs(evidence: Evidence, label: int, shares: np.ndarray) -> np.ndarray:
    return np.column_stack([evidence.traits[label], evidence.forms, _standing(evidence, label, shares)])


def presence_inputs(evidence: Evidence, label: int, shares: np.ndarray) -> np.ndarray:
    """Fewer, since with more it does worse for labels that it has not seen."""
    traits = evidence.traits[label]
    return np.hstack(
        [traits[:, [BM25, TELLING_WORDS]], traits[:, FIRST_OF_HEADING:], _standing(evidence, label, shares)]
    )


def _standing(evidence: Evidence, label: int, shares: np.ndarray) -> np.ndarray:
    return np.column_stack([np.tile(evidence.label_traits[label], (len(shares), 1)), shares, _leads(shares)])


def _leads(scores: np.ndarray) -> np.ndarray:
    """Over the best of the others."""
    second, best = np.sort(np.append(scores, scores.min()))[-2:]
    return (scores - np.where(scores == best, second, best)).clip(-4, 4)


VERDICTS = {"presence": presence_inputs, "right": right_inputs}


def by_name(weights: Weights, evidence: Evidence, label: int) -> tuple[np.ndarray, np.ndarray]:
    """Each passage's log share, and (P, 2) logits: that the document has an answer, were this its first passage; and
    that the passage is right.
    """
    shares = log_shares(run_layers(weights, f"{evidence.language}.rank", ranking_inputs(evidence, label))[:, 0])
    logits = (
        run_layers(weights, f"{evidence.language}.{name}", inputs(evidence, label, shares))
        for name, inputs in VERDICTS.items()
    )
    return shares, np.hstack(list(logits))


def taught_inputs(shares: np.ndarray, logits: np.ndarray, taught: Taught) -> np.ndarray:
    """A probe's scores are the lower, the fewer examples it had. Those examples' own scores give the scale."""
    scores, (count, present, right, other, _) = taught.scores, taught.tally
    usual_right, usual_other = right / max(present, 1), other / max(count, 1)
    scaled = (scores - usual_other) / (abs(usual_right - usual_other) + 0.1)
    odds = np.log((present + 1) / (count - present + 1))
    overall = [np.log1p(count), np.log1p(present), odds, usual_right, usual_other]
    columns = [scores, np.log(scores.clip(min=0) + 0.03), scaled, _leads(scores), shares, logits]
    return np.column_stack([*columns, np.broadcast_to(overall, (len(scores), len(overall)))])


def by_examples(weights: Weights, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """As `by_name`, from `taught_inputs`."""
    shares = log_shares(run_layers(weights, "taught.rank", inputs)[:, 0])
    return shares, np.hstack(
        [run_layers(weights, f"taught.{name}", taught_verdict_inputs(inputs, shares)) for name in VERDICTS]
    )


def taught_verdict_inputs(inputs: np.ndarray, shares: np.ndarray) -> np.ndarray:
    return np.column_stack([inputs, shares, _leads(shares)])


def judge(weights: Weights, evidence: Evidence, label: int, taught: Taught | None = None) -> Verdict:
    shares, logits = by_name(weights, evidence, label)
    if taught is not None and taught.tally.present:
        shares, logits = by_examples(weights, taught_inputs(shares, logits, taught))
        least_right, most_present = _bounds_by_examples(evidence, taught.tally)
    else:
        least_right, most_present = _bounds_by_name(evidence, label, int(shares.argmax()))
    order = np.argsort(-shares, kind="stable")
    presence = float(sigmoid(logits[order[0], 0]))
    chances = np.minimum.accumulate(sigmoid(logits[order, 1])).clip(max=presence)
    status = FOUND if chances[0] > least_right else ABSENT if presence < most_present else UNSURE
    return Verdict(status, order, chances, presence)


def _bounds_by_examples(evidence: Evidence, tally: Tally) -> tuple[float, float]:
    if evidence.is_agreement:
        least_right, most_present = (np.interp(tally.examples, _EXAMPLES, own) for own in (_LEAST_RIGHT, _MOST_PRESENT))
        return float(least_right), float(most_present)
    # Both shares lean to doubt while there are few examples.
    is_found_well = (tally.hits + 0.5) / (tally.present + 1.5) >= _LEAST_HITS
    is_rare = (tally.present + 1) / (tally.examples + 2) < _MOST_USUAL
    return _LEAST_RIGHT_ELSEWHERE if is_found_well else 1, _MOST_PRESENT_ELSEWHERE if is_rare else 0


def _bounds_by_name(evidence: Evidence, label: int, best: int) -> tuple[float, float]:
    """Likeness alone shows the subject, and not the answer. So a name is found by a heading, or else only by all its
    words and a high score. It is never absent where a passage has all its words. Nor is it outside agreements, where
    an answer is often quite unlike its name, as "supported by a scholarship" is unlike "funding".
    """
    traits, least_right = evidence.traits[label], _LEAST_RIGHT_BY_NAME[evidence.language]
    has_words = traits[:, WORST_WORD] > _SAME_WORD
    if traits[best, FIRST_OF_HEADING + 1] <= _SAME_HEADING:
        least_right = _LEAST_RIGHT_WITHOUT_HEADING if has_words[best] else 1
    return least_right, _MOST_PRESENT_BY_NAME if evidence.is_agreement and not has_words.any() else 0
