"""Labels typed by people: `Method`, `method` and `METHOD.` are one label."""

import logging
import unicodedata
from collections import Counter
from collections.abc import Sequence

from .schema import Row, row_labels

logger = logging.getLogger(__name__)


def unify_label_spelling(records: Sequence[Row]) -> None:
    """Give each label its commonest spelling, in place, and warn of every change."""
    counts = Counter(label for record in records for label in row_labels(record))
    commonest: dict[str, str] = {}
    spelling = {}
    for label, count in counts.most_common():
        key = unicodedata.normalize("NFKC", label).casefold().rstrip(".:")
        spelling[label] = commonest.setdefault(key, label)
        if spelling[label] != label:
            logger.warning("Reading the label %r as %r, %d times.", label, spelling[label], count)
    for record in records:
        if "labels" in record:
            record["labels"] = [spelling[label] for label in record["labels"]]
        for section in record.get("sections", ()):
            section["label"] = spelling.get(section["label"])
