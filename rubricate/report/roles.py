"""One abstract in the report."""

from typing import Any

from ..writers.layout import DOUBT_BELOW, Labelled, Layout
from .page import colour_style, data_block, escape

# A map of more would be unreadable.
_MAPPED_SENTENCES = 60


def roles_body(record: Labelled, anchor: str, layout: Layout) -> str:
    marked, previous = [], None
    for number, sentence in enumerate(record["sentences"]):
        label, score = sentence["label"], sentence["score"]
        if layout.shows(label):
            index, is_doubtful = layout.labels.index(label), score < DOUBT_BELOW
            # A run of one role is named once.
            name = (
                f"<b>{escape(label)}{f'? {score:.0%}' if is_doubtful else ''}</b> "
                if is_doubtful or label != previous
                else ""
            )
            marked.append(
                f'<span class="sentence role{index}{" doubt" * is_doubtful}" {colour_style(index)} data-n="{number}" '
                f'title="{escape(label)} {score:.0%}">{name}<span>{escape(sentence["text"])}</span></span>'
            )
        previous = label
    body = f'<p class="sentences">{" ".join(marked)}</p>\n'
    if "words" in record["sentences"][0]:
        data = data_block(_explanation(record["sentences"]))
        body += f'<details data-figure="roles"><summary>Words and topic attention</summary>{data}</details>\n'
    return body


def _explanation(sentences: list[dict[str, Any]]) -> dict[str, Any]:
    """Each word is three numbers: its start and end in its sentence, and its topic, or -1 for an intent word."""
    return {
        "labels": [sentence["label"] for sentence in sentences],
        "words": [
            [
                number
                for word in sentence["words"]
                for number in (
                    word["start"] - sentence["start"],
                    word["end"] - sentence["start"],
                    -1 if word["topic"] is None else word["topic"],
                )
            ]
            for sentence in sentences
        ],
        "attention": [[round(100 * weight) for weight in own["attention"]] for own in sentences[:_MAPPED_SENTENCES]],
    }
