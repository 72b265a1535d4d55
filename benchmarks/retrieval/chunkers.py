"""Ours and the peers, each made for one greatest size in characters. Each gives offsets and what to index."""

from collections.abc import Callable
from functools import partial
from typing import Any

import rubricate

from ..peers import semantic_chunker
from ..store import Store

Chunker = Callable[[str], list[tuple[int, int, str]]]

# chonkie's semantic chunker can count only its own tokens. Its default threshold does best on validation.
_CHARS_A_TOKEN = 4.5


def ours(store: Store, size: int, before: str = "") -> Chunker:
    options: dict[str, Any] = {"max_chars": size, "return_context": bool(before)}

    def indexed(section: dict[str, Any]) -> str:
        added = " ".join(section["keywords"]) if before == "keywords" else section.get(before, "")
        return f"{added}\n\n{section['text']}".lstrip()

    return lambda text: [
        (section["start"], section["end"], indexed(section)) for section in rubricate.sections(text, **options)
    ]


def _langchain(store: Store, size: int) -> Chunker:
    from langchain_text_splitters import RecursiveCharacterTextSplitter

    splitter = RecursiveCharacterTextSplitter(chunk_size=size, chunk_overlap=0, add_start_index=True)
    return lambda text: [
        _at(own.metadata["start_index"], own.page_content) for own in splitter.create_documents([text])
    ]


def _text_splitter(store: Store, size: int) -> Chunker:
    from semantic_text_splitter import TextSplitter

    splitter = TextSplitter(size)
    return lambda text: [_at(start, own) for start, own in splitter.chunk_indices(text)]


def _semchunk(store: Store, size: int) -> Chunker:
    import semchunk

    def chunk(text: str) -> list[tuple[int, int, str]]:
        texts, offsets = semchunk.chunk(text, size, len, memoize=False, offsets=True)
        return [_at(start, own) for own, (start, _) in zip(texts, offsets, strict=True)]

    return chunk


def _chonkie(store: Store, size: int, is_semantic: bool) -> Chunker:
    from chonkie import RecursiveChunker

    if is_semantic:
        chunker = semantic_chunker(store, chunk_size=round(size / _CHARS_A_TOKEN))
    else:
        chunker = RecursiveChunker("character", size)
    return lambda text: [_at(own.start_index, own.text) for own in chunker.chunk(text)]


def _at(start: int, text: str) -> tuple[int, int, str]:
    return start, start + len(text), text


# Each one's name in the table, and how it is made.
OURS: dict[str, tuple[str, Callable[[Store, int], Chunker]]] = {
    "ours": ("rubricate", ours),
    "keywords": ("with `keywords` before the text", partial(ours, before="keywords")),
}
PEERS: dict[str, tuple[str, Callable[[Store, int], Chunker]]] = {
    "langchain": ("LangChain's recursive splitter", _langchain),
    "text-splitter": ("semantic-text-splitter", _text_splitter),
    "chonkie-recursive": ("chonkie's `RecursiveChunker`", partial(_chonkie, is_semantic=False)),
    "chonkie-semantic": ("chonkie's `SemanticChunker`", partial(_chonkie, is_semantic=True)),
    "semchunk": ("semchunk", _semchunk),
}
