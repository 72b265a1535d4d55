"""Turn the commonest top-level headings into topic classes, for a corpus that has no labels."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from dataset_scripts.schema import HEADING_SEPARATOR
from rubricate_core.sections.heading_topics import heading_words
from rubricate_core.sections.section import OTHER
from rubricate_core.text.words import split_words

from ..errors import TrainingError
from .vocabulary import STOP_WORDS, WORD_RULE, WordRule, most_frequent

_LEAST_ARTICLES, _PURITY = 5, 0.75


def top_heading(heading: str) -> str:
    return heading.split(HEADING_SEPARATOR)[0]


@lru_cache(maxsize=1 << 14)
def heading_key(heading: str) -> str:
    """The top-level heading, without its letter case and punctuation."""
    return " ".join(split_words(top_heading(heading)))


def choose_heading_classes(rows: Sequence[dict[str, Any]], count: int, rule: WordRule = WORD_RULE) -> list[str]:
    """The headings that most articles have, each in its commonest spelling."""
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for row in rows:
        for key, heading in {heading_key(part["heading"]): part["heading"] for part in row["sections"]}.items():
            spellings[key][top_heading(heading).strip()] += 1
    # A heading such as "1987" says nothing about another article.
    counts = Counter({key: own.total() for key, own in spellings.items() if key.strip("0 ")})
    return [
        most_frequent(spellings[key], 1)[0]
        for key in most_frequent(counts, count, min_count=max(rule.least_documents, 2))
    ]


def heading_class(heading: str, classes: Sequence[str]) -> int | None:
    """The longest class within the heading, so that "Military career" teaches "Career"."""
    padded = f" {heading_key(heading)} "
    matches = [(-len(key), id_) for id_, key in enumerate(map(heading_key, classes)) if f" {key} " in padded]
    return min(matches)[1] if matches else None


def choose_heading_topics(rows: Sequence[dict[str, Any]], names: Sequence[str]) -> dict[str, int]:
    """The top-level headings, and their words, that several articles have under nearly always one label.

    "Other" gets none: "Data analysis" is that only at the top level, and a PDF's levels are unsure.
    """
    labels: dict[str, Counter[int]] = defaultdict(Counter)
    for row in rows:
        headed = {
            (top_heading(section["heading"]), section["label"])
            for section in row["sections"]
            if section["label"] is not None
        }
        for heading, label in headed:
            words = heading_words(heading)
            for key in {" ".join(words), *(word for word in words if word not in STOP_WORDS)} - {""}:
                labels[key][label] += 1
    best = {key: labels[key].most_common(1)[0] for key in sorted(labels)}
    sure = {key: label for key, (label, n) in best.items() if n >= max(_LEAST_ARTICLES, _PURITY * labels[key].total())}
    return {key: label for key, label in sure.items() if heading_key(names[label]) != heading_key(OTHER)}


def parse_heading_topics(pairs: Sequence[str], names: Sequence[str]) -> dict[str, int]:
    topics = {}
    for pair in pairs:
        heading, _, label = pair.rpartition("=")
        if label not in names or not (words := heading_words(heading)):
            raise TrainingError(f"--heading_topics takes HEADING=LABEL, not {pair!r}. The labels are {list(names)}.")
        topics[" ".join(words)] = names.index(label)
    return topics


def parse_topic_biases(pairs: Sequence[str], names: Sequence[str]) -> dict[str, float]:
    biases = {}
    for pair in pairs:
        label, _, number = pair.rpartition("=")
        if label not in names or not number.removeprefix("-").replace(".", "", 1).isdecimal():
            raise TrainingError(f"--topic_biases takes LABEL=NUMBER, not {pair!r}. The labels are {list(names)}.")
        biases[label] = float(number)
    return biases


def with_targets(
    rows: Sequence[dict[str, Any]], own_labels: Sequence[str], classes: Sequence[str], are_headings: bool
) -> list[dict[str, Any]]:
    """An auxiliary corpus's rows, in which each section has as `target` the class of the same name.

    Without one, it is "Other" among headings, and teaches nothing among labels.
    """
    ids = {heading_key(name): id_ for id_, name in enumerate(classes)}

    def target(section: dict[str, Any]) -> int | None:
        if are_headings:
            return ids.get(heading_key(section["heading"]), ids[heading_key(OTHER)])
        return None if section["label"] is None else ids.get(heading_key(own_labels[section["label"]]))

    return [
        {**row, "sections": [{**section, "target": target(section)} for section in row["sections"]]} for row in rows
    ]
