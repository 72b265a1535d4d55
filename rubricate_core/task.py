"""What the tasks share: all that happens before and after a network, whichever way it is run."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set, Sized
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar

import numpy as np

from .checks import check_count
from .text.groups import batch_by_length
from .text.split_document import EXPECTED_DOCUMENT, SplitDocument, as_batch_item, as_document, is_document

ROLES_TASK, SECTIONS_TASK, FIND_TASK = "sequential-sentence-classification", "topic-segmentation", "passage-finding"
# In place of a count.
ALL = "all"

Result = list[Any]
# One document's inputs to a network, and its outputs.
Features = dict[str, Any]
Scores = dict[str, np.ndarray]
# Runs a network on a batch. Each output has a row a document, which may be padded.
Network = Callable[[list[Features]], Mapping[str, np.ndarray]]


class Stages:
    """The stages whose code does not travel with a saved model. The installed package has them."""

    def read_path(self, path: os.PathLike[str], full_text: bool) -> Any:
        raise _not_installed("Reading a file")

    def read_docling(self, exported: dict[str, Any]) -> Any:
        raise _not_installed("A DoclingDocument")

    def match_labels(self, outline: Any, chances: np.ndarray, labels: Mapping[str, str]) -> np.ndarray:
        """(sentences, labels), probabilities. `chances` says how likely each sentence is to open a section."""
        raise _not_installed("candidate_labels")

    def title_writer(self, is_required: bool) -> Any:
        """None where there is no model to write them."""
        if is_required:
            raise _not_installed('titles="generated"')

    def language_model(self, llm: Any) -> Any:
        raise _not_installed("llm")

    def finder(self, config: dict[str, Any], tensors: Mapping[str, np.ndarray]) -> Any:
        raise _not_installed("Finding passages")


def _not_installed(purpose: str) -> TypeError:
    return TypeError(f"{purpose} needs the rubricate package, beside the model's own code.")


@dataclass
class Task:
    """`config` has the attributes of the model's config."""

    config: Any
    stages: Stages = field(default_factory=Stages, kw_only=True)

    name: ClassVar[str]
    options_class: ClassVar[Any]
    reads_full_text: ClassVar[bool]
    # The most padded tokens or sentences in one pass, unless one document has more.
    batch_budget: ClassVar[int]

    @property
    def labels(self) -> list[str]:
        return self.config.labels

    def labels_under(self, options: Any) -> list[str]:
        """Those that results can have."""
        return self.labels

    @property
    def can_explain(self) -> bool:
        return True

    def options(self, given: Mapping[str, Any], are_complete: bool = True) -> Any:
        """Checked. `None` is an option's default. Unless they `are_complete`, a later call may add to them."""
        names = [option.name for option in fields(self.options_class)]
        if unknown := sorted(set(given) - set(names)):
            expected = ", ".join((*names, "batch_size", "num_workers"))
            raise TypeError(f"Unknown argument {', '.join(unknown)} for {self.name}. Expected: {expected}.")
        return self.options_class(**{name: value for name, value in given.items() if value is not None})

    def split(self, item: Any, options: Any) -> SplitDocument:
        """One input, or a cell of a table's column, as sentences."""
        item = self.opened(path := item)
        if isinstance(path, os.PathLike) and isinstance(item, list):
            raise ValueError(
                f"{path} holds records, and not one document. Pass it alone, or as `read_records` gives it."
            )
        if hasattr(item, "reading"):  # a Record
            if item.error:
                raise ValueError(f"The record {item.id} is broken: {item.error}")
            item = item.reading(self.reads_full_text)
        return as_document(as_batch_item(item))

    def opened(self, inputs: Any) -> Any:
        """In place of a path, its document's record, or the list of an export's or a folder's.

        A DoclingDocument becomes a record too.
        """
        is_docling = hasattr(inputs, "export_to_dict") or (isinstance(inputs, dict) and "schema_name" in inputs)
        if not (is_docling or isinstance(inputs, os.PathLike)):
            return inputs
        if is_docling:
            exported = inputs if isinstance(inputs, dict) else inputs.export_to_dict()
            return self.stages.read_docling(exported)
        return self.stages.read_path(inputs, self.reads_full_text)

    def score(self, features: list[Features], network: Network, batch_size: int | None) -> list[Scores]:
        lengths = list(map(self.padded_length, features))
        budget = self.batch_budget if batch_size is None else batch_size * max(lengths, default=0)
        scores: list[Scores] = [{} for _ in features]
        for batch in batch_by_length(lengths, budget, batch_size):
            for name, rows in network([features[index] for index in batch]).items():
                for index, row in zip(batch, rows, strict=True):
                    scores[index][name] = row[: self.own_length(name, features[index])]
        return scores

    def padded_length(self, features: Features) -> int:
        return len(features["sentence_mask"])

    def own_length(self, name: str, features: Features) -> int:
        """How much of the output `name` is a document's own, and not padding."""
        return len(features["sentence_mask"])

    def results(self, documents: Sequence[SplitDocument], scores: Sequence[Scores], options: Any) -> list[Result]:
        """For documents that are not blank."""
        raise NotImplementedError


