"""Where a written heading names a topic, as "Methods" does, the text under it has that topic."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache, partial
from itertools import groupby
from typing import Any

import numpy as np

from rubricate_core.text.paragraph_spans import is_closed
from rubricate_core.text.words import split_words

from .outline import Outline
from .section import is_other
from .sentence_scores import SentenceScores

# What a heading adds to its topic's logit. A bare line may be no heading, and nothing shows where its reach ends.
_HEADING_WEIGHT, _BARE_LINE_WEIGHT = 30.0, 6.0
_MOST_WORDS, _LONGEST_BARE_LINE = 5, 60
# A heading above so much of a text may have swallowed the others, as a PDF's "Abstract" often does.
_SWALLOWED_SHARE, _LONGEST_PREFACE = 0.6, 60
# A text that the model finds to have none of the usual parts, such as an essay, may use their words otherwise.
_ESSAY_SHARE, _OUT_OF_ORDER = 0.35, 0.03

Path = tuple[str, ...]


def heading_words(heading: str) -> list[str]:
    return [word for word in split_words(heading) if word not in ("0", "i", "ii", "iii", "iv", "v", "vi", "vii")]


def heading_evidence(outline: Outline, scores: SentenceScores, config: Any) -> np.ndarray:
    """(sentences, labels), as logits. `heading_topics` has whole headings, and words and phrases of short ones."""
    document, topics = outline.document, config.heading_topics
    others = [index for index, label in enumerate(config.labels) if is_other(label)]
    probabilities = scores.topics(slice(None))
    is_essay = config.whole_parts and probabilities[:, others].sum(1).mean() > _ESSAY_SHARE
    topic_of = cache(partial(named_topic, topics, most_words=0 if is_essay else _MOST_WORDS))
    paths = _without_swallowers([tuple(outline.path(span.start)) for span in document.spans], topic_of, others)

    @cache
    def topic_under(path: Path) -> int | None:
        # "References" is no part of the methods, at whichever level it was read.
        exact = (topics.get(" ".join(heading_words(heading))) for heading in path[1:])
        found = [*(own for own in exact if own in others), *map(topic_of, path[: 1 if config.whole_parts else None])]
        return next((own for own in found if own is not None), None)

    found, evidence = list(map(topic_under, paths)), np.zeros((len(paths), len(config.labels)), np.float32)
    has_headings, bare = any(own is not None and own not in others for own in found), None
    for sentence, (span, text) in enumerate(zip(document.spans, document.sentences, strict=True)):
        bare = None if has_headings and paths[sentence] != paths[sentence - 1] else bare
        if span.opens_paragraph and len(text) <= _LONGEST_BARE_LINE and not is_closed(text):
            line = topics.get(" ".join(heading_words(text)))
            bare = line if line is not None and (line in others or not has_headings) else bare
        if bare in others and not (has_headings and found[sentence] is None and not paths[sentence]):
            found[sentence] = bare
        if found[sentence] is not None:
            evidence[sentence, found[sentence]] = _HEADING_WEIGHT
        elif bare is not None:
            evidence[sentence, bare] = _BARE_LINE_WEIGHT
    if config.whole_parts and has_headings and not is_essay:
        _settle_unnamed(evidence, paths, found, probabilities, others)
    return evidence


def named_topic(topics: Mapping[str, int], heading: str, most_words: int = _MOST_WORDS) -> int | None:
    words = heading_words(heading)
    sizes = range(len(words), 0, -1) if len(words) <= most_words else [len(words)]
    keys = (" ".join(words[start : start + size]) for size in sizes for start in range(len(words) - size + 1))
    return next((topics[own] for key in keys for own in (key, key.removesuffix("s")) if own in topics), None)


def _without_swallowers(paths: list[Path], topic_of: Any, others: Sequence[int]) -> list[Path]:
    """Such as the document's title. A real part has no other parts inside it, and an abstract is short."""
    for _ in range(max(map(len, paths))):
        top, size = (Counter(path[0] for path in paths if path).most_common(1) or [("", 0)])[0]
        inner = {topic_of(heading) for path in set(paths) if path[:1] == (top,) for heading in path[1:]} - {None}
        is_part = topic_of(top) is not None and (topic_of(top) not in others or size <= _LONGEST_PREFACE)
        if size < _SWALLOWED_SHARE * len(paths) or (is_part and len(inner - {topic_of(top), *others}) < 3):
            break
        if topic_of(top) is None and not inner:
            break
        is_preface = topic_of(top) is not None and bool(inner)
        paths = [path[1:] if path[:1] == (top,) and (path[1:] or not is_preface) else path for path in paths]
    return paths


def _settle_unnamed(
    evidence: np.ndarray, paths: list[Path], found: list[int | None], probabilities: np.ndarray, others: Sequence[int]
) -> None:
    """A part with a name of its own, such as "Our Parser", takes the one topic that its text and its place suggest.

    The labels are in the order in which a document usually has them.
    """
    runs = [(key, len(list(run))) for key, run in groupby(zip((path[:1] for path in paths), found, strict=True))]
    start, before, ids = 0, None, np.arange(evidence.shape[1])
    for index, ((top, topic), size) in enumerate(runs):
        part = slice(start, start := start + size)
        if top and topic is None:
            shares = probabilities[part].mean(0)
            if before is not None and before not in others:
                later = (own for (_, own), _ in runs[index:] if own is not None and own > before and own not in others)
                shares *= np.where((ids == 0) | (ids >= next(later, len(ids))) | np.isin(ids, others), _OUT_OF_ORDER, 1)
            evidence[part, shares.argmax()] = _BARE_LINE_WEIGHT
        before = before if topic is None else topic
