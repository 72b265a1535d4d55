"""Label each section with its topic, and its likeliest heading words."""

from collections.abc import Sequence

import numpy as np

from rubricate_core.task import ALL, rank_labels

from .cutting import Cut
from .known_topics import without_unlikely
from .section import is_other

# For each heading word that is wanted, so many are sought in the text.
_WORDS_TRIED = 4


def label_sections(cut: Cut, labels: Sequence[str], heading_words: Sequence[str], labels_are_headings: bool) -> None:
    options, scores, firsts = cut.chunker.options, cut.scores, [chunk.first for chunk in cut.chunks]
    probabilities = scores.means(scores.labels, firsts)
    if scores.named_share is not None and scores.named is None:
        sentences = cut.chunker.outline.document.sentences if scores.named_share else []
        probabilities = without_unlikely(probabilities, labels, sentences, firsts)
    rankings = rank_labels(probabilities, labels, options.top_k)
    count = len(heading_words) if options.num_headings == ALL else min(int(options.num_headings), len(heading_words))
    best = _best_columns(scores.means(scores.headings, firsts), _WORDS_TRIED * count).tolist() if count else None
    for index, (section, ranking) in enumerate(zip(cut.sections, rankings, strict=True)):
        section.update(ranking)
        words = [heading_words[word] for word in best[index]] if best else []
        if words and labels_are_headings and (options.candidate_labels or is_other(ranking["label"])):
            # The model knows no heading for such a text, so only its own words can be right.
            text = section["text"].lower()
            words = [word for word in words if _has_word(text, word)]
        section["headings"] = words[:count]
    if options.return_embeddings:
        for section, embedding in zip(cut.sections, scores.means(scores.embeddings, firsts).tolist(), strict=True):
            section["embedding"] = embedding


def _has_word(text: str, word: str) -> bool:
    start = -1
    while (start := text.find(word, start + 1)) >= 0:
        # Some scripts have no spaces.
        if word > "\u3000" or not (
            text[start - 1 : start].isalpha() or text[start + len(word) : start + len(word) + 1].isalpha()
        ):
            return True
    return False


def _best_columns(values: np.ndarray, count: int) -> np.ndarray:
    """Of each row, the `count` highest, and of equals the first. Sorting whole rows would take far longer."""
    place = max(values.shape[1] - count, 0)
    rows, columns = np.nonzero(~(values < np.partition(values, place)[:, place, None]))
    ranked = columns[np.lexsort((-values[rows, columns], rows))]
    return ranked[rows.searchsorted(np.arange(len(values)))[:, None] + np.arange(values.shape[1] - place)]
