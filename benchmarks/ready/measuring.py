"""Score the ready models, from the shipped files and through the pipeline."""

import random
from collections import Counter
from typing import Any

import rubricate
from train_scripts.articles import segments_alone
from train_scripts.corpora.heading_classes import heading_key
from train_scripts.corpora.splits import Split
from train_scripts.scoring.intent import score_intent
from train_scripts.scoring.sector import score_sector

from ..peers import chonkie_segmenter, semantic_chunker
from ..sector_baselines import no_boundaries, score_segmenter
from ..store import CROSS_DATASET, Scores, Store
from .abstracts_corpus import with_headings

LABEL_MAPS = {"csabstruct": {"methods": "method", "results": "result", "conclusions": "result"}}
_CHONKIE_THRESHOLDS = (0.05, 0.1, 0.2, 0.3, 0.5, 0.8)
_ARTICLES_FOR_THRESHOLD = 100


def measure_abstracts(store: Store) -> Scores:
    model: Any = rubricate.pipeline(model="abstracts").model
    tests = {corpus: store.splits(corpus)["test"] for corpus in ("pmc_rct", "csabstruct", "biorc800")}
    tests["pmc_rct with headings"] = _with_inline_headings(tests["pmc_rct"])
    scores = {
        name: score_intent(model, test, topics=False, label_map=LABEL_MAPS.get(name)) for name, test in tests.items()
    }
    return {**scores, "temperature": model.config.temperature}


def _with_inline_headings(split: Split) -> Split:
    generator, names = random.Random(0), [label.lower() for label in split.labels]
    rows = []
    for row in split.rows:
        labelled = [(text, [names[id_]]) for text, id_ in zip(row["sentences"], row["labels"], strict=True)]
        headed = with_headings(labelled, generator)
        rows.append({"sentences": [text for text, _ in headed], "labels": [names.index(own[0]) for _, own in headed]})
    return Split(rows, split.labels)


def _with_and_without_breaks(model: Any, test: Split) -> Scores:
    return {"test": score_sector(model, test), "flat": score_sector(model, test.without_line_breaks(), headings=False)}


def measure_diseases(store: Store) -> Scores:
    model: Any = rubricate.pipeline(model="diseases").model
    store.cache_vectors(model)  # most sentences are the same in both forms
    return _with_and_without_breaks(model, store.splits("wiki_disease")["test"])


def measure_general(store: Store) -> Scores:
    pipeline: Any = rubricate.pipeline(model="general")
    splits = store.splits("wiki_general")
    scores = _with_and_without_breaks(pipeline.model, splits["test"])
    scores["alone"] = score_lone_sections(pipeline, splits["train"], splits["test"])

    sample = Split(splits["validation"].rows[:_ARTICLES_FOR_THRESHOLD], [])
    threshold = min(
        _CHONKIE_THRESHOLDS,
        key=lambda value: score_segmenter(sample, chonkie_segmenter(semantic_chunker(store, value)))["pk"],
    )
    chunker, scores["peers"] = semantic_chunker(store, threshold), {}
    for corpus in ("wiki_general", *CROSS_DATASET):
        test, is_other = store.splits(corpus)["test"], corpus in CROSS_DATASET
        scores["peers"][corpus] = {
            "general": score_sector(pipeline.model, test, headings=False) if is_other else scores["test"],
            "chonkie": score_segmenter(test, chonkie_segmenter(chunker, given_sentences=is_other)),
            "no boundaries": score_segmenter(test, no_boundaries),
        }
    return {**scores, "chonkie_threshold": threshold}


def score_lone_sections(pipeline: Any, train: Split, split: Split) -> Scores:
    """Each top-level section is given alone. It is named by the longest section that comes back."""
    known, segments = ([own for row in part.rows for own in segments_alone(row)] for part in (train, split))
    commonest = Counter(heading_key(own["sections"][0]["heading"]) for own in known).most_common(1)[0][0]
    headings = [heading_key(own["sections"][0]["heading"]) for own in segments]
    results = pipeline([own["text"] for own in segments])
    names = [heading_key(max(result, key=lambda section: len(section["text"]))["label"]) for result in results]
    return {
        "sections": len(segments),
        "whole": sum(len(result) == 1 for result in results) / len(segments),
        "heading_accuracy": sum(map(str.__eq__, names, headings)) / len(segments),
        "commonest_heading": commonest,
        "commonest_heading_accuracy": headings.count(commonest) / len(segments),
    }


MEASURES = {"abstracts": measure_abstracts, "diseases": measure_diseases, "general": measure_general}
