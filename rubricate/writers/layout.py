"""What every writer takes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

OUTPUT_FORMATS = ("text", "jsonl", "json", "csv", "markdown", "html")
# A label with a lower score is shown as doubtful.
DOUBT_BELOW = 0.7

# {"id", "title", "sentences" or "sections"}, and "error" if the record is broken.
Labelled = dict[str, Any]


@dataclass(frozen=True)
class Layout:
    """
    Args:
        key: `sentences` or `sections`.
        labels: The model's labels, in its order.
        only: Show only the spans with these labels.
        wide: One row a record, and one column a label.
        colour: For text.
        byte_order_mark: For CSV. Excel needs it to read UTF-8.
        topic_words: For HTML: the top words of each of INTENT's topics.
    """

    key: str
    labels: Sequence[str]
    only: Sequence[str] = ()
    wide: bool = False
    colour: bool = False
    byte_order_mark: bool = False
    topic_words: Sequence[Sequence[str]] = field(default_factory=list)

    @property
    def shown_labels(self) -> list[str]:
        return [label for label in self.labels if self.shows(label)]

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
