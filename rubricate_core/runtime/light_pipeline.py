"""A ready model's pipeline, without torch or transformers."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sized
from functools import cache, partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

from threadpoolctl import ThreadpoolController

from rubricate_core.checks import check_count
from rubricate_core.task import Result, check_batch
from rubricate_core.text.groups import in_groups
from rubricate_core.text.split_document import is_document

from .networks import load_exported
from .workers import default_workers, shared_map, usable_cores

# The parts follow from the input alone, so results do not depend on the number of workers.
_PART_CHARS = 150_000
# A worker takes about as long to start as these take to label.
_PARTS_BEFORE_WORKERS = 6
_PLAIN_VALUES = (str, int, float, list, tuple, dict)
_thread_pools = cache(ThreadpoolController)


class LightPipeline:
    """Called as the pipelines are, with the same results."""

    def __init__(self, packed: Path, hub_options: Mapping[str, Any]) -> None:
        self.packed, self.model_name = packed, packed.name
        self.model = load_exported(packed, usable_cores(), hub_options)
        self.work, self._parts_done = self.model.work, 0

    def __reduce__(self) -> tuple[Any, ...]:
        return light_pipeline, (self.packed, {})

    def __call__(
        self, inputs: Any, *, batch_size: int | None = None, num_workers: int | None = None, **options: Any
    ) -> Any:
        checked = self.work.options(options)
        check_count("batch_size", batch_size, optional=True)
        check_count("num_workers", num_workers, optional=True, minimum=0)
        if is_document(inputs := self.work.opened(inputs)):
            return self._label(checked, batch_size, [inputs])[0]
        # A dataset of torch's has a length and items, and is not Iterable.
        is_dataset = any(kind.__module__ == "torch.utils.data.dataset" for kind in type(inputs).__mro__)
        items = (
            map(inputs.__getitem__, range(len(inputs))) if is_dataset and not isinstance(inputs, Iterable) else inputs
        )
        check_batch(items)
        # A user's function or tokenizer may keep state, so it stays in this process.
        may_share = all(value is None or isinstance(value, _PLAIN_VALUES) for value in options.values())
        may_share &= options.get("titles") != "generated"
        workers = num_workers if may_share and not self.model.has_transformer else 0
        results = chain.from_iterable(self._label_parts(items, checked, batch_size, workers))
        return list(results) if isinstance(inputs, Sized) and not is_dataset else results

    def _label_parts(
        self, items: Iterable[Any], options: Any, batch_size: int | None, workers: int | None
    ) -> Iterator[list[Result]]:
        parts = in_groups(items, _size, batch_size or 0, _PART_CHARS)
        ahead = list(islice(parts, _PARTS_BEFORE_WORKERS))
        self._parts_done += len(ahead)
        if workers is None:
            workers = default_workers() if self._parts_done >= _PARTS_BEFORE_WORKERS else 0
        label = partial(self._label, options, batch_size)
        yield from (
            shared_map(label, chain(ahead, parts), workers)
            if workers and ahead[1:]
            else map(label, chain(ahead, parts))
        )

    def _label(self, options: Any, batch_size: int | None, items: list[Any]) -> list[Result]:
        documents = [self.work.split(item, options) for item in items]
        with_text = [document for document in documents if document.spans]
        # The matrices are small, so further threads would only spin.
        with _thread_pools().limit(limits=1, user_api="blas"):
            network = partial(self.model.read, explain=options.explain)
            scores = self.work.score(self.model.encode(with_text), network, batch_size)
            results = iter(self.work.results(with_text, scores, options))
        return [next(results) if document.spans else [] for document in documents]


_loaded: dict[tuple[Path, int], LightPipeline] = {}


def light_pipeline(packed: Path, hub_options: Mapping[str, Any]) -> LightPipeline:
    """One for each model and process, since ONNX Runtime's threads do not survive a fork."""
    if (key := (packed, os.getpid())) not in _loaded:
        _loaded[key] = LightPipeline(packed, hub_options)
    return _loaded[key]


def _size(item: Any) -> int:
    """About how many characters an input has, whatever it is."""
    if isinstance(item, os.PathLike):
        return _PART_CHARS // 8
    text = getattr(item, "text", item)
    text = text.get("sentences") if isinstance(text, Mapping) else text
    return len(text) if isinstance(text, str) else len(str(text))
