"""A LangChain text splitter: pip install "rubricate[langchain]"."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from langchain_core.documents import Document
from langchain_text_splitters import TextSplitter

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
)

_DEFAULT_SIZE = 4000


class SectionSplitter(TextSplitter):
    """Cuts where a section ends, and within a long one where the text hangs together least.

        SectionSplitter(chunk_size=500).split_documents(documents)

    Args:
        chunk_size: The most that `length_function` may give for a chunk. By default 4000 characters.
        chunk_overlap: Repeat whole sentences of up to about this size, within one section.
        add_start_index: Put the offsets into the metadata. `index()` hashes that, so an edit renews all after it.
        keep_separator, strip_whitespace: They change nothing. A chunk is always a trimmed slice of its text.
        options: `model`, and the pipeline's own, such as `min_chars`, `max_tokens` or `return_context`.
    """

    def __init__(
        self,
        chunk_size: int | None = None,
        chunk_overlap: int = 0,
        length_function: Callable[[str], int] = len,
        keep_separator: Any = False,
        add_start_index: bool = False,
        strip_whitespace: bool = True,
        **options: Any,
    ) -> None:
        super().__init__(_DEFAULT_SIZE if chunk_size is None else chunk_size, chunk_overlap, length_function)
        self.with_offsets = add_start_index
        length = None if length_function is len else length_function
        self.sections = splitter(**size_options(chunk_size, chunk_overlap, length, _DEFAULT_SIZE, options))

    def split_text(self, text: str) -> list[str]:
        return [section["text"] for section in self.sections(text)]

    def create_documents(self, texts: list[str], metadatas: list[dict[Any, Any]] | None = None) -> list[Document]:
        return self._split(texts, metadatas or [{}] * len(texts))

    def split_documents(self, documents: Iterable[Document]) -> list[Document]:
        """`transform_documents` comes here too."""
        given = list(documents)
        return self._split(
            [one.page_content for one in given], [one.metadata for one in given], [one.id for one in given]
        )

    def split_files(self, paths: Paths, *, include: Globs = None, exclude: Globs = None) -> list[Document]:
        """Read files and folders with their headings and pages, and split them."""
        read = list(readable_records(paths, include, exclude))
        return self._split([record for record, _ in read], [metadata for _, metadata in read])

    def _split(
        self, documents: Sequence[Any], metadatas: Sequence[dict[Any, Any]], own_ids: Sequence[str | None] = ()
    ) -> list[Document]:
        results = self.sections(list(documents))
        ids = chunk_ids(
            map(origin_of, documents, metadatas, map(chosen_id, own_ids or [None] * len(documents))), results
        )
        return [
            Document(section["text"], id=id_, metadata=chunk_metadata(section, metadata, self.with_offsets))
            for sections, metadata, own in zip(results, metadatas, ids, strict=True)
            for section, id_ in zip(sections, own, strict=True)
        ]
