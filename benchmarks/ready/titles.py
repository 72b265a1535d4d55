"""Score the titles that any model gets, on sections that are cut where their makers cut."""

from itertools import accumulate, pairwise
from statistics import fmean
from typing import Any

from rubricate_core.matching.meanings import meanings
from rubricate_core.ready.sources import HubOptions
from rubricate_core.sections.outline import Outline
from rubricate_core.sections.titling import Level, level_titles
from rubricate_core.text.blocks import Block
from rubricate_core.text.split_document import SplitDocument
from rubricate_core.titles.ranker import Ranker, ranker_path
from train_scripts.corpora.splits import Split
from train_scripts.ready.headings import top_sections

from ..store import Scores, Store

TITLED_GENRES = ("videos", "talks", "podcasts", "legal")


def titled_sections(split: Split, titler: Any = "phrases") -> list[tuple[str, str]]:
    """For each English reference section, our title and its maker's heading."""
    levels, headings = [], []
    for row in (row for row in split.rows if row["language"] == "en"):
        texts, written = top_sections(row)
        text, blocks = "".join(texts), []
        if row.get("seconds"):
            # As from subtitles, whose captions run on.
            text, blocks = text.replace("\n", " "), [Block(0, len(text), seconds=0.0)]
        extents = list(pairwise(accumulate(map(len, texts), initial=0)))
        levels.append(Level(Outline(SplitDocument(text, [], blocks)), extents, [[]] * len(texts), [""] * len(texts)))
        headings += written
    titles = level_titles(levels, Ranker(ranker_path().read_bytes()), titler)
    return list(zip((title for document in titles for title in document), headings, strict=True))


def title_likeness(pairs: list[tuple[str, str]]) -> float:
    """The mean cosine between all-MiniLM-L6-v2's vectors of the two."""
    ours, theirs = map(meanings(HubOptions()).english_vectors, zip(*pairs, strict=True))
    return float((ours * theirs).sum(1).mean())


def measure_titles(store: Store, titler: Any = "phrases") -> Scores:
    scores = {}
    for corpus in TITLED_GENRES:
        pairs = titled_sections(store.splits(corpus)["test"], titler)
        scores[corpus] = {"cosine": title_likeness(pairs), "one_word": fmean(" " not in title for title, _ in pairs)}
    return scores
