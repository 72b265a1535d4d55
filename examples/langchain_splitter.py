"""Sections in the place of a LangChain text splitter: pip install langchain-text-splitters"""

from pathlib import Path
from typing import Any

from langchain_core.documents import Document
from langchain_text_splitters import TextSplitter

import rubricate


class SectionSplitter(TextSplitter):
    """`options` go to the pipeline: `model`, `min_chars`, `max_chars`, `max_tokens`, `tokenizer` and so on."""

    def __init__(self, **options: Any) -> None:
        super().__init__(chunk_overlap=0)
        self.sections = rubricate.pipeline("topic-segmentation", **options)

    def split_text(self, text: str) -> list[str]:
        return [section["text"] for section in self.sections(text)]

    def create_documents(self, texts: list[str], metadatas: list[dict[Any, Any]] | None = None) -> list[Document]:
        """`split_documents` and `transform_documents` come here too."""
        return [
            Document(
                section["text"],
                metadata={
                    **metadata,
                    "label": section["label"],
                    "start_index": section["start"],
                    "end_index": section["end"],
                },
            )
            for sections, metadata in zip(self.sections(texts), metadatas or [{}] * len(texts), strict=True)
            for section in sections
        ]


if __name__ == "__main__":
    article = Document(
        Path(__file__).with_name("article.txt").read_text(encoding="utf-8"), metadata={"source": "article"}
    )
    for chunk in SectionSplitter(min_chars=200, max_chars=1000).split_documents([article]):
        print(chunk.metadata, chunk.page_content[:40])
