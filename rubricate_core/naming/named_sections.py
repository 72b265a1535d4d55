"""How likely each of a document's sentences is to have each of a user's names."""

from collections.abc import Mapping

import numpy as np

from rubricate_core.sections.outline import Outline
from rubricate_core.sections.section import is_other
from rubricate_core.task import softmax

from .meanings import Meanings
from .name_evidence import NameMatcher

# What a name must beat. Among many names, one nearly always fits.
_OTHER_LOGIT, _OTHER_A_NAME = 0.7, -0.28
# A heading counts from the first likeness on, and in full from the second.
_HEADING_LIKENESS, _HEADING_WEIGHT = (0.55, 0.9), 9.0
# Its author has called it something else.
_OTHER_HEADING_WEIGHT = 0.5
# So short a sentence may be a heading that runs on in its paragraph, as in "Termination. Either party may".
_RUN_IN_WORDS, _RUN_IN_WEIGHTS = 5, (0.5, 0.3, 0.15)
# The chance that the label is drawn anew: anywhere, at a paragraph, as a share of the model's own, and at a heading.
_ANYWHERE, _AT_PARAGRAPH, _AT_BOUNDARY, _AT_HEADING = 0.005, 0.14, 0.4, 0.95


def label_probabilities(
    meanings: Meanings, outline: Outline, chances: np.ndarray, labels: Mapping[str, str]
) -> np.ndarray:
    """(sentences, labels). The last column is "Other", unless a name says that already."""
    document, opens_paragraph = outline.document, outline.opens_paragraph
    other = next((index for index, name in enumerate(labels) if is_other(name)), len(labels))
    named = {name: own for index, (name, own) in enumerate(labels.items()) if index != other}
    if not named:
        raise ValueError("candidate_labels needs a name beside Other.")
    matcher, sentences = NameMatcher(meanings, named, document.text), document.sentences
    changes = _ANYWHERE + _AT_PARAGRAPH * opens_paragraph + _AT_BOUNDARY * chances

    evidence = matcher.of_sentences(sentences, chances + 0.3 * opens_paragraph)
    by_heading, is_unmatched = _heading_evidence(outline, matcher)
    evidence += by_heading + _run_in_evidence(sentences, matcher, changes)
    for run in outline.heading_runs():
        changes[run.start], changes[run.start + 1 : run.stop + 1] = _AT_HEADING, 1e-9
    for_other = _OTHER_LOGIT + _OTHER_A_NAME * np.log(len(named)) + _OTHER_HEADING_WEIGHT * is_unmatched
    return _smoothed(np.insert(evidence, other, for_other, axis=1), changes).astype(np.float32)


def _fits(matcher: NameMatcher, headings: list[str]) -> np.ndarray:
    low, high = _HEADING_LIKENESS
    return ((matcher.of_headings(headings) - low) / (high - low)).clip(min=0)


def _heading_evidence(outline: Outline, matcher: NameMatcher) -> tuple[np.ndarray | float, np.ndarray]:
    """For each sentence, what the headings above it add; and whether it has some, but none that fits."""
    skipped = int(outline.has_title_heading and len(outline.heading_runs()) > 1)
    paths = [tuple(outline.path(span.start)[skipped:]) for span in outline.document.spans]
    if not (headings := list(dict.fromkeys(heading for path in paths for heading in path))):
        return 0.0, np.zeros(len(paths))
    fits = dict(zip(headings, _fits(matcher, headings), strict=True))
    # The outer one names the whole part, but a good fit inside beats a poor one around it.
    by_path = {
        path: np.max([0 * fits[headings[0]], *(fits[own] * 0.75**depth for depth, own in enumerate(path))], axis=0)
        for path in set(paths)
    }
    found = np.array([by_path[path] for path in paths])
    return _HEADING_WEIGHT * found**2, np.array(list(map(bool, paths))) * (1 - 2 * found.max(1)).clip(min=0)


def _run_in_evidence(sentences: list[str], matcher: NameMatcher, changes: np.ndarray) -> np.ndarray | float:
    """Also raises `changes` there."""
    short = np.array(
        [index for index, text in enumerate(sentences) if text.count(" ") < _RUN_IN_WORDS and len(text) < 60]
    )
    if not len(short):
        return 0.0
    fits = _fits(matcher, [sentences[index] for index in short]).clip(max=1) ** 2
    changes[short] = np.maximum(changes[short], _AT_BOUNDARY * fits.max(1))
    evidence = np.zeros((len(sentences) + len(_RUN_IN_WEIGHTS), fits.shape[1]))
    for distance, weight in enumerate(_RUN_IN_WEIGHTS):
        evidence[short + distance] += _HEADING_WEIGHT * weight * fits
    return evidence[: len(sentences)]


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
