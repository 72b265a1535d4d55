"""Sections with their authors' headings, and how well a title matches one."""

from typing import Any

from dataset_scripts.schema import HEADING_SEPARATOR
from rubricate_core.text.words import split_words

from ..articles import segments_alone
from ..corpora.vocabulary import STOP_WORDS

# The texts of one document's sections, and their headings.
Headed = tuple[list[str], list[str]]


def word_f1(title: str, heading: str) -> float:
    """Over the first five letters of each word that is no stop word, as sets."""
    found, wanted = stems(title), stems(heading)
    return 2 * len(found & wanted) / (len(found) + len(wanted)) if found & wanted else 0.0


def stems(text: str) -> set[str]:
    return {word[:5] for word in split_words(text) if word not in STOP_WORDS and word != "0"}


def top_sections(row: dict[str, Any]) -> Headed:
    """The reference segments."""
    parts = segments_alone(row)
    return [part["text"] for part in parts], [
        part["sections"][0]["heading"].split(HEADING_SEPARATOR)[0] for part in parts
    ]


def smallest_sections(row: dict[str, Any]) -> Headed:
    parts = [section for section in row["sections"] if row["text"][section["start"] : section["end"]].strip()]
    texts = [row["text"][part["start"] : part["end"]] for part in parts]
    return texts, [part["heading"].split(HEADING_SEPARATOR)[-1] for part in parts]