def answer(work: Task, inputs: Any, label: Callable[[Iterable[Any]], Iterator[Result]], **counts: int | None) -> Any:
    """A pipeline's call: one result for a document, a list for a list, and an iterator for a generator or dataset."""
    check_count("batch_size", counts["batch_size"], optional=True)
    check_count("num_workers", counts["num_workers"], optional=True, minimum=0)
    if is_document(inputs := work.opened(inputs)):
        return next(label([inputs]))
    # A dataset of torch's has a length and items, and is not Iterable.
    is_dataset = any(kind.__module__ == "torch.utils.data.dataset" for kind in type(inputs).__mro__)
    if not is_dataset:
        _check_batch(inputs)
    results = label(inputs)
    return list(results) if isinstance(inputs, Sized) and not is_dataset else results


def each_input(inputs: Any) -> Iterable[Any]:
    return inputs if isinstance(inputs, Iterable) else map(inputs.__getitem__, range(len(inputs)))


def _check_batch(inputs: Any) -> None:
    # A set has no order, and iterating over a table would give its column names.
    if (
        not isinstance(inputs, Iterable)
        or isinstance(inputs, bytes | bytearray | Set)
        or getattr(inputs, "ndim", 1) != 1
    ):
        raise TypeError(f"Expected {EXPECTED_DOCUMENT}, or a list of those; got {type(inputs).__name__}.")


def check_count_or_all(name: str, value: Any, minimum: int = 1) -> None:
    if not (isinstance(value, str) and value == ALL):
        check_count(name, value, optional=True, minimum=minimum)


def rank_labels(probabilities: np.ndarray, labels: Sequence[str], top_k: int | str | None) -> list[Any]:
    """For each row, the best `label` and its `score`; with `top_k`, also the ranked `scores`."""
    best = zip(probabilities.argmax(1).tolist(), probabilities.max(1).tolist(), strict=True)
    results: list[dict[str, Any]] = [{"label": labels[index], "score": score} for index, score in best]
    if top_k:
        orders = np.argsort(-probabilities, axis=1, kind="stable")[:, : None if top_k == ALL else int(top_k)].tolist()
        for result, row, order in zip(results, probabilities.tolist(), orders, strict=True):
            result["scores"] = [{"label": labels[index], "score": row[index]} for index in order]
    return results


def softmax(logits: np.ndarray) -> np.ndarray:
    weights = np.exp(logits - logits.max(-1, keepdims=True))
    return weights / weights.sum(-1, keepdims=True)


def sigmoid(logits: np.ndarray) -> np.ndarray:
    # Beyond this, exp overflows in single precision.
    return 1 / (1 + np.exp(np.minimum(-logits, 80)))
