"""The base of both pipelines: check the input, batch by length, and answer in input order."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set, Sized
from functools import partial
from typing import Any, ClassVar

import numpy as np
from torch.utils.data import DataLoader, Dataset, IterableDataset
from transformers import Pipeline

from .batching import batch_by_length, in_groups
from .portable_config import check_count
from .private_names import PipelineInternals
from .split_document import EXPECTED_DOCUMENT, as_batch_item, as_document, is_document

Result = list[dict[str, Any]]


class DocumentPipeline(PipelineInternals, Pipeline):
    """Subclasses supply `check_options`, `_padded_length`, `_forward` and `postprocess`."""

    task_name: ClassVar[str]
    option_names: ClassVar[tuple[str, ...]]
    # The most padded tokens or sentences in one forward pass, unless one document has more.
    batch_budget: ClassVar[int]

    model: Any

    def __init__(self, model: Any, **kwargs: Any) -> None:
        model_task = getattr(getattr(model, "config", None), "task", None)
        if model_task != self.task_name:
            hint = f' It is a model for "{model_task}".' if model_task else ""
            raise ValueError(f'The "{self.task_name}" pipeline cannot run a {type(model).__name__}.{hint}')
        if model.processor is None:
            raise ValueError("This model has no processor, so it cannot read text. Set `model.processor`.")
        kwargs.pop("local_files_only", None)  # transformers.pipeline uses it, and passes it on too
        kwargs.setdefault("task", self.task_name)
        kwargs.setdefault("tokenizer", model.processor.tokenizer)
        super().__init__(model.eval(), **kwargs)
        check_count("batch_size", self.defaults()[0], optional=True)

    def check_options(self, options: dict[str, Any]) -> None:
        raise NotImplementedError

    def _padded_length(self, features: dict[str, Any]) -> int:
        raise NotImplementedError

    def _own_length(self, name: str, features: dict[str, Any]) -> int:
        """How much of the output `name` is a document's own, and not padding."""
        return len(features["sentence_mask"])

    def _sanitize_parameters(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        unknown = sorted(set(options) - set(self.option_names))
        if unknown:
            expected = ", ".join((*self.option_names, "batch_size", "num_workers"))
            raise TypeError(f"Unknown argument {', '.join(unknown)} for {self.task_name}. Expected: {expected}.")
        self.check_options(options)
        return {}, {}, options

    def __call__(  # type: ignore[override]
        self, inputs: Any, *, batch_size: int | None = None, num_workers: int | None = None, **options: Any
    ) -> Any:
        """One result for a document, a list for a list, and an iterator for a generator or dataset.

        In a batch, a list of strings is one document's sentences, and a missing value gives `[]`.
        """
        own_batch_size, own_num_workers, own_options = self.defaults()
        *_, options = self._sanitize_parameters(**{**own_options, **options})
        batch_size = own_batch_size if batch_size is None else batch_size
        num_workers = own_num_workers if num_workers is None else num_workers
        check_count("batch_size", batch_size, optional=True)
        check_count("num_workers", num_workers, optional=True, minimum=0)
        prepare: Callable[[Any], dict[str, Any]] = partial(self._prepare_item, **options)

        if is_document(inputs):
            return next(self._answer(iter([prepare(inputs)]), batch_size, options))
        items = _iterate(inputs)
        if num_workers and isinstance(inputs, Sequence | Dataset):
            encode = partial(self._encode_item, **options)
            prepared = iter(DataLoader(inputs, batch_size=None, num_workers=num_workers, collate_fn=encode))  # type: ignore[arg-type]
            results = self._answer(prepared, batch_size, options)
        else:
            results = self._answer(map(prepare, items), batch_size, options)
        return list(results) if isinstance(inputs, Sized) and not isinstance(inputs, Dataset) else results

    def _prepare_item(self, item: Any, **options: Any) -> dict[str, Any]:
        return self.preprocess(as_batch_item(item), **options)

    def _encode_item(self, item: Any, **options: Any) -> dict[str, Any]:
        self._add_features([prepared := self._prepare_item(item, **options)])
        return prepared

    def preprocess(self, input_: Any, **options: Any) -> dict[str, Any]:
        return {"document": as_document(input_)}

    def _add_features(self, group: list[dict[str, Any]]) -> None:
        missing = [item for item in group if item["document"].spans and "features" not in item]
        encoded = self.model.processor.encode_many([item["document"] for item in missing])
        for item, features in zip(missing, encoded, strict=True):
            item["features"] = features

    def _answer(
        self, prepared: Iterator[dict[str, Any]], batch_size: int | None, options: dict[str, Any]
    ) -> Iterator[Result]:
        for group in _in_groups(prepared, batch_size):
            group = list(self.run_model(iter(group), batch_size, explain=bool(options.get("explain"))))
            self.prepare_group([outputs for outputs in group if outputs["document"].spans], options)
            for outputs in group:
                yield self.postprocess(outputs, **options) if outputs["document"].spans else []  # type: ignore[arg-type]

    def prepare_group(self, group: list[dict[str, Any]], options: dict[str, Any]) -> None:
        """Do whatever `postprocess` needs that is quicker for many documents at once."""

    def run_model(
        self, prepared: Iterator[dict[str, Any]], batch_size: int | None = None, explain: bool = False
    ) -> Iterator[dict[str, Any]]:
        """For each result of `preprocess`, in order, the input of `postprocess`."""
        for group in _in_groups(prepared, batch_size):
            self._add_features(group)
            with_text = [item for item in group if "features" in item]
            lengths = [self._padded_length(item["features"]) for item in with_text]
            budget = self.batch_budget if batch_size is None else batch_size * max(lengths, default=0)
            for batch in batch_by_length(lengths, budget, batch_size):
                items = [with_text[position] for position in batch]
                outputs = self.forward(
                    self.model.processor.collate([item["features"] for item in items]), explain=explain
                )
                for row, item in enumerate(items):
                    for name, values in outputs.items():
                        item[name] = values[row, : self._own_length(name, item["features"])]
            yield from group

    def save_pretrained(self, save_directory: str | os.PathLike[str], **kwargs: Any) -> None:
        self.model.save_pretrained(save_directory, **kwargs)


def _in_groups(prepared: Iterator[dict[str, Any]], batch_size: int | None) -> Iterator[list[dict[str, Any]]]:
    return in_groups(prepared, lambda item: len(item["document"].text), batch_size or 0)


def _iterate(inputs: Any) -> Iterable[Any]:
    if isinstance(inputs, Dataset) and not isinstance(inputs, IterableDataset) and isinstance(inputs, Sized):
        return (inputs[index] for index in range(len(inputs)))
    # A set has no order, and iterating over a table would give its column names.
    if (
        not isinstance(inputs, Iterable)
        or isinstance(inputs, bytes | bytearray | Set)
        or getattr(inputs, "ndim", 1) != 1
    ):
        raise TypeError(f"Expected {EXPECTED_DOCUMENT}, or a list of those; got {type(inputs).__name__}.")
    return inputs


def rank_labels(probabilities: np.ndarray, labels: Sequence[str], options: Mapping[str, Any]) -> list[dict[str, Any]]:
    """For each row, the best `label` and its `score`; with `top_k` among the options, also the ranked `scores`."""
    best = zip(probabilities.argmax(1).tolist(), probabilities.max(1).tolist(), strict=True)
    results: list[dict[str, Any]] = [{"label": labels[index], "score": score} for index, score in best]
    if "top_k" in options:
        orders = np.argsort(-probabilities, axis=1, kind="stable")[:, : options["top_k"]].tolist()
        for result, row, order in zip(results, probabilities.tolist(), orders, strict=True):
            result["scores"] = [{"label": labels[index], "score": row[index]} for index in order]
    return results
