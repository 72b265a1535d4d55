"""Score the two ready models that name a document's parts: `diseases` and `papers`."""

from collections import Counter

import rubricate
from rubricate.loading import load_model
from train_scripts.corpora.article_variants import with_headings
from train_scripts.corpora.heading_classes import without_unsure_others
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
    sure = Split(
        [without_unsure_others(row, test.labels, model.config.heading_topics) for row in test.rows], test.labels
    )
    forms = {"test": sure, "flat": sure.without_line_breaks(), "headed": with_top_headings(sure), "strict": test}
    scores = {name: score_sector(model, split, k="document", headings=False) for name, split in forms.items()}
    for corpus in OTHER_PAPERS:
        test = store.splits(corpus)["test"]
        scores[corpus] = {"test": character_shares(test), "headed": character_shares(with_top_headings(test))}
    return scores


def with_top_headings(split: Split) -> Split:
    return Split([with_headings(row, "# {heading}\n\n", depth=1) for row in split.rows], split.labels)


def character_shares(split: Split, model: object = "papers") -> Scores:
    """Of the characters whose label is sure: those labelled rightly, and of the methods those found."""
    shared = Counter[tuple[str, str]]()
    for row, sections in zip(split.rows, rubricate.sections([row["text"] for row in split.rows], model), strict=True):
        for wanted in (own for own in row["sections"] if own["label"] is not None):
            for found in sections:
                overlap = min(wanted["end"], found["end"]) - max(wanted["start"], found["start"])
                shared[split.labels[wanted["label"]], found["label"]] += max(overlap, 0)
    methods = sum(size for (wanted, _), size in shared.items() if wanted == "methods")
    right = sum(size for (wanted, found), size in shared.items() if wanted == found)
    return {"right": right / shared.total(), "methods": shared["methods", "methods"] / methods}
