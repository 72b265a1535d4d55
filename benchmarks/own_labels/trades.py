"""The five corpora, and how an answer is scored."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from train_scripts.corpora.splits import Split
from train_scripts.fitting.labelled_documents import LabelledDocument, labelled_document

from ..store import Scores, Store


class Trade(NamedTuple):
    """`given` is how many documents `fit` gets, and `tested` how many of the test split's are scored, if not all."""

    task: str
    given: int
    tested: int | None = None


TRADES = {
    "clinical_notes": Trade("sections", 5),
    "wiki_disease": Trade("sections", 5, 30),
    "veterans": Trade("roles", 2),
    "peer_reviews": Trade("roles", 10),
    "nicta_piboso": Trade("roles", 10, 120),
}
# Model-written.
DESCRIPTIONS = {
    "veterans": {
        "citation": "a citation of a statute, a regulation or a case",
        "evidence": "what a medical record, an examination or a witness says",
        "finding": "the board finds that a fact is or is not established",
        "legal rule": "a general rule of law on what a claim requires",
        "reasoning": "the board weighs how credible and probative the evidence is",
        "other": "a heading or a procedural remark",
    },
    "peer_reviews": {
        "recap": "a summary of what the paper does",
        "strength": "praise for the paper",
        "weakness": "criticism of the paper, or a flaw in it",
        "todo": "a request or a suggestion that the authors should change something",
        "structure": "a heading or a label in the review",
        "other": "a remark on something else",
    },
    "nicta_piboso": {
        "background": "what was known before, and why the study matters",
        "population": "who took part in the study",
        "intervention": "the treatment that was given",
        "outcome": "the results and the conclusions",
        "study design": "the type of study, such as a randomised trial",
        "other": "a heading, the aim, or a detail of the method",
    },
}


def short_name(label: str) -> str:
    return label.removeprefix("disease.")


def documents_of(split: Split, task: str, count: int | None) -> list[LabelledDocument]:
    names, rows = list(map(short_name, split.labels)), []
    for row in split.rows[:count]:
        if "labels" in row:
            rows.append({**row, "labels": [names[id_] for id_ in row["labels"]]})
        else:
            sections = [
                {**section, "label": None if section["label"] is None else names[section["label"]]}
                for section in row["sections"]
            ]
            rows.append({**row, "sections": sections})
    return [labelled_document(row, task) for row in rows]


def held_out(store: Store, corpus: str) -> list[LabelledDocument]:
    return documents_of(store.splits(corpus)["test"], TRADES[corpus].task, TRADES[corpus].tested)


def score_labels(wanted: Sequence[str | None], found: Sequence[str]) -> Scores:
    """By sentence. Macro-F1 is over the labels that the reference has."""
    pairs = [(own, theirs) for own, theirs in zip(wanted, found, strict=True) if own]
    given, answered = (Counter(own) for own in zip(*pairs, strict=True))
    right = Counter(own for own, theirs in pairs if own == theirs)
    macro = fmean(2 * right[label] / (given[label] + answered[label]) for label in given)
    return {"accuracy": right.total() / len(pairs), "macro_f1": macro}


def labels_in(documents: Sequence[LabelledDocument]) -> list[str | None]:
    return [label for document in documents for label in document.labels]
