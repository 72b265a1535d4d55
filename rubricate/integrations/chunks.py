"""What the three adapters share: their sizes as the pipeline's options, and sections as flat metadata."""

import copy
import os
import warnings
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import chain, count
from typing import Any

from rubricate_core.reading.options import ReadOptions
from rubricate_core.reading.paths import read_records
from rubricate_core.sections.section import Section, is_other
from rubricate_core.task import SECTIONS_TASK
from rubricate_core.text.records import Record

from ..labellers import open_labeller
from ..writers.layout import PATH_SEPARATOR

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

# An overlap is measured in characters, so one in tokens or words is converted at this rate.
_CHARS_A_TOKEN = 4
# A document's own metadata of these names moves aside even where a chunk has none, so that each means one thing.
_CONTESTED = ("title", "path", "label")


@dataclass(frozen=True)
class _Counter:
    """Makes a length function look like a tokenizer."""

    length: Callable[[str], int]

    def encode(self, text: str) -> range:
        return range(self.length(text))


def size_options(
    size: int | None, overlap: int, length: Callable[[str], int] | None, default: int, options: Mapping[str, Any]
) -> dict[str, Any]:
    """The pipeline's `options`, with a library's size and overlap in characters or in the units of `length`."""
    if size is None and not {"max_chars", "max_tokens"} & set(options):
        size = default
    if overlap < 0 or (size is not None and overlap >= size):
        raise ValueError(f"The overlap ({overlap}) must be at least 0, and less than the size of a chunk ({size}).")
    if length is None:
        sizes: dict[str, Any] = {"max_chars": size, "overlap_chars": overlap}
    else:
        sizes = {"max_tokens": size, "tokenizer": size and _Counter(length), "overlap_chars": overlap * _CHARS_A_TOKEN}
    return {**{name: value for name, value in sizes.items() if value}, **options}


def splitter(model: Any = None, **options: Any) -> Callable[[Any], Any]:
    """Gives the sections of a document or a list of them. The options are checked now."""
    labeller, own = open_labeller(SECTIONS_TASK, model, **options)
    labeller("", **own)
    return partial(labeller, **own)


def take_token(options: dict[str, Any]) -> Any:
    """Remove the Hub's token from options that may be serialised."""
    token = options.pop("token", None)
    if "token" in options.get("model_kwargs", {}):
        options["model_kwargs"] = dict(options["model_kwargs"])
        token = options["model_kwargs"].pop("token")
    return token


def chunk_metadata(section: Section, inherited: Mapping[str, Any]) -> dict[str, Any]:
    """Ours are strings and numbers alone, and none is empty, so that any vector store takes them."""
    own: dict[str, Any] = {
        "title": section["title"],
        "path": PATH_SEPARATOR.join(section["path"]),
        "label": "" if is_other(section["label"]) else section["label"],
        "start_index": section["start"],
        "end_index": section["end"],
        "seconds": section.get("seconds", ""),
        "context": section.get("context", ""),
        "keywords": ", ".join(section.get("keywords", ())),
        **dict(zip(("parent_start", "parent_end"), section.get("parent", ()), strict=False)),
    }
    if "pages" in section:
        first, last = section["pages"]
        own |= {"pages": f"{first}-{last}" if last > first else str(first), "first_page": first, "last_page": last}
    own = {name: value for name, value in own.items() if value != ""}
    moved = moved_names(inherited, own)
    return {**{moved.get(name, name): copy.deepcopy(value) for name, value in inherited.items()}, **own}


def moved_names(inherited: Collection[str], ours: Collection[str]) -> dict[str, str]:
    """Where inherited metadata goes whose name we need: `document_title`, then `parent_title` and so on."""
    moved = {}
    for name in (name for name in inherited if name in ours or name in _CONTESTED):
        choices = chain([f"document_{name}"], (f"{'parent_' * depth}{name}" for depth in count(1)))
        moved[name] = next(choice for choice in choices if choice not in inherited and choice not in ours)
    return moved


def readable_records(paths: Paths) -> Iterator[tuple[Record, dict[str, str]]]:
    """Each record of the files with its metadata. One that cannot be read gives a warning."""
    for record in read_records(paths, ReadOptions(full_text=True)):
        if record.error:
            warnings.warn(record.error, stacklevel=2)
        else:
            yield record, {**record.fields, **({"title": record.title} if record.title else {})}
