"""The base of both pipelines: a task of `rubricate_core`, with a torch model as its network."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from typing import Any, ClassVar

import torch
from torch.utils.data import DataLoader, Dataset
from transformers import Pipeline

from rubricate_core.checks import check_count
from rubricate_core.task import Features, Result, Scores, Stages, Task, answer, each_input
from rubricate_core.text.groups import in_groups

from .download_options import DownloadOptions
from .private_names import PipelineInternals


class DocumentPipeline(PipelineInternals, Pipeline):
    """Subclasses supply `work` and `_forward`."""

    task_name: ClassVar[str]

    model: Any
    # What runs in place of the torch model, under `fast=True` on a CPU.
    network: Callable[[list[Features], bool], Scores] | None = None

    def __init__(self, model: Any, **kwargs: Any) -> None:
        model_task = getattr(getattr(model, "config", None), "task", None)
        if model_task != self.task_name:
            hint = f' It is a model for "{model_task}".' if model_task else ""
            raise ValueError(f'The "{self.task_name}" pipeline cannot run a {type(model).__name__}.{hint}')
        if model.processor is None:
            raise ValueError("This model has no processor, so it cannot read text. Set `model.processor`.")
        if kwargs.pop("local_files_only", None):  # transformers.pipeline uses it, and passes it on too
            model.hub_options = DownloadOptions(model.hub_options, local_files_only=True)
        # Imported by its name, since a saved model also runs where the package is not installed.
        is_installed = find_spec("rubricate") is not None
        self.stages = import_module("rubricate.stages").InstalledStages(model.hub_options) if is_installed else Stages()
        kwargs.setdefault("task", self.task_name)
        kwargs.setdefault("tokenizer", model.processor.tokenizer)
        model.calibrate()
        super().__init__(model.eval(), **kwargs)
        check_count("batch_size", self.defaults()[0], optional=True)

    @property
    def work(self) -> Task:
        """All but the network, for the model as it is now."""
        raise NotImplementedError

    def _sanitize_parameters(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        self.work.options(options, are_complete=False)
        return {}, {}, options

    def __call__(  # type: ignore[override]
        self, inputs: Any, *, batch_size: int | None = None, num_workers: int | None = None, **options: Any
    ) -> Any:
        """One result for a document, a list for a list, and an iterator for a generator or dataset.

        In a batch, a list of strings is one document's sentences, and a missing value gives `[]`.
        """
        own_batch_size, own_num_workers, own_options = self.defaults()
        work = self.work
        checked = work.options({**own_options, **options})
        batch_size = own_batch_size if batch_size is None else batch_size
        num_workers = own_num_workers if num_workers is None else num_workers

        def label(items: Any) -> Iterator[Result]:
            if num_workers and items is inputs and isinstance(items, Sequence | Dataset):
                encode: Any = partial(self._encode_item, work, checked)
                prepared: Any = DataLoader(items, batch_size=None, num_workers=num_workers, collate_fn=encode)  # type: ignore[arg-type]
            else:
                prepared = map(partial(_prepared, work, checked), each_input(items))
            return self._answer(iter(prepared), batch_size, checked)

        return answer(work, inputs, label, batch_size=batch_size, num_workers=num_workers)

    def preprocess(self, input_: Any, **options: Any) -> dict[str, Any]:
        return _prepared(work := self.work, work.options(options), input_)

    def postprocess(self, model_outputs: Any, **options: Any) -> Result:
        return next(self._results([model_outputs], self.work.options(options)))

    def run_model(
        self, prepared: Iterator[dict[str, Any]], batch_size: int | None = None, explain: bool = False
    ) -> Iterator[dict[str, Any]]:
        """For each result of `preprocess`, in order, the input of `postprocess`."""
        for group in _in_groups(prepared, batch_size):
            self._add_features(group)
            with_text = [item for item in group if "features" in item]
            features = [item.pop("features") for item in with_text]
            scores = self.work.score(features, partial(self._read, explain=explain), batch_size)
            for item, own in zip(with_text, scores, strict=True):
                item["scores"] = own
            yield from group

    def save_pretrained(self, save_directory: str | os.PathLike[str], **kwargs: Any) -> None:
        self.model.save_pretrained(save_directory, **kwargs)

    def push_to_hub(self, repo_id: str, *, private: bool | None = None, **kwargs: Any) -> Any:
        """A new repository is private unless `private=False`."""
        return self.model.push_to_hub(repo_id, private=private, **kwargs)

    def _encode_item(self, work: Task, options: Any, item: Any) -> dict[str, Any]:
        self._add_features([prepared := _prepared(work, options, item)])
        return prepared

    def _add_features(self, group: list[dict[str, Any]]) -> None:
        missing = [item for item in group if item["document"].spans and "features" not in item]
        encoded = self.model.processor.encode_many([item["document"] for item in missing])
        for item, features in zip(missing, encoded, strict=True):
            item["features"] = features

    def _read(self, features: list[Features], explain: bool) -> Scores:
        if self.network:
            return self.network(features, explain)
        outputs: dict[str, torch.Tensor] = self.forward(dict(self.model.processor.collate(features)), explain=explain)
        return {name: (own.float() if own.is_floating_point() else own).numpy() for name, own in outputs.items()}

    def _answer(self, prepared: Iterator[dict[str, Any]], batch_size: int | None, options: Any) -> Iterator[Result]:
        for group in _in_groups(prepared, batch_size):
            yield from self._results(list(self.run_model(iter(group), batch_size, options.explain)), options)

    def _results(self, group: list[dict[str, Any]], options: Any) -> Iterator[Result]:
        documents, scores = ([item[key] for item in group if "scores" in item] for key in ("document", "scores"))
        results = iter(self.work.results(documents, scores, options))
        return (next(results) if "scores" in item else [] for item in group)


def _prepared(work: Task, options: Any, item: Any) -> dict[str, Any]:
    return {"document": work.split(item, options)}


def _in_groups(prepared: Iterator[dict[str, Any]], batch_size: int | None) -> Iterator[list[dict[str, Any]]]:
    return in_groups(prepared, lambda item: len(item["document"].text), batch_size or 0)
