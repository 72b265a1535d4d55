"""Score `general`: its boundaries, their number, its second level, and the titles that any model gets."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from itertools import accumulate, groupby, pairwise
from statistics import fmean
from typing import Any

import numpy as np

import rubricate
from dataset_scripts.schema import HEADING_SEPARATOR
from metric_scripts import load_metric
from rubricate_core.sections.outline import Outline
from rubricate_core.sections.section import OTHER
from rubricate_core.sections.titling import Level, level_titles
from rubricate_core.text.split_document import SplitDocument
from rubricate_core.titles.ranker import Ranker, ranker_path
from train_scripts.articles import segments_alone
from train_scripts.corpora.splits import Split
from train_scripts.ready.headings import top_sections, word_f1
from train_scripts.scoring.sector import score_boundaries

from ..store import CROSS_DATASET, Scores, Store

TRAINED_GENRES = ("papers", "manuals", "textbooks", "legal", "meetings", "wiki_general", "wiki_german", "wiki_japanese")
UNSEEN_GENRES = ("interviews", "talks", "guides")
SPOKEN_GENRES = ("podcasts", "interviews", "talks")
NESTED_GENRES = ("papers", "manuals", "textbooks", "legal", "wiki_general", "wiki_german")
UNNAMED_GENRES = ("talks", "meetings", "legal")
TITLED_GENRES = ("manuals", "textbooks", "legal", "meetings", "talks", "guides")


def section_starts(split: Split, options: Callable[[Any], dict[str, Any]] = lambda _: {}) -> list[list[int]]:
    """The sentences that open each article's sections. `options` are the pipeline's, for an article."""
    found = []
    for article in split.articles:
        starts = [span.start for span in article.document.spans]
        sections = rubricate.sections(article.document, titles=lambda *_: "", num_headings=0, **options(article))
        found.append([bisect_left(starts, own["start"]) for own in sections])
    return found


def document_pk(split: Split, starts: Sequence[list[int]] | None = None) -> float:
    return score_boundaries(split, starts or section_starts(split), "document")["pk"]


def _counts(split: Split, starts: Sequence[list[int]]) -> Scores:
    counts = [len(article.reference_lengths()) for article in split.articles]
    sizes = [len(article.document.spans) for article in split.articles]
    even = [
        np.linspace(0, size, count, endpoint=False, dtype=int).tolist()
        for size, count in zip(sizes, counts, strict=True)
    ]
    given = section_starts(split, lambda article: {"num_sections": len(article.reference_lengths())})
    near = fmean(0.5 <= len(own) / count <= 2 for own, count in zip(starts, counts, strict=True))
    return {"near": near, "given": document_pk(split, given), "even": document_pk(split, even)}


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
    metric, systems = load_metric("segmentation"), {"pk": predictions, "none": [[sum(own)] for own in references]}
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
        own |= _counts(test, starts) if corpus in SPOKEN_GENRES else {}
        own |= {"second": second_level(test)} if corpus in NESTED_GENRES else {}
        own |= {"other": share_of_other(test)} if corpus in UNNAMED_GENRES else {}
    scores["mean"] = {key: fmean(scores[corpus][key] for corpus in TRAINED_GENRES) for key in ("none", "pk", "flat")}
    return {**scores, "whole": share_kept_whole(tests["wiki_general"])}


def share_of_other(split: Split) -> float:
    results = rubricate.sections([article.document for article in split.articles])
    return fmean(section["label"] == OTHER for result in results for section in result)


def share_kept_whole(split: Split) -> float:
    """Of the top-level sections, each given alone."""
    texts = [own["text"] for row in split.rows for own in segments_alone(row)]
    return fmean(len(own) == 1 for own in rubricate.sections(texts))


def titled_sections(split: Split, titler: Any = "phrases") -> list[tuple[str, str]]:
    """For each English reference section, our title and its author's heading."""
    levels, headings = [], []
    for row in (row for row in split.rows if row["language"] == "en"):
        texts, own = top_sections(row)
        extents = list(pairwise(accumulate(map(len, texts), initial=0)))
        levels.append(Level(Outline(SplitDocument("".join(texts), [])), extents, [[]] * len(own), [""] * len(own)))
        headings += own
    titles = level_titles(levels, Ranker(ranker_path().read_bytes()), titler)
    return list(zip((title for own in titles for title in own), headings, strict=True))


def measure_titles(store: Store, titler: Any = "phrases") -> Scores:
    scores = {}
    for corpus in (*TITLED_GENRES, "podcasts"):
        pairs = titled_sections(store.splits(corpus)["test"], titler)
        lone = fmean(len(title.split()) == 1 for title, _ in pairs)
        scores[corpus] = {"f1": fmean(word_f1(*pair) for pair in pairs), "one_word": lone}
    return {**scores, "mean": {key: fmean(scores[own][key] for own in TITLED_GENRES) for key in ("f1", "one_word")}}
