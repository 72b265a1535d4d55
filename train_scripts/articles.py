"""Line an article's reference sections up with its sentences."""

from bisect import bisect_left
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from dataset_scripts.schema import HEADING_SEPARATOR
from modeling_common.documents import SplitDocument, as_document


@dataclass(frozen=True)
class Article:
    # Split without knowledge of the sections.
    document: SplitDocument
    sections: list[dict[str, Any]]
    # For each sentence, the index of its section.
    section_ids: list[int]

    @classmethod
    def of(cls, row: dict[str, Any]) -> "Article":
        """Each reference boundary moves to the nearest sentence start."""
        document = as_document(pipeline_input(row))
        sections = [part for part in row["sections"] if row["text"][part["start"] : part["end"]].strip()]
        sections = sections or row["sections"][:1]
        starts = [span.start for span in document.spans]
        firsts = [0, *(_nearest(starts, section["start"]) for section in sections[1:]), len(starts)]
        return cls(
            document, sections, [id_ for id_ in range(len(sections)) for _ in range(firsts[id_], firsts[id_ + 1])]
        )

    def per_sentence(self, key: str) -> list[Any]:
        return [self.sections[id_][key] for id_ in self.section_ids]

    def reference_lengths(self) -> list[int]:
        """Runs of one topic label or, where there is none, of one top-level heading."""

        def identity(id_: int) -> tuple[str, Any]:
            section = self.sections[id_]
            if section["label"] is not None:
                return "label", section["label"]
            return ("heading", section["heading"].split(HEADING_SEPARATOR)[0]) if section["heading"] else ("id", id_)

        return [len(list(run)) for _, run in groupby(self.section_ids, key=identity)]


def pipeline_input(row: dict[str, Any]) -> Any:
    """The whole text; or its own lines, for the corpora that are scored by those."""
    return {"sentences": row["sentences"]} if row.get("sentences") else row["text"]


def encode_article(processor: Any, row: dict[str, Any]) -> dict[str, Any]:
    """A corpus row as one training example for SECTOR."""
    article = Article.of(row)
    return processor.encode(article.document, article.per_sentence("label"), article.per_sentence("heading"))


def _nearest(starts: list[int], offset: int) -> int:
    after = bisect_left(starts, offset)
    return min(
        {max(after - 1, 0), min(after, len(starts) - 1)}, key=lambda index: (abs(starts[index] - offset), -index)
    )
