"""Sum up the text under each common heading of some corpora, for labels that are given by name alone."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np

from dataset_scripts.schema import HEADING_SEPARATOR
from rubricate_core.matching.known_headings import heading_weights, sentence_traits
from rubricate_core.matching.meanings import meanings
from rubricate_core.ready.sources import HubOptions
from rubricate_core.text.words import split_words

from ..articles import Article

_MOST_WORDS, _LEAST_WEIGHT, _ROWS_AT_ONCE = 4, 2.0, 1000


def heading_table(articles: Iterable[Article]) -> dict[str, np.ndarray]:
    """Only headings that recur stay, if only in other words or another language."""
    table, sums, counts = meanings(HubOptions()), defaultdict[str, np.ndarray](lambda: np.zeros(1)), Counter[str]()
    for article in articles:
        traits, under = sentence_traits(table.vectors(article.document.sentences)), defaultdict(list)
        for sentence, path in enumerate(article.per_sentence("heading")):
            for heading in set(path.split(HEADING_SEPARATOR)):
                under[heading].append(sentence)
        for heading, sentences in under.items():
            if 0 < len(words := [word for word in split_words(heading) if word != "0"]) <= _MOST_WORDS:
                key = " ".join(words)
                sums[key] = sums[key] + traits[sentences].mean(0)
                counts[key] += 1
    keys = sorted(counts)
    vectors, uses = table.vectors(keys), np.array([counts[key] for key in keys])
    parts = np.split(vectors, range(_ROWS_AT_ONCE, len(keys), _ROWS_AT_ONCE))
    is_kept = np.concatenate([heading_weights(part, vectors) @ uses for part in parts]) >= _LEAST_WEIGHT
    totals = np.array([sums[key] for key in keys])
    return {
        "headings": np.rint(127 * vectors[is_kept] / np.abs(vectors[is_kept]).max(1, keepdims=True)).astype(np.int8),
        "traits": np.rint(127 * (totals / uses[:, None])[is_kept]).clip(-127, 127).astype(np.int8),
        "counts": uses[is_kept].astype(np.int32),
        "usual": (totals.sum(0) / uses.sum()).astype(np.float32),
    }
