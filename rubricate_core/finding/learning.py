"""Learn labels from examples, and check what was learnt on each example in turn."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rubricate_core.matching.meanings import ENGLISH, MULTILINGUAL, Meanings
from rubricate_core.matching.passages import right_passages
from rubricate_core.matching.probe import Lesson, Probe, solve_probe, tally_of

from .examples import Example, Examples
from .finder import Reading, read_document
from .verdicts import ABSENT, FOUND, UNSURE

_FOREIGN_SHARE = 0.1
OUTCOMES = ("present", "found", "found wrongly", "unsure", "absent", "missed")


@dataclass(frozen=True)
class Learnt:
    probe: Probe
    readings: list[Reading]
    lessons: list[Lesson]
    checks: list[dict[str, np.ndarray]]

    def outcomes(self) -> dict[str, dict[str, int]]:
        """For each label, the examples' `OUTCOMES`, each by what the other examples teach."""
        counts = {label: Counter[str]() for label in self.probe.labels}
        for reading, lesson, scores in zip(self.readings, self.lessons, self.checks, strict=True):
            for label, is_right in lesson.answers.items():
                without = replace(self.probe, tallies=self.probe.tallies - tally_of(scores[label], is_right))
                verdict = reading.verdict(label, without, scores[label])
                counts[label].update(_outcomes(verdict.status, is_right[verdict.order]))
        return {label: {name: count[name] for name in OUTCOMES} for label, count in counts.items()}


def _outcomes(status: str, is_right: np.ndarray) -> Iterator[str]:
    yield from ["present"] * bool(is_right.any())
    is_wrong = not is_right[0] if status == FOUND else is_right.any()
    yield {FOUND: "found wrongly", ABSENT: "missed", UNSURE: UNSURE}[status] if is_wrong else status


def learn(
    meanings: Meanings,
    examples: Examples,
    base: Probe | None = None,
    progress: Callable[[Any], Iterable[Any]] = iter,
) -> Learnt:
    documents = [example for example in examples.documents if example.document.spans and example.answers]
    if not documents:
        raise ValueError("The examples settle no label in any document, so there is nothing to learn from.")
    foreign = sum(meanings.language(example.document.text) != ENGLISH for example in documents)
    language = base.language if base else MULTILINGUAL if foreign > _FOREIGN_SHARE * len(documents) else ENGLISH
    labels = {name: text or (base.labels.get(name, "") if base else "") for name, text in examples.labels.items()}
    readings, lessons = [], []
    for example in progress(list(merged_copies(documents).values())):
        reading = read_document(meanings, example.document, labels, dict.fromkeys(labels, language))
        evidence, _ = next(iter(reading.evidence.values()))
        if evidence.language == language:
            answers = {name: right_passages(reading.passages, spans) for name, spans in example.answers.items()}
            readings.append(reading)
            lessons.append(Lesson(reading.terms, evidence.vectors, answers))
    if not lessons:
        raise ValueError("The model knows only English, and no example is in English. Leave the model out.")
    probe, checks = solve_probe(labels, language, lessons, base)
    return Learnt(probe, readings, lessons, checks)


def merged_copies(documents: Iterable[Example]) -> dict[str, Example]:
    """By their texts. Where a document comes twice, its later answers stand, but not against confirmed ones."""
    merged: dict[str, Example] = {}
    for later in documents:
        earlier = merged.get(later.document.text, later)
        confirmed = {**earlier.confirmed, **later.confirmed}
        answers = {**earlier.answers, **later.answers, **confirmed}
        merged[later.document.text] = Example(later.document, answers, answers.keys() - confirmed.keys())
    return merged
