"""A Haystack component: pip install "rubricate[haystack]"."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from typing import Any

from haystack import Document, component, default_from_dict, default_to_dict
from haystack.utils import ComponentDevice, Secret

from rubricate_core.sections.section import Section
from rubricate_core.task import SECTIONS_TASK

from ..pipelines import DEFAULT_MODELS
from .chunks import (
    Globs,
    Paths,
    chosen_id,
    chunk_ids,
    chunk_metadata,
    origin_of,
    readable_records,
    size_options,
    splitter,
    stored_llm,
    take_token,
)

_DEFAULT_LENGTHS = {"word": 200, "token": 256, "char": 1000}
# Of a size in characters, for the blank line after a chunk.
_GAP_CHARS = 2
_GAP = re.compile(r"\s+")


@component
class SectionSplitter:
    """Cuts where a section ends, and within a long one where the text hangs together least.

        SectionSplitter(split_length=100).run(documents)["documents"]

    Args:
        split_by: The unit of the two sizes: `word`, `char`, or `token` as all-MiniLM-L6-v2 or `tokenizer` counts.
        split_length: The most that a chunk may have. By default 200 words.
        split_overlap: Repeat whole sentences of up to about this size, within one section.
        model: A ready model, a folder or a Hub id.
        options: The pipeline's own, such as `min_chars` or `return_context`. `device` may be a `ComponentDevice`.
            `token` is a `Secret`, and only one from an environment variable can be serialised.

    As with Haystack's own splitter, a chunk keeps the white space after it, so that neighbours can be joined again.
    """

    def __init__(
        self,
        split_by: str = "word",
        split_length: int | None = None,
        split_overlap: int = 0,
        model: str = DEFAULT_MODELS[SECTIONS_TASK],
        **options: Any,
    ) -> None:
        if split_by not in _DEFAULT_LENGTHS:
            raise ValueError(f"split_by must be one of {', '.join(_DEFAULT_LENGTHS)}; got {split_by!r}.")
        token = take_token(options)
        if token is not None:
            options["token"] = Secret.from_token(token) if isinstance(token, str) else token
        sizes = {"split_by": split_by, "split_length": split_length, "split_overlap": split_overlap}
        self.arguments, self.model = {**sizes, "model": str(model), **options}, model
        length = None if split_by == "char" else _count_words
        self.options = size_options(split_length, split_overlap, length, _DEFAULT_LENGTHS[split_by], options)
        if split_by == "token":
            self.options["tokenizer"] = options.get("tokenizer")
        self.max_chars = self.options.get("max_chars")
        if self.max_chars:
            least = max(self.options.get("min_chars") or 1, (self.options.get("overlap_chars") or 0) + 1)
            self.options["max_chars"] = min(max(self.max_chars - _GAP_CHARS, least), self.max_chars)
        self.sections: Any = None

    def warm_up(self) -> None:
        if self.sections is None:
            options = dict(self.options)
            if isinstance(token := options.get("token"), Secret):
                options["token"] = token.resolve_value()
            if isinstance(device := options.get("device"), ComponentDevice):
                options["device"] = device.to_torch_str()
            self.sections = splitter(self.model, **options)

    @component.output_types(documents=list[Document])
    def run(self, documents: list[Document]) -> dict[str, list[Document]]:
        """A form feed in a text ends a page, as Haystack's converters write it."""
        if textless := [document.id for document in documents if document.content is None]:
            raise ValueError(f"SectionSplitter needs text, and the document {textless[0]} has none.")
        return {"documents": self._split(documents, [document.content for document in documents])}

    def split_files(self, paths: Paths, *, include: Globs = None, exclude: Globs = None) -> list[Document]:
        """Read files and folders with their headings and pages, and split them."""
        read = list(readable_records(paths, include, exclude))
        documents = [Document(content=record.document.text, meta=metadata) for record, metadata in read]
        return self._split(documents, [record for record, _ in read])

    def to_dict(self) -> dict[str, Any]:
        return default_to_dict(self, **stored_llm(self.arguments))

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "SectionSplitter":
        return default_from_dict(cls, data)

    def _split(self, parents: Sequence[Document], documents: list[Any]) -> list[Document]:
        self.warm_up()
        chunks, results = [], self.sections(documents)
        origins = (
            origin_of(one, parent.meta, chosen_id(parent.id)) for one, parent in zip(documents, parents, strict=True)
        )
        for parent, sections, ids in zip(parents, results, chunk_ids(origins, results), strict=True):
            text = parent.content or ""
            for number, section in enumerate(_with_pages(sections, text)):
                _keep_gap(section, text, self.max_chars)
                meta = {"source_id": parent.id, "split_id": number, "split_idx_start": section["start"]}
                meta |= {"page_number": section.get("pages", [1])[0]}
                # Given an id, Haystack hashes nothing, so the offsets do no harm.
                meta = chunk_metadata(section, parent.meta, with_offsets=True) | meta
                chunks.append(Document(id=ids[number], content=section["text"], meta=meta))
        return chunks


def _keep_gap(section: Section, text: str, max_chars: int | None) -> None:
    start = section["start"]
    if gap := _GAP.match(text, section["end"], start + max_chars if max_chars else len(text)):
        section.update({"text": text[start : gap.end()], "end": gap.end()})


def _count_words(text: str) -> int:
    return len(text.split())


def _with_pages(sections: list[Section], text: str) -> list[Section]:
    if "\f" not in text:
        return sections
    breaks = [index for index, character in enumerate(text) if character == "\f"]
    for own in sections:
        own.setdefault("pages", [1 + bisect_left(breaks, edge) for edge in (own["start"], own["end"])])
    return sections
