"""The two shapes of a corpus.

abstracts: id, sentences, labels
articles:  id, title, text, sections [{start, end, heading, label}]
"""

from collections.abc import Iterable, Sequence
from typing import Any, Literal

from datasets import ClassLabel, Dataset, Features, List, Value

Row = dict[str, Any]
Kind = Literal["abstracts", "articles"]

SPLITS = ("train", "validation", "test")
HEADING_SEPARATOR = " | "


class CorpusError(ValueError):
    """A corpus cannot be found, fetched or read. The message says where and why."""


def corpus_features(kind: Kind, labels: Sequence[str]) -> Features:
    label = ClassLabel(names=list(labels)) if labels else Value("string")
    if kind == "abstracts":
        return Features({"id": Value("string"), "sentences": List(Value("string")), "labels": List(label)})
    section = {"start": Value("int64"), "end": Value("int64"), "heading": Value("string"), "label": label}
    return Features(
        {"id": Value("string"), "title": Value("string"), "text": Value("string"), "sections": List(section)}
    )


def corpus_kind(dataset: Dataset) -> Kind:
    return "articles" if "sections" in dataset.features else "abstracts"


def label_names(dataset: Dataset) -> list[str]:
    """The names behind a split's label ids; empty for articles that have only headings."""
    features = dataset.features
    label = features["sections"].feature["label"] if "sections" in features else features["labels"].feature
    return list(getattr(label, "names", []))


def row_labels(record: Row) -> list[str]:
    labels = record["labels"] if "labels" in record else (section["label"] for section in record["sections"])
    return [label for label in labels if label]


def labels_in(records: Iterable[Row]) -> list[str]:
    return sorted({label for record in records for label in row_labels(record)})
