"""A model's pipeline, without torch or transformers."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache, partial
from itertools import chain, islice
from typing import Any

from threadpoolctl import ThreadpoolController

from rubricate_core.task import Result, Stages, answer, each_input
from rubricate_core.text.groups import in_groups

from .model_parts import Location
from .networks import ExportedModel, load_exported
from .workers import default_workers, shared_map

# The parts follow from the input alone, so results do not depend on the number of workers.
_PART_CHARS = 150_000
# A worker takes about as long to start as these take to label.
_PARTS_BEFORE_WORKERS = 6
_PLAIN_VALUES = (str, int, float, list, tuple, dict)
_parts_done = Counter[Location]()
_thread_pools = cache(ThreadpoolController)


class LightPipeline:
    """Called as the pipelines are, with the same results."""

    def __init__(self, location: Location, stages: Stages, model_name: str) -> None:
        self.location, self.stages, self.model_name = location, stages, model_name
        self.work = replace(self.model.work, stages=stages)

    @property
    def model(self) -> ExportedModel:
        return load_exported(self.location)

    def __reduce__(self) -> tuple[Any, ...]:
        return LightPipeline, (self.location, self.stages, self.model_name)

    def __call__(
        self, inputs: Any, *, batch_size: int | None = None, num_workers: int | None = None, **options: Any
    ) -> Any:
        checked = self.work.options(options)
        # A user's function or tokenizer may keep state, so it stays in this process.
        may_share = all(value is None or isinstance(value, _PLAIN_VALUES) for value in options.values())
        # A token does not travel, and these may download a model.
        may_download = getattr(checked, "may_download", False) and self.location.hub.token
        workers = num_workers if may_share and not may_download and not self.model.has_transformer else 0

        def label(items: Any) -> Iterator[Result]:
            return chain.from_iterable(self._label_parts(each_input(items), checked, batch_size, workers))

        return answer(self.work, inputs, label, batch_size=batch_size, num_workers=num_workers)

    def _label_parts(
        self, items: Iterable[Any], options: Any, batch_size: int | None, workers: int | None
    ) -> Iterator[list[Result]]:
        parts = in_groups(items, _size, batch_size or 0, _PART_CHARS)
        ahead = list(islice(parts, _PARTS_BEFORE_WORKERS))
        _parts_done[self.location] += len(ahead)
        if workers is None:
            workers = default_workers() if _parts_done[self.location] >= _PARTS_BEFORE_WORKERS else 0
        label = partial(self._label, options, batch_size)
        yield from (
            shared_map(label, chain(ahead, parts), workers, _may_travel)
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


def _may_travel(part: list[Any]) -> bool:
    """Paths such as /dev/stdin and /proc/self/fd/3 mean another file in another process."""
    return not any(
        os.path.abspath(item).startswith(("/dev/", "/proc/")) for item in part if isinstance(item, os.PathLike)
    )


def _size(item: Any) -> int:
    """About how many characters an input has, whatever it is."""
    if isinstance(item, os.PathLike):
        return _PART_CHARS // 8
    text = getattr(item, "text", item)
    text = text.get("sentences") if isinstance(text, Mapping) else text
    return len(text) if isinstance(text, str) else len(str(text))
