"""What the matcher learns from: contracts with their kinds of clause, and articles with their headings as labels."""

import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from dataset_scripts import load_corpus
from dataset_scripts.schema import HEADING_SEPARATOR
from rubricate_core.finding.example_files import read_examples
from rubricate_core.matching.evidence import Evidence, gather_evidence
from rubricate_core.matching.meanings import ENGLISH, meanings
from rubricate_core.matching.passages import cut_passages, right_passages
from rubricate_core.matching.probe import Lesson, Terms
from rubricate_core.ready.sources import HubOptions
from rubricate_core.sections.outline import Outline
from rubricate_core.text.split_document import as_document

from .clause_kinds import CLAUSE_KINDS, TRANSLATED_KINDS

_HEADED = {
    ENGLISH: ("legal", "guidance", "statutes", "papers", "wiki_general", "wiki_disease", "textbooks", "manuals"),
    "multilingual": ("legal", "manuals", "wiki_german", "wiki_japanese"),
}
_CHARS_A_CORPUS, _LABELS_A_DOCUMENT, _FOREIGN_CONTRACTS = 130_000, 10, 24
# Another document's heading is taken to be absent if none of this one's is so like it.
_MOST_LIKENESS = 0.6

Spans = list[tuple[int, int]]


class Question(NamedTuple):
    """`kind` is a kind of clause, or empty for a heading."""

    kind: str
    text: str
    answers: Spans


@dataclass(frozen=True)
class Case:
    """One document. `is_right` is (questions, passages)."""

    questions: list[Question]
    evidence: Evidence
    terms: Terms
    is_right: np.ndarray

    @classmethod
    def of(cls, text: str, questions: list[Question], language: str) -> "Case":
        passages, labels = cut_passages(Outline(as_document(text))), [question.text for question in questions]
        evidence = gather_evidence(meanings(HubOptions()), text, passages, labels, language)
        is_right = np.array([right_passages(passages, question.answers) for question in questions])
        return cls(questions, evidence, Terms.of(text, passages), is_right)

    @property
    def lesson(self) -> Lesson:
        kinds = (question.kind for question in self.questions)
        return Lesson(self.terms, self.evidence.vectors, dict(zip(kinds, self.is_right, strict=True)))


def contract_cases(file: Path, language: str) -> list[Case]:
    """The first questions are the kinds' bare names."""
    forms = [(kind, kind) for kind in CLAUSE_KINDS]
    if language == ENGLISH:
        forms += [(kind, f"{kind}: {description}") for kind, (description, _) in CLAUSE_KINDS.items()]
        forms += [(kind, question) for kind, (_, question) in CLAUSE_KINDS.items()]
    else:
        forms += [(kind, name) for kind, names in TRANSLATED_KINDS.items() for name in names]
    examples = read_examples(file).documents[: None if language == ENGLISH else _FOREIGN_CONTRACTS]
    return [
        Case.of(one.document.text, [Question(kind, text, one.answers.get(kind, [])) for kind, text in forms], language)
        for one in examples
    ]


def heading_cases(data_dir: Path, language: str, split: str = "train") -> Iterator[Case]:
    """One document in four shows its headings."""
    table = meanings(HubOptions())
    for corpus in _HEADED[language]:
        rows, generator = headed_rows(data_dir, corpus, language, split), random.Random(corpus)
        pool = sorted({heading for row in rows for heading in written_out(row, False)[1]})
        for number, row in enumerate(within(rows, _CHARS_A_CORPUS // (1 if language == ENGLISH else 3))):
            text, parts = written_out(row, not number % 4)
            own = [name for name, spans in parts.items() if sum(end - start for start, end in spans) < 0.3 * len(text)]
            own, others = generator.sample(own, min(len(own), _LABELS_A_DOCUMENT)), generator.sample(pool, 30)
            likeness = (table.vectors(others) @ table.vectors(list(parts)).T).max(1)
            absent = [name for name, value in zip(others, likeness, strict=True) if value < _MOST_LIKENESS][: len(own)]
            if own:
                yield Case.of(text, [Question("", name, parts.get(name, [])) for name in (*own, *absent)], language)


def headed_rows(data_dir: Path, corpus: str, language: str, split: str) -> list[dict[str, Any]]:
    """Of moderate length, shuffled."""
    is_foreign = corpus in ("wiki_german", "wiki_japanese")
    rows = [
        row
        for row in load_corpus(corpus, data_dir / corpus)[split].to_list()
        if (row.get("language", "en") == "en" and not is_foreign) == (language == ENGLISH)
        and 2000 < len(row["text"]) < 20_000
        and len(row["sections"]) > 3
    ]
    random.Random(corpus).shuffle(rows)
    return rows


def within(rows: Iterable[Mapping[str, Any]], chars: int) -> Iterator[Mapping[str, Any]]:
    for row in rows:
        yield row
        if (chars := chars - len(row["text"])) <= 0:
            break


def written_out(row: Mapping[str, Any], with_headings: bool) -> tuple[str, dict[str, Spans]]:
    """An article's text, and what lies under each heading."""
    text, parts, above = "", dict[str, Spans](), list[str]()
    for section in row["sections"]:
        path: Sequence[str] = [name.lstrip("0123456789. ") for name in section["heading"].split(HEADING_SEPARATOR)]
        path, start = [name for name in path if any(map(str.isalpha, name))], len(text)
        for depth, name in enumerate(path if with_headings else ()):
            text += f"{'#' * (depth + 1)} {name}\n\n" * (above[: depth + 1] != path[: depth + 1])
        text, above = text + row["text"][section["start"] : section["end"]].strip() + "\n\n", list(path)
        for name in path:
            parts.setdefault(name, []).append((start, len(text)))
    return text, parts
