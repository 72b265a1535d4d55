"""An article as it might also have reached the model: as captions, or with its headings written in."""

import random
import re
import textwrap
from itertools import pairwise
from typing import Any

from dataset_scripts.schema import HEADING_SEPARATOR

_PUNCTUATION = re.compile(r"[^\w\s'’]+")
_SPEAKER = re.compile(r"^(?:[^\W\d][\w.'’-]* ?){1,4}: ", re.MULTILINE)
# The least and the most characters of a caption.
_LINE_CHARS = (25, 250)
# For a heading of the given depth, with its number.
_HEADING_FORMS = (
    "{marks} {heading}\n\n",
    "{marks} {heading}\n\n",
    "{marks} {number} {heading}\n\n",
    "#{marks} {heading}\n\n",
    "#{marks} {number} {heading}\n\n",
    "{number}. {heading}\n",
    "{heading}\n",
    "{heading}\n\n",
)


def as_captions(row: dict[str, Any]) -> dict[str, Any]:
    """Without punctuation, capitals or line breaks."""
    bodies = (row["text"][part["start"] : part["end"]] for part in row["sections"])
    return with_bodies(row, [" ".join(_PUNCTUATION.sub(" ", body.lower()).split()) + " " for body in bodies])


def names_speakers(row: dict[str, Any]) -> bool:
    return 2 * len(_SPEAKER.findall(row["text"])) > row["text"].count("\n")


def without_speakers(row: dict[str, Any]) -> dict[str, Any]:
    return with_bodies(row, [_SPEAKER.sub("", row["text"][part["start"] : part["end"]]) for part in row["sections"]])


def as_transcript(row: dict[str, Any], generator: random.Random) -> dict[str, Any]:
    """As a speech recogniser might write it: without speakers, in lines of any length, and perhaps unpunctuated."""
    row = without_speakers(row)
    if generator.random() < 0.5:
        return row
    row, width = as_captions(row), generator.randint(*_LINE_CHARS)
    gap = generator.choice(["\n", "\n\n"])
    # No line is made to start at a section's start, which would give it away.
    lines = textwrap.wrap(row["text"], width, break_long_words=False, break_on_hyphens=False)
    text = "\n".join(lines)
    starts = [min(part["start"], len(text)) for part in row["sections"]]
    return with_bodies(row, [text[start:end].replace("\n", gap) for start, end in pairwise([*starts, len(text)])])


def with_headings(row: dict[str, Any], form: str, depth: int | None = None, capitals: bool = False) -> dict[str, Any]:
    """Each section opens with those of its headings, down to `depth`, that the one before it lacks."""
    bodies = []
    above: list[str] = []
    numbers: list[int] = []
    for part in row["sections"]:
        path, lines = part["heading"].split(HEADING_SEPARATOR)[:depth] if part["heading"] else [], []
        for level, heading in enumerate(path, start=1):
            if path[:level] != above[:level]:
                numbers = [*numbers[: level - 1], numbers[level - 1] + 1 if len(numbers) >= level else 1]
                heading = heading.upper() if capitals and level == 1 else heading
                lines.append(form.format(marks="#" * level, number=".".join(map(str, numbers)), heading=heading))
        above = path
        bodies.append("".join(lines) + row["text"][part["start"] : part["end"]].rstrip() + "\n" * form.count("\n"))
    return with_bodies(row, bodies)


def with_any_headings(row: dict[str, Any], generator: random.Random) -> dict[str, Any]:
    form, depth = generator.choice(_HEADING_FORMS), generator.choice([1, None])
    return with_headings(row, form, depth, capitals=generator.random() < 0.2)


def with_bodies(row: dict[str, Any], bodies: list[str]) -> dict[str, Any]:
    sections, start = [], 0
    for part, body in zip(row["sections"], bodies, strict=True):
        sections.append({**part, "start": start, "end": start + len(body)})
        start += len(body)
    return {"text": "".join(bodies), "sections": sections}
