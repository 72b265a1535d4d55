"""A corpus split as plain rows."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any

from datasets import Dataset

from dataset_scripts import CorpusError, corpus_kind, label_names

from ..articles import Article, without_line_breaks

logger = logging.getLogger(__name__)

# Applies a function over a list of documents, and returns one result each, in order.
MapDocuments = Callable[[Callable[[list[Any]], list[Any]], list[Any]], list[Any]]


@dataclass(frozen=True)
class Split:
    rows: list[dict[str, Any]]
    labels: list[str]

    @classmethod
    def of(cls, dataset: Dataset, limit: int | None = None, leave_out_ids: Sequence[str] | None = None) -> "Split":
        rows = [row for row in dataset.to_list() if not any(fnmatchcase(row["id"], own) for own in leave_out_ids or ())]
        rows = rows[:limit]
        if corpus_kind(dataset) == "articles":
            usable = [row for row in rows if row["sections"] and row["text"].strip()]
            if len(usable) < len(rows):
                logger.warning("Leaving out %d articles that have no text or no sections.", len(rows) - len(usable))
            rows = usable
        if not rows:
            raise CorpusError("A split of the corpus has no documents with text and labels.")
        return cls(rows, label_names(dataset))

    @cached_property
    def articles(self) -> list[Article]:
        return [Article.of(row) for row in self.rows]

    def without_line_breaks(self) -> "Split":
        return Split([without_line_breaks(row) for row in self.rows], self.labels)


def accepted_labels(row: dict[str, Any]) -> list[list[int]]:
    """For each sentence of an abstract, all the labels that would be right."""
    return row.get("accepted_labels") or [[label] for label in row["labels"]]


def in_this_process(function: Callable[[list[Any]], list[Any]], documents: list[Any]) -> list[Any]:
    return function(documents)
