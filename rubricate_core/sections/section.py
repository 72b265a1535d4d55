"""A section, from its cutting to its writing."""

from typing import Any, NotRequired, TypedDict

OTHER = "Other"


class Section(TypedDict):
    """`docs/pipelines.md` says what each holds. Cutting gives the first four, and each later stage adds its own."""

    text: str
    start: int
    end: int
    path: list[str]
    pages: NotRequired[list[int]]
    seconds: NotRequired[float]
    id: NotRequired[str]
    parent: NotRequired[list[int]]
    keywords: NotRequired[list[str]]
    context: NotRequired[str]

    label: NotRequired[str]
    score: NotRequired[float]
    scores: NotRequired[list[dict[str, Any]]]
    headings: NotRequired[list[str]]
    embedding: NotRequired[list[float]]

    title: NotRequired[str]
    titled_by: NotRequired[str]
    summary: NotRequired[str]

    opened_by: NotRequired[str]
    threshold: NotRequired[float | None]
    sentences: NotRequired[list[dict[str, Any]]]


def is_other(label: str) -> bool:
    """It stands for no topic, as `Other` and WikiSection's `disease.other` do."""
    return label.rpartition(".")[2].casefold() == OTHER.casefold()
