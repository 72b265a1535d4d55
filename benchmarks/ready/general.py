"""Score `general`: its boundaries, their number, its second level and its topics."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from itertools import accumulate, groupby, pairwise
from statistics import fmean
from typing import Any

import numpy as np

import rubricate
from dataset_scripts.schema import HEADING_SEPARATOR
from metric_scripts import load_metric
from rubricate_core.sections.section import OTHER
from train_scripts.articles import segments_alone
from train_scripts.corpora.splits import Split
from train_scripts.scoring.sector import score_boundaries

from ..store import CROSS_DATASET, Scores, Store
from .boundaries import WIDER_GENRES, measure_boundaries

TRAINED_GENRES = ("papers", "manuals", "textbooks", "legal", "meetings", "wiki_general", "wiki_german", "wiki_japanese")
UNSEEN_GENRES = ("interviews", "talks", "guides")
NESTED_GENRES = ("papers", "manuals", "textbooks", "legal", "wiki_general", "wiki_german")
UNNAMED_GENRES = ("talks", "meetings", "legal")


def section_starts(split: Split, options: Callable[[Any], dict[str, Any]] = lambda _: {}) -> list[list[int]]:
    """The sentences that open each article's sections. `options` are the pipeline's, for an article."""
    found = []
    for article in split.articles:
        starts = [span.start for span in article.document.spans]
        sections = rubricate.sections(article.document, titles=lambda *_: "", num_headings=0, **options(article))
        found.append([bisect_left(starts, section["start"]) for section in sections])
    return found


def document_pk(split: Split, starts: Sequence[list[int]] | None = None) -> float:
    return score_boundaries(split, starts or section_starts(split), "document")["pk"]


def second_level(split: Split) -> Scores:
    """Pk of the leaves of `depth=2`, inside each true top-level section that has subsections."""
    references, predictions = [], []
    for article, starts in zip(split.articles, section_starts(split, lambda _: {"depth": 2}), strict=True):
        names = [own.split(HEADING_SEPARATOR)[:2] for own in article.per_sentence("heading")]
        for first, after in pairwise(accumulate(article.reference_lengths(), initial=0)):
            if len(lengths := [len(list(run)) for _, run in groupby(names[first:after])]) > 1:
                references.append(lengths)
                inner = starts[bisect_right(starts, first) : bisect_left(starts, after)]
                predictions.append(np.diff([first, *inner, after]).tolist())
    metric = load_metric("segmentation")
    systems = {"pk": predictions, "none": [[sum(reference)] for reference in references]}
    return {
        key: metric.compute(predictions=own, references=references, k="document")["pk"] for key, own in systems.items()
    }


def measure_general(store: Store) -> Scores:
    corpora = (*TRAINED_GENRES, "podcasts", *UNSEEN_GENRES, *CROSS_DATASET)
    tests, scores = {corpus: store.splits(corpus)["test"] for corpus in corpora}, Scores()
    for corpus, test in tests.items():
        k, starts = "corpus" if corpus in CROSS_DATASET else "document", section_starts(test)
        own = scores[corpus] = {"none": score_boundaries(test, [[0]] * len(test.rows), k)["pk"]}
        own["pk"] = score_boundaries(test, starts, k)["pk"]
        own |= {} if corpus in CROSS_DATASET else {"flat": document_pk(test.without_line_breaks())}
        own |= {"second": second_level(test)} if corpus in NESTED_GENRES else {}
        own |= {"other": share_of_other(test)} if corpus in UNNAMED_GENRES else {}
    scores["mean"] = {key: fmean(scores[corpus][key] for corpus in TRAINED_GENRES) for key in ("none", "pk", "flat")}
    seen = {name: measure_boundaries(name, store.splits(name)["test"]) for name in (*WIDER_GENRES, *UNSEEN_GENRES)}
    seen["mean"] = {key: fmean(seen[name][key] for name in WIDER_GENRES) for key in seen["videos"]}
    return {**scores, "seen": seen, "whole": share_kept_whole(tests["wiki_general"])}


def share_of_other(split: Split) -> float:
    results = rubricate.sections([article.document for article in split.articles])
    return fmean(section["label"] == OTHER for result in results for section in result)


def share_kept_whole(split: Split) -> float:
    """Of the top-level sections, each given alone."""
    texts = [own["text"] for row in split.rows for own in segments_alone(row)]
    return fmean(len(sections) == 1 for sections in rubricate.sections(texts))
