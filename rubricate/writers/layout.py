"""What every writer takes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from rubricate_core.sections.section import is_other

OUTPUT_FORMATS = ("text", "jsonl", "json", "csv", "xlsx", "markdown", "html", "parquet")
CHAPTER_FORMATS = ("chapters", "chapters-vtt", "chapters-json", "chapters-ffmpeg")
# A label with a lower score is shown as doubtful.
DOUBT_BELOW = 0.7
PATH_SEPARATOR = " > "
_CITATION_COLUMNS = ("year", "authors", "journal", "doi", "source")
FINDINGS = "findings"

# {"id", "title", "sentences", "sections" or "findings"}; perhaps the record's "fields" and "duplicate_of"; "error"
# if it is broken. Findings for a workbook or a page also have the "document": its "text", "headings" and "places".
Labelled = dict[str, Any]


@dataclass(frozen=True)
class Layout:
    """
    Args:
        key: `sentences`, `sections` or `findings`.
        labels: The model's labels, in its order.
        only: Show only the spans with these labels.
        wide: One row a record, and one column a label.
        colour: For text.
        byte_order_mark: For CSV. Excel needs it to read UTF-8.
        topic_words: For HTML: the top words of each of INTENT's topics.
        options: The pipeline's, some of which add to each span.
        descriptions: Those of `find`'s labels.
        duplicates: Show `duplicate_of`.
        hides_other: The labels are topics that few texts have, so "Other" is not worth showing.
        model, inputs: For HTML: their names.
    """

    key: str
    labels: Sequence[str]
    only: Sequence[str] = ()
    wide: bool = False
    colour: bool = False
    byte_order_mark: bool = False
    topic_words: Sequence[Sequence[str]] = field(default_factory=list)
    options: Mapping[str, Any] = field(default_factory=dict)
    descriptions: Mapping[str, str] = field(default_factory=dict)
    duplicates: bool = False
    hides_other: bool = False
    model: str = ""
    inputs: Sequence[str] = ()

    @property
    def record_columns(self) -> list[str]:
        return [*_CITATION_COLUMNS * self.wide, *["duplicate_of"] * self.duplicates, *["source"] * (not self.wide)]

    def about(self, record: Labelled) -> dict[str, str]:
        """The values of `record_columns`."""
        known = {**record.get("fields", {}), "duplicate_of": record.get("duplicate_of", "")}
        return {name: known.get(name, "") for name in self.record_columns}

    @property
    def shown_labels(self) -> list[str]:
        return [label for label in self.labels if self.shows(label)]

    @property
    def label_columns(self) -> list[str]:
        """For `wide`. A label that has the name of another column is marked."""
        taken = {"id", "title", "error", *self.record_columns}
        return [f"{label} (label)" if label.casefold() in taken else label for label in self.shown_labels]

    def names_topic(self, span: dict[str, Any]) -> bool:
        return not (self.hides_other and is_other(span["label"]))

    def shows(self, label: str) -> bool:
        return not self.only or label in self.only

    def spans(self, record: Labelled) -> list[dict[str, Any]]:
        return [span for span in record[self.key] if self.shows(span["label"])]

    def by_label(self, record: Labelled) -> dict[str, str]:
        """For `wide`: all the record's text under each label."""
        texts: dict[str, list[str]] = {label: [] for label in self.shown_labels}
        for span in self.spans(record):
            texts[span["label"]].append(span["text"])
        return {label: (" " if self.key == "sentences" else "\n\n").join(own) for label, own in texts.items()}


def record_name(record: Labelled) -> str:
    """Its id, and its source where that is not the same."""
    source = record.get("fields", {}).get("source", "")
    return f"{record['id']} in {source}" if source and source != record["id"] else record["id"]


def section_name(section: dict[str, Any]) -> str:
    """Its title, under the headings above it."""
    path, title = section["path"], section["title"]
    return PATH_SEPARATOR.join(filter(None, path if path[-1:] == [title] else [*path, title])) or section["label"]


def section_place(section: dict[str, Any]) -> str:
    """Its pages or its time, if it has any."""
    if "pages" in section:
        first, last = section["pages"]
        return f"page {first}" if first == last else f"pages {first}-{last}"
    if "seconds" in section:
        return f"at {clock(section['seconds'])}"
    return ""


def clock(time: float) -> str:
    minutes, seconds = divmod(int(time), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}" if minutes >= 60 else f"{minutes}:{seconds:02}"


def outline_entries(sections: Iterable[dict[str, Any]]) -> Iterator[tuple[int, str, dict[str, Any] | None]]:
    """The tree from top to bottom: each entry's depth, its name, and its section unless it only stands above others."""
    above: list[str] = []
    for section in sections:
        path, title = section["path"], section["title"] or section["label"]
        parents = path[:-1] if path[-1:] == [title] else path
        for depth, heading in enumerate(parents):
            if above[: depth + 1] != parents[: depth + 1]:
                yield depth, heading, None
        yield len(parents), title, section
        above = path
