"""Score the ready models, from the shipped files and through the pipeline."""

from collections.abc import Callable
from functools import partial
from statistics import fmean
from typing import Any

import rubricate
from rubricate.pipelines import load_model
from rubricate_core.sections.section import OTHER
from rubricate_core.titles.phrase_titles import phrase_titles
from train_scripts.articles import segments_alone
from train_scripts.corpora.article_variants import with_headings
from train_scripts.corpora.splits import Split
from train_scripts.ready.abstracts_corpus import under_our_labels
from train_scripts.ready.title_ranker import headed_segments, word_f1
from train_scripts.scoring.intent import score_intent
from train_scripts.scoring.sector import document_pk, score_boundaries, score_sector

from ..store import CROSS_DATASET, Scores, Store

ABSTRACT_CORPORA = ("biorc800", "coda19", "pubmed20k_sample", "raamove", "csabstruct", "pmc_rct")
TRAINED_GENRES = ("papers", "manuals", "textbooks", "legal", "meetings", "wiki_general", "wiki_german", "wiki_japanese")
UNSEEN_GENRES = ("talks", "guides")
UNNAMED_GENRES = ("talks", "meetings", "legal")
TITLED_GENRES = ("manuals", "textbooks", "legal", "meetings", "talks", "guides")


def score_roles(model: Any, corpus: str, split: Split) -> Scores:
    scores = score_intent(model, under_our_labels(corpus, split), topics=False)
    return {key: scores[key] for key in ("micro_f1", "strict_micro_f1", "calibration_error", "seen_documents")}


def measure_roles(name: str, store: Store) -> Scores:
    model = load_model(name)
    return {corpus: score_roles(model, corpus, store.splits(corpus)["test"]) for corpus in ABSTRACT_CORPORA}


def measure_diseases(store: Store) -> Scores:
    model, test = load_model("diseases"), store.splits("wiki_disease")["test"]
    store.cache_vectors(model)  # most sentences are the same in both forms
    forms = {"test": test, "flat": test.without_line_breaks()}
    return {name: score_sector(model, split, headings=False) for name, split in forms.items()}


def measure_papers(store: Store) -> Scores:
    model, test = load_model("papers"), store.splits("papers")["test"]
    forms = {"test": test, "flat": test.without_line_breaks(), "headed": with_top_headings(test)}
    return {name: score_sector(model, split, k="document", headings=False) for name, split in forms.items()}


def with_top_headings(split: Split) -> Split:
    return Split([with_headings(row, "# {heading}\n\n", depth=1) for row in split.rows], split.labels)


def measure_general(store: Store) -> Scores:
    pipeline: Any = rubricate.pipeline(model="general")
    tests = {corpus: store.splits(corpus)["test"] for corpus in (*TRAINED_GENRES, *UNSEEN_GENRES, *CROSS_DATASET)}
    scores: Scores = {}
    for corpus, test in tests.items():
        is_cross = corpus in CROSS_DATASET
        k = "corpus" if is_cross else "document"
        scores[corpus] = {"none": score_boundaries(test, [[0]] * len(test.rows), k)["pk"]}
        if is_cross:
            scores[corpus]["pk"] = score_sector(pipeline.model, test, headings=False)["pk"]
        else:
            scores[corpus]["pk"] = document_pk(pipeline.model, test)
            scores[corpus]["flat"] = document_pk(pipeline.model, test.without_line_breaks())
    scores["mean"] = {key: fmean(scores[corpus][key] for corpus in TRAINED_GENRES) for key in ("none", "pk", "flat")}
    for corpus in UNNAMED_GENRES:
        scores[corpus]["other"] = share_of_other(pipeline, tests[corpus])
    for corpus in TITLED_GENRES:
        scores[corpus]["titles"] = title_f1(tests[corpus])
    return {**scores, "whole": share_kept_whole(pipeline, tests["wiki_general"])}


def share_of_other(pipeline: Any, split: Split) -> float:
    results = pipeline([article.document for article in split.articles])
    return fmean(section["label"] == OTHER for result in results for section in result)


def share_kept_whole(pipeline: Any, split: Split) -> float:
    """Of the top-level sections, each given alone."""
    return fmean(len(own) == 1 for own in pipeline([own["text"] for row in split.rows for own in segments_alone(row)]))


def title_f1(split: Split) -> float:
    """The mean word F1 of a phrase title against the author's heading, over the English reference sections."""
    scores: list[float] = []
    for row in (row for row in split.rows if row["language"] == "en"):
        extents, headings = zip(*headed_segments(row), strict=True)
        scores += map(word_f1, phrase_titles([[row["text"][start:end] for start, end in extents]])[0], headings)
    return fmean(scores)


MEASURES: dict[str, Callable[[Store], Scores]] = {
    "abstracts": partial(measure_roles, "abstracts"),
    "abstracts-small": partial(measure_roles, "abstracts-small"),
    "diseases": measure_diseases,
    "general": measure_general,
    "papers": measure_papers,
}
