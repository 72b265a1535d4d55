"""What the three adapters share: their sizes as the pipeline's options, and sections as flat metadata."""

import copy
import json
import os
import re
import warnings
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import chain, count
from typing import Any

from rubricate_core.reading.folders import Globs
from rubricate_core.reading.options import ReadOptions
from rubricate_core.reading.paths import read_records
from rubricate_core.sections.chunk_ids import ChunkIds
from rubricate_core.sections.section import Section, is_other
from rubricate_core.task import SECTIONS_TASK
from rubricate_core.text.records import Record

from ..labellers import open_labeller
from ..labelling import prepared
from ..language_model.questions import LanguageModel
from ..writers.layout import PATH_SEPARATOR

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

# An overlap is measured in characters, so one in tokens or words is converted at this rate.
_CHARS_A_TOKEN = 4
# A document's own metadata of these names moves aside even where a chunk has none, so that each means one thing.
_CONTESTED = ("title", "path", "label")
_MADE_UP_ID = re.compile(r"[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[\da-f]{4}-[\da-f]{12}|[\da-f]{64}")
# Where loaders say what a document is from, and which part of that.
_SOURCE_KEYS, _PART_KEYS = ("source", "file_path", "url", "file_name"), ("page", "page_label", "row", "seq_num")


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
    labeller, own = prepared(*open_labeller(SECTIONS_TASK, model, **options))
    return partial(labeller, **own)


def take_token(options: dict[str, Any]) -> Any:
    """Remove the Hub's token from options that may be serialised."""
    token = options.pop("token", None)
    if "token" in options.get("model_kwargs", {}):
        options["model_kwargs"] = dict(options["model_kwargs"])
        token = options["model_kwargs"].pop("token")
    return token


def stored_llm(options: Mapping[str, Any]) -> dict[str, Any]:
    """Options that may be serialised: of a language model, only its name and its address."""
    llm = options.get("llm")
    return {**options, **({} if llm is None else {"llm": LanguageModel.of(llm).connection.address})}


def chosen_id(id_: str | None) -> str | None:
    """Unless a framework has drawn it at random, or hashed it from the text: those do not outlast an edit."""
    return None if id_ is None or _MADE_UP_ID.fullmatch(id_) else id_


def origin_of(document: Any, metadata: Mapping[str, Any], own_id: str | None = None) -> str:
    """What its chunks' ids are made from: where it is from, or else the id that the user gave it, or its metadata."""
    if isinstance(document, Record):
        return document.origin or ""
    if source := next((str(metadata[key]) for key in _SOURCE_KEYS if metadata.get(key)), ""):
        return "#".join(
            [source, *(str(metadata[key]) for key in _PART_KEYS if key in metadata), *filter(None, [own_id])]
        )
    return own_id or (json.dumps(metadata, sort_keys=True, default=str) if metadata else "")


def chunk_ids(origins: Iterable[str], results: Iterable[list[Section]]) -> list[list[str]]:
    """For each document's chunks. No two in one call have the same."""
    next_id = ChunkIds()
    return [
        [next_id(origin, section["path"], section["text"]) for section in sections]
        for origin, sections in zip(origins, results, strict=True)
    ]


def chunk_metadata(section: Section, inherited: Mapping[str, Any], with_offsets: bool = False) -> dict[str, Any]:
    """Ours are strings and numbers alone, and none is empty, so that any vector store takes them."""
    own: dict[str, Any] = {
        "title": section["title"],
        "path": PATH_SEPARATOR.join(section["path"]),
        "label": "" if is_other(section["label"]) else section["label"],
        "seconds": section.get("seconds", ""),
        "context": section.get("context", ""),
        "keywords": ", ".join(section.get("keywords", ())),
        "summary": section.get("summary", ""),
        "titled_by": section.get("titled_by", ""),
    }
    if with_offsets:
        own |= {"start_index": section["start"], "end_index": section["end"]}
        own |= zip(("parent_start", "parent_end"), section.get("parent", ()), strict=False)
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


def readable_records(paths: Paths, include: Globs, exclude: Globs) -> Iterator[tuple[Record, dict[str, str]]]:
    """Each record of the files with its metadata. One that cannot be read gives a warning."""
    for record in read_records(paths, ReadOptions(full_text=True), include=include, exclude=exclude):
        if record.error:
            warnings.warn(record.error, stacklevel=2)
        else:
            yield record, {**record.fields, **({"title": record.title} if record.title else {})}
