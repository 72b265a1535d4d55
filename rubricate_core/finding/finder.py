"""For one document and each label: the best passages, and whether one of them answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NotRequired, TypedDict

import numpy as np

from rubricate_core.matching.evidence import Evidence, gather_evidence, label_texts
from rubricate_core.matching.fitted_layers import shipped_weights
from rubricate_core.matching.meanings import ENGLISH, Meanings
from rubricate_core.matching.passages import Passage, cut_passages
from rubricate_core.matching.probe import Probe, Terms
from rubricate_core.ready.manifests import MATCHER_FILE
from rubricate_core.sections.outline import Outline
from rubricate_core.text.split_document import SplitDocument

from .verdicts import ABSENT, FOUND, UNSURE, Taught, Verdict, judge


class Finding(TypedDict):
    """`docs/finding.md` says what each holds."""

    label: str
    status: str
    score: float
    passages: list[dict[str, Any]]
    decided_by: NotRequired[str]


@dataclass
class Reading:
    """A document's passages, with the evidence for each label."""

    outline: Outline
    passages: list[Passage]
    # For each label, the evidence in its language and its place there.
    evidence: dict[str, tuple[Evidence, int]]

    @cached_property
    def terms(self) -> Terms:
        return Terms.of(self.outline.document.text, self.passages)

    def verdict(self, label: str, probe: Probe | None, scores: np.ndarray | None = None) -> Verdict:
        """`scores` stand in for the probe's own."""
        (evidence, place), taught = self.evidence[label], None
        if probe and label in probe.labels and probe.language == evidence.language:
            scores = probe.scores(label, self.terms, evidence.vectors) if scores is None else scores
            taught = Taught(scores, probe.tally(label))
        return judge(shipped_weights(MATCHER_FILE), evidence, place, taught)

    def passage(self, start: int, end: int, score: float) -> dict[str, Any]:
        text, path = self.outline.document.text[start:end], self.outline.path(start)
        return {
            "text": text,
            "start": start,
            "end": end,
            "score": score,
            "path": path,
            **self.outline.place(start, end),
        }


def read_document(
    meanings: Meanings, document: SplitDocument, labels: Mapping[str, str], languages: Mapping[str, str]
) -> Reading:
    """`languages` has those in which labels were learnt. The multilingual encoder reads what the English one cannot."""
    outline, own_language = Outline(document), meanings.language(document.text)
    passages, by_language = cut_passages(outline), dict[str, dict[str, str]]()
    evidence: dict[str, tuple[Evidence, int]] = {}
    for name, text in zip(labels, label_texts(labels), strict=True):
        language = (own_language == ENGLISH and languages.get(name)) or meanings.language(document.text, [text])
        by_language.setdefault(language, {})[name] = text
    for language, texts in by_language.items():
        gathered = gather_evidence(meanings, document.text, passages, list(texts.values()), language)
        evidence |= {name: (gathered, place) for place, name in enumerate(texts)}
    return Reading(outline, passages, evidence)


def find_in(
    meanings: Meanings,
    document: SplitDocument,
    labels: Mapping[str, str],
    probe: Probe | None,
    top_k: int,
    settled: Mapping[str, Sequence[tuple[int, int]]],
) -> list[Finding]:
    """`settled` has a person's own answers for this very document, which stand."""
    if not document.spans:  # it may be a scan, or a reference without its text
        return [Finding(label=label, status=UNSURE, score=0.0, passages=[]) for label in labels]
    reading = read_document(meanings, document, labels, dict.fromkeys(probe.labels, probe.language) if probe else {})
    findings = []
    for label in labels:
        verdict = reading.verdict(label, probe)
        best = zip(verdict.order[:top_k].tolist(), verdict.chances.tolist(), strict=False)
        passages = [
            reading.passage(reading.passages[at].start, reading.passages[at].end, chance) for at, chance in best
        ]
        finding = Finding(label=label, status=verdict.status, score=passages[0]["score"], passages=passages)
        if label in settled:
            marked = [reading.passage(start, end, 1.0) for start, end in settled[label]]
            others = [one for one in passages if all(one["end"] <= a or b <= one["start"] for a, b in settled[label])]
            finding = decided(finding, marked, others, "examples")
            del finding["passages"][max(top_k, len(marked)) :]
        findings.append(finding)
    return findings


def decided(finding: Finding, chosen: list[dict[str, Any]], others: list[dict[str, Any]], decider: str) -> Finding:
    """With the passages that someone else has chosen first. None means that there is no answer."""
    if not chosen and decider == "examples":
        others = [{**passage, "score": 0.0} for passage in others]
    passages, status = [*chosen, *others], FOUND if chosen else ABSENT
    return Finding(
        label=finding["label"], status=status, score=passages[0]["score"], passages=passages, decided_by=decider
    )
