"""What written headings say of the topics, where the model thinks that each sentence is in the first or the last."""

from types import SimpleNamespace

import numpy as np
import pytest

from rubricate_core.sections.heading_topics import heading_evidence
from rubricate_core.sections.outline import Outline
from rubricate_core.text.split_document import as_document

LABELS = ["introduction", "methods", "results", "conclusions", "other"]
TOPICS = {**{name: index for index, name in enumerate(LABELS[:-1])}, "abstract": 4, "references": 4}


def initials(headings, shares=(0.5, 0.3, 0.1, 0.05, 0.05), whole_parts=True):
    """Of the topic that each heading gives to its one sentence."""
    document = as_document("\n\n".join(f"{heading}\n\nText." for heading in headings))
    scores = SimpleNamespace(topics=lambda _: np.tile(shares, (len(document.spans), 1)))
    config = SimpleNamespace(labels=LABELS, heading_topics=TOPICS, whole_parts=whole_parts)
    evidence = heading_evidence(Outline(document), scores, config)
    rows = (row for row, text in zip(evidence, document.sentences, strict=True) if text == "Text.")
    return "".join(LABELS[row.argmax()][0] if row.any() else "-" for row in rows)


@pytest.mark.parametrize(
    ("headings", "expected"),
    [
        (["# 1 Introduction", "# 2. Our methods", "## Results", "# III Results"], "immr"),
        (["# Introduction", "# Our Parser", "# Results", "# References"], "imro"),
        (["# Methods", "## References", "# Results", "# Conclusions"], "morc"),
        (["Opening words.", "Methods", "II Results"], "-mr"),
        (["# Abstract", "## Introduction", "## Methods", "## Results", "## References"], "oimro"),
        (["# Methods for all", "## Introduction", "## Results", "## Conclusions", "## Methods"], "mircm"),
    ],
)
def test_a_heading_gives_its_topic_or_leaves_it_to_the_order(headings, expected):
    assert initials(headings) == expected


def test_an_essay_may_use_the_words_otherwise():
    assert initials(["# Modern methods fail", "# Conclusions"], shares=(0.1, 0.1, 0.1, 0.1, 0.6)) == "-c"


def test_without_whole_parts_an_inner_heading_counts_and_an_unknown_one_does_not():
    assert initials(["# Notes", "## Methods", "# Rest", "# Results"], whole_parts=False) == "-m-r"
