"""Our two ways."""

import time
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import Any

import torch

import rubricate
from rubricate_core.sections.section import is_other
from train_scripts.fitting.labelled_documents import LabelledDocument
from train_scripts.fitting.probe_models import name_vectors, probe_inputs, probe_model, static_probe_model
from train_scripts.fitting.probe_solving import LEANINGS, Example, solve_probe
from train_scripts.starting.pretrained import MINILM

from ..ready.topics import with_top_headings
from ..store import Scores, Store
from .trades import TRADES, documents_of, held_out, labels_in, score_labels, short_name

CURVE_SIZES, DRAWS = (2, 5, 10, 20), 3
SURE = 0.9
_POOL, _NAMES_GIVEN = 30, 3


def measure_examples(store: Store, corpus: str, small: bool = False) -> Scores:
    """As `fit` does it, with each sentence encoded once. The draws are successive blocks of training documents."""
    (task, given, _), test = TRADES[corpus], held_out(store, corpus)
    pool, wanted = documents_of(store.splits(corpus)["train"], task, _POOL), labels_in(test)
    labels = sorted(set(filter(None, labels_in(pool))))
    model = (static_probe_model if small else probe_model)(task, MINILM, labels)
    start, inputs = time.perf_counter(), list(probe_inputs(model, [own.document for own in pool]))
    reading = (time.perf_counter() - start) * given / len(pool)
    start, test_inputs = time.perf_counter(), list(probe_inputs(model, [own.document for own in test]))
    rate, names = len(wanted) / (time.perf_counter() - start), name_vectors(model)
    ids = (torch.tensor([labels.index(label) if label else -1 for label in own.labels]) for own in pool)
    examples, curve, solving = list(map(Example, inputs, ids)), {}, 0.0
    for size in (size for size in CURVE_SIZES if size <= len(pool) and (size == given or not small)):
        runs = []
        for draw in range(DRAWS):
            start = time.perf_counter()
            solve_probe(model.probe, (2 * examples)[draw * size % len(pool) :][:size], names, LEANINGS[task])
            solving += (time.perf_counter() - start) / DRAWS * (size == given)
            logits = (torch.add(*model.probe(own, torch.ones_like(own.opens_paragraph)))[0] for own in test_inputs)
            runs.append(score_labels(wanted, [labels[id_] for logit in logits for id_ in logit.argmax(1).tolist()]))
        curve[str(size)] = {key: fmean(run[key] for run in runs) for key in runs[0]}
    majority = score_labels(wanted, [Counter(filter(None, wanted)).most_common(1)[0][0]] * len(wanted))
    return {**curve[str(given)], "curve": curve, "majority": majority, "seconds": reading + solving, "rate": rate}


def by_names(documents: Sequence[LabelledDocument], names: Any, sure: list[bool] | None = None) -> list[str]:
    """Each sentence's label. For each section that is scored as sure, `sure` learns whether most of it is right."""
    found = []
    for own in documents:
        sections = rubricate.sections(own.document, candidate_labels=names)
        starts = [section["start"] for section in sections]
        places = [bisect_right(starts, span.start) - 1 for span in own.document.spans]
        found += [sections[place]["label"] for place in places]
        for number, section in enumerate(sections):
            wanted = [label for label, place in zip(own.labels, places, strict=True) if place == number and label]
            if sure is not None and wanted and section["score"] >= SURE:
                sure.append(2 * wanted.count(section["label"]) > len(wanted))
    return found


def three_names(documents: Sequence[LabelledDocument]) -> list[str]:
    """The commonest."""
    counts = Counter(label for label in labels_in(documents) if label and not is_other(label))
    return [label for label, _ in counts.most_common(_NAMES_GIVEN)]


def score_other(wanted: Sequence[str | None], three: list[str], with_three: list[str], with_all: list[str]) -> Scores:
    rows = list(zip(wanted, with_three, with_all, strict=True))
    kept, before = (sum(row[0] == row[column] for row in rows if row[0] in three) for column in (1, 2))
    return {
        "other": fmean(is_other(found) for label, found, _ in rows if label not in three),
        "recall": kept / sum(label in three for label in wanted),
        "recall_with_all": before / sum(label in three for label in wanted),
    }


def measure_names(store: Store, corpus: str) -> Scores:
    split, test = store.splits(corpus)["test"], held_out(store, corpus)
    names, wanted = list(map(short_name, split.labels)), labels_in(test)
    by_names(test[:1], names)
    sure: dict[str, list[bool]] = {"plain": [], "headed": []}
    start, found = time.perf_counter(), by_names(test, names, sure["plain"])
    scores = {**score_labels(wanted, found), "rate": len(wanted) / (time.perf_counter() - start)}
    headed = documents_of(with_top_headings(split), "sections", None)
    scores["headed"] = score_labels(labels_in(headed), by_names(headed, names, sure["headed"]))
    scores["sure"] = {
        form: {"sections": len(own), **({"right": fmean(own)} if own else {})} for form, own in sure.items()
    }
    return {**scores, "three": score_other(wanted, three := three_names(test), by_names(test, three), found)}
