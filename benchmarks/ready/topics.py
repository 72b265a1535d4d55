"""Score the two ready models that name a document's parts: `diseases` and `papers`."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import rubricate
from rubricate.loading import load_model
from rubricate_core.sections.heading_topics import named_topic
from train_scripts.corpora.article_variants import with_headings
from train_scripts.corpora.heading_classes import top_heading
from train_scripts.corpora.splits import Split
from train_scripts.scoring.sector import score_sector

from ..store import Scores, Store

OTHER_PAPERS = ("computing_papers", "open_papers")


def measure_diseases(store: Store) -> Scores:
    model, test = load_model("diseases"), store.splits("wiki_disease")["test"]
    store.cache_vectors(model)  # most sentences are the same in both forms
    forms = {"test": test, "flat": test.without_line_breaks()}
    return {name: score_sector(model, split, headings=False) for name, split in forms.items()}


def measure_papers(store: Store) -> Scores:
    model, test = load_model("papers"), store.splits("papers")["test"]
    sure = without_unsure(test, model.config.heading_topics)
    forms = {"test": sure, "flat": sure.without_line_breaks(), "headed": with_top_headings(sure), "strict": test}
    scores = {name: score_sector(model, split, k="document", headings=False) for name, split in forms.items()}
    for corpus in OTHER_PAPERS:
        test = store.splits(corpus)["test"]
        scores[corpus] = {"test": character_shares(test), "headed": character_shares(with_top_headings(test))}
    return scores


def without_unsure(split: Split, topics: Mapping[str, int]) -> Split:
    """The corpus says `other` of a part with a name of its own, such as "Our Parser", which its rules cannot label."""
    other = split.labels.index("other")

    def is_unsure(part: dict[str, Any]) -> bool:
        return part["label"] == other and named_topic(topics, top_heading(part["heading"])) != other

    parts = ([{**part, "label": None} if is_unsure(part) else part for part in row["sections"]] for row in split.rows)
    return Split([{**row, "sections": sections} for row, sections in zip(split.rows, parts, strict=True)], split.labels)


def with_top_headings(split: Split) -> Split:
    return Split([with_headings(row, "# {heading}\n\n", depth=1) for row in split.rows], split.labels)


def character_shares(split: Split, model: object = "papers") -> Scores:
    """Of the characters whose label is sure: those labelled rightly, and of the methods those found."""
    shared = Counter[tuple[str, str]]()
    for row, sections in zip(split.rows, rubricate.sections([row["text"] for row in split.rows], model), strict=True):
        for wanted in (section for section in row["sections"] if section["label"] is not None):
            for found in sections:
                overlap = min(wanted["end"], found["end"]) - max(wanted["start"], found["start"])
                shared[split.labels[wanted["label"]], found["label"]] += max(overlap, 0)
    methods = sum(size for (wanted, _), size in shared.items() if wanted == "methods")
    right = sum(size for (wanted, found), size in shared.items() if wanted == found)
    return {"right": right / shared.total(), "methods": shared["methods", "methods"] / methods}
