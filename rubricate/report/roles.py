"""One abstract in the report."""

from typing import Any

from ..writers.layout import Labelled, Layout

# A map of more would be unreadable.
_MAPPED_SENTENCES = 60


def roles_view(record: Labelled, layout: Layout, offered: list[str]) -> dict[str, Any]:
    sentences = record["sentences"]
    labels = [None, *(sentence["label"] for sentence in sentences)]
    shown = [
        {
            **own,
            "number": number,
            "role": offered.index(own["label"]),
            "opens_run": own["label"] != labels[number],
        }
        for number, own in enumerate(sentences)
        if layout.shows(own["label"])
    ]
    return {"sentences": shown, "explanation": _explanation(sentences) if "words" in sentences[0] else None}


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
        "attention": [
            [round(100 * weight) for weight in sentence["attention"]] for sentence in sentences[:_MAPPED_SENTENCES]
        ],
    }
