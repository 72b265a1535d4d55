"""Line an article's reference sections up with its sentences."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Any

from rubricate_core.text.split_document import SplitDocument, as_document

from .corpora.heading_classes import heading_class, top_heading

_LINE_BREAK = re.compile(r"[\r\n]")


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

        runs = groupby(self.section_ids, key=lambda id_: _segment_key(self.sections, id_))
        return [len(list(run)) for _, run in runs]

    def opens_segment(self) -> list[bool]:
        return [position == 0 for length in self.reference_lengths() for position in range(length)]

    def opens_section(self) -> list[bool]:
        """A subsection counts too."""
        return [id_ != before for before, id_ in pairwise([None, *self.section_ids])]


def encode_article(processor: Any, row: dict[str, Any], heading_classes: Sequence[str] = ()) -> dict[str, Any]:
    """A corpus row as one training example for SECTOR. With `heading_classes`, its headings give the labels.

    A section's `target`, if it has one, is the class to train on.
    """
    article = Article.of(row)
    classes = [
        part.get("target", heading_class(part["heading"], heading_classes) if heading_classes else part["label"])
        for part in article.sections
    ]
    labels, headings = [classes[id_] for id_ in article.section_ids], article.per_sentence("heading")
    return processor.encode(article.document, labels, headings, article.opens_segment(), article.opens_section())


def segments_alone(row: dict[str, Any]) -> list[dict[str, Any]]:
    """Each reference segment with any text, as an article of its own."""
    sections, rows = row["sections"], []
    for _, ids in groupby(range(len(sections)), key=lambda id_: _segment_key(sections, id_)):
        own = [sections[id_] for id_ in ids]
        start, end = own[0]["start"], max(part["end"] for part in own)
        moved = [{**part, "start": part["start"] - start, "end": part["end"] - start} for part in own]
        rows.append({"text": row["text"][start:end], "sections": moved, "offset": start})
    return [alone for alone in rows if alone["text"].strip()]


def without_line_breaks(row: dict[str, Any]) -> dict[str, Any]:
    return {**row, "text": _LINE_BREAK.sub(" ", row["text"])}


def _segment_key(sections: list[dict[str, Any]], id_: int) -> tuple[str, Any]:
    section = sections[id_]
    if section["label"] is not None:
        return "label", section["label"]
    return ("heading", top_heading(section["heading"])) if section["heading"] else ("id", id_)


def pipeline_input(row: dict[str, Any]) -> Any:
    """The whole text; or its own lines, for the corpora that are scored by those."""
    return {"sentences": row["sentences"]} if row.get("sentences") else row["text"]


def _nearest(starts: list[int], offset: int) -> int:
    after = bisect_left(starts, offset)
    return min(
        {max(after - 1, 0), min(after, len(starts) - 1)}, key=lambda index: (abs(starts[index] - offset), -index)
    )
