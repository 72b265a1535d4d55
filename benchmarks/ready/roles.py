"""Score a ready model for roles."""

import random
from statistics import fmean
from typing import Any

import rubricate
from train_scripts.corpora.splits import Split, accepted_labels
from train_scripts.ready.abstracts_corpus import cut_down, under_our_labels
from train_scripts.scoring.calibration import calibration_error
from train_scripts.scoring.intent import score_intent

from ..store import Scores, Store

ABSTRACT_CORPORA = ("biorc800", "coda19", "pubmed20k_sample", "raamove", "csabstruct", "pmc_rct")
LANGUAGES = {"es": "Spanish", "pt": "Portuguese", "fr": "French", "zh": "Chinese"}
SURE = 0.9


def score_roles(model: Any, corpus: str, split: Split) -> Scores:
    """With a torch model."""
    scores = score_intent(model, under_our_labels(corpus, split), topics=False)
    return {key: scores[key] for key in ("micro_f1", "strict_micro_f1", "calibration_error", "seen_documents")}


def score_rows(name: str, split: Split, **options: Any) -> Scores:
    """`split` has our labels."""
    found = [own for result in rubricate.roles(split.rows, name, **options) for own in result]
    accepted = [[split.labels[id_] for id_ in ids] for row in split.rows for ids in accepted_labels(row)]
    is_right = [own["label"] in labels for own, labels in zip(found, accepted, strict=True)]
    sure = [right for own, right in zip(found, is_right, strict=True) if own["score"] >= SURE]
    return {
        "micro_f1": fmean(is_right),
        "strict_micro_f1": fmean(own["label"] == labels[0] for own, labels in zip(found, accepted, strict=True)),
        "calibration_error": calibration_error([own["score"] for own in found], is_right),
        "sure": len(sure) / len(found),
        **({"sure_right": fmean(sure)} if sure else {}),
    }


def in_language(split: Split, language: str) -> Split:
    return Split([row for row in split.rows if row["id"].startswith(language)], split.labels)


def terse(splits: list[Split]) -> Split:
    """Each abstract cut down to one or two of its sentences."""
    generator, rows = random.Random(0), []
    for row in (row for split in splits for row in split.rows):
        kept = cut_down(list(range(len(row["labels"]))), generator, most=2)
        rows.append({key: [row[key][index] for index in kept] for key in ("sentences", "labels", "accepted_labels")})
    return Split(rows, splits[0].labels)


def measure_roles(name: str, store: Store) -> Scores:
    tests = {corpus: under_our_labels(corpus, store.splits(corpus)["test"]) for corpus in ABSTRACT_CORPORA}
    scores = {corpus: score_rows(name, test) for corpus, test in tests.items()}
    scores["mean"] = {"micro_f1": fmean(own["micro_f1"] for own in scores.values())}
    scores["terse"] = score_rows(name, terse(list(tests.values())))
    foreign = store.splits("other_languages")["test"]
    if name == "abstracts-multilingual":
        scores |= {language: score_rows(name, in_language(foreign, language)) for language in LANGUAGES}
    return scores
