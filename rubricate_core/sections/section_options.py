"""The options of the `topic-segmentation` pipeline, checked."""

import math
import os
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import Any

from rubricate_core.checks import check_choice, check_count, check_probability, check_switch
from rubricate_core.task import check_count_or_all

from .label_names import described_labels
from .section import OTHER, is_other

THRESHOLD_METHODS = ("learned", "joint", "pooled")
LEARNED_METHODS = (*THRESHOLD_METHODS, "expected")
SEGMENTATION_METHODS = ("nl", "max", "emd", "bemd", "labels", *LEARNED_METHODS)
BEMD_FORMS = ("lagged", "symmetric")

TITLE_KINDS = ("phrases", "generated")
DEEPEST_OUTLINE = 3

_LEAST_COUNTS = {"num_sections": 1, "min_chars": 0, "max_chars": 1, "max_tokens": 1, "overlap_chars": 0}
_SWITCHES = (
    *("as_chapters", "summaries", "merge_sections", "split_at_headings"),
    *("return_context", "return_embeddings", "explain"),
)


@dataclass(frozen=True)
class SectionOptions:
    """`SectorPipeline` says what each means."""

    num_sections: int | None = None
    minutes: float | None = None
    depth: int = 1
    as_chapters: bool = False
    titles: str | Callable[..., str] | None = None
    llm: Any = None
    summaries: bool = False
    candidate_labels: Any = None
    method: str | None = None
    boundary_threshold: float | None = None
    bemd_form: str | None = None
    merge_sections: bool | None = None
    split_at_headings: bool = True
    min_chars: int | None = None
    max_chars: int | None = None
    max_tokens: int | None = None
    tokenizer: Any = None
    overlap_chars: int | None = None
    num_headings: int | str = 5
    top_k: int | str | None = None
    return_context: bool = False
    return_embeddings: bool = False
    explain: bool = False

    def __post_init__(self) -> None:
        if self.bemd_form is not None:
            check_choice("bemd_form", self.bemd_form, BEMD_FORMS)
        if self.boundary_threshold is not None:
            check_probability("boundary_threshold", self.boundary_threshold)
        for name, minimum in _LEAST_COUNTS.items():
            check_count(name, getattr(self, name), optional=True, minimum=minimum)
        check_count("depth", self.depth)
        if self.depth > DEEPEST_OUTLINE:
            raise ValueError(f"depth must be at most {DEEPEST_OUTLINE}; got {self.depth}.")
        if self.minutes is not None and not (
            isinstance(self.minutes, Real) and self.minutes is not True and 0 < float(self.minutes) < math.inf
        ):
            raise ValueError(f"minutes must be a number above 0; got {self.minutes!r}.")
        if self.titles is not None and not callable(self.titles):
            check_choice("titles, unless it is a function,", self.titles, TITLE_KINDS)
        if self.candidate_labels is not None:
            object.__setattr__(self, "candidate_labels", described_labels(self.candidate_labels))
        check_count_or_all("num_headings", self.num_headings, minimum=0)
        check_count_or_all("top_k", self.top_k)
        check_tokenizer(self.tokenizer)
        for name in _SWITCHES:
            check_switch(name, getattr(self, name))
        if self.min_chars and self.max_chars and self.min_chars > self.max_chars:
            raise ValueError(f"min_chars ({self.min_chars}) must not exceed max_chars ({self.max_chars}).")
        if self.overlap_chars and self.max_chars and self.overlap_chars >= self.max_chars:
            raise ValueError(f"overlap_chars ({self.overlap_chars}) must be less than max_chars ({self.max_chars}).")

    @property
    def is_counted(self) -> bool:
        return bool(self.num_sections or self.minutes or self.as_chapters)

    @property
    def named_labels(self) -> list[str]:
        """The user's own, and "Other" unless one of them says that."""
        return [*self.candidate_labels, *[OTHER] * (not any(map(is_other, self.candidate_labels)))]

    @property
    def may_download(self) -> bool:
        return bool(self.candidate_labels) or self.titles == "generated" or (self.as_chapters and not self.titles)

    def method_under(self, config: Any) -> str:
        """`expected` has no threshold, so to give one asks for `pooled`."""
        method = self.method or config.segmentation_method
        return "pooled" if method == "expected" and self.boundary_threshold and not self.method else method

    def check_all_apply(self, config: Any) -> None:
        """No option may be one that changes nothing."""
        method = self.method_under(config)
        if self.overlap_chars and not (self.max_chars or self.max_tokens):
            raise ValueError("overlap_chars repeats text where a size limit cuts, so it needs max_chars or max_tokens.")
        for wish in (wish for wish in ("num_sections", "minutes") if getattr(self, wish)):
            for name in ("minutes", "overlap_chars", "boundary_threshold", "merge_sections"):
                if name != wish and getattr(self, name):
                    raise ValueError(f"{wish} settles where each section opens, so it cannot go with {name}.")
        if self.summaries and self.llm is None:
            raise ValueError("A language model writes the summaries, so they need llm, or --llm.")
        if self.llm is not None and self.titles and not self.summaries:
            raise ValueError("titles says how they are made, which leaves the language model nothing to do.")
        if self.as_chapters and self.overlap_chars:
            raise ValueError("Chapters follow each other in one list, so they cannot go with overlap_chars.")
        if self.tokenizer is not None and not self.max_tokens:
            raise ValueError("tokenizer counts tokens for max_tokens, which is missing.")
        if self.bemd_form and method != "bemd":
            raise ValueError(f"bemd_form applies to the method bemd, and not to {method}.")
        if self.boundary_threshold and method not in THRESHOLD_METHODS:
            raise ValueError(f"The method {method} has no boundary_threshold; {', '.join(THRESHOLD_METHODS)} have one.")


def check_method(config: Any, method: str) -> None:
    check_choice("method", method, SEGMENTATION_METHODS)
    if method in LEARNED_METHODS and not config.boundary_output:
        raise ValueError(f"The method {method} needs a boundary output, which this model lacks.")
    if method == "joint" and not config.labels:
        raise ValueError("The method joint needs topic classes, which this model lacks. Use learned.")


def check_tokenizer(tokenizer: Any) -> None:
    if not (tokenizer is None or isinstance(tokenizer, os.PathLike) or hasattr(tokenizer, "encode")):
        raise TypeError(f"tokenizer must be a Hub id, a folder, or anything with an encode method; got {tokenizer!r}.")
