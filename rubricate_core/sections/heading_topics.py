"""Where a written heading names a topic, as "Methods" does, the text under it has that topic."""

from collections.abc import Mapping
from functools import cache

import numpy as np

from rubricate_core.text.paragraph_spans import is_closed
from rubricate_core.text.words import split_words

from .outline import Outline

# What a heading adds to its topic's logit. A bare line may be no heading, and nothing shows where its reach ends.
_HEADING_WEIGHT, _BARE_LINE_WEIGHT = 30.0, 6.0
_MOST_WORDS, _LONGEST_BARE_LINE = 5, 60


def heading_words(heading: str) -> list[str]:
    return [word for word in split_words(heading) if word not in ("0", "i", "ii", "iii", "iv", "v", "vi", "vii")]


def topic_evidence(outline: Outline, topics: Mapping[str, int], num_labels: int) -> np.ndarray:
    """(sentences, labels), to add to the logits. `topics` has whole headings, and single words of short ones."""
    document = outline.document
    evidence = np.zeros((len(document.spans), num_labels), np.float32)

    @cache
    def topic_of(heading: str) -> int | None:
        words = heading_words(heading)
        keys = [" ".join(words), *(words if len(words) <= _MOST_WORDS else ())]
        return next((topics[key] for key in keys if key in topics), None)

    paths = [outline.path(span.start) for span in document.spans]
    # A heading above all others is the document's title.
    outermost = int(len({path[0] for path in paths if path}) == 1 and any(path[1:] for path in paths))
    for sentence, path in enumerate(paths):
        if (topic := next((own for own in map(topic_of, path[outermost:]) if own is not None), None)) is not None:
            evidence[sentence, topic] = _HEADING_WEIGHT
    if not evidence.any():
        topic = None
        for sentence, (span, text) in enumerate(zip(document.spans, document.sentences, strict=True)):
            if span.opens_paragraph and len(text) <= _LONGEST_BARE_LINE and not is_closed(text):
                topic = topics.get(" ".join(heading_words(text)), topic)
            if topic is not None:
                evidence[sentence, topic] = _BARE_LINE_WEIGHT
    return evidence
