"""The options of the `topic-segmentation` pipeline, checked."""

from dataclasses import dataclass
from typing import Any

from modeling_common.portable_config import check_choice, check_count, check_probability, check_switch

from .configuration_sector import BEMD_FORMS

_LEAST_COUNTS = {"min_chars": 0, "max_chars": 1, "max_tokens": 1, "overlap_chars": 0, "num_headings": 0, "top_k": 1}
_SWITCHES = ("merge_sections", "split_at_headings", "return_context", "return_embeddings", "explain")


@dataclass(frozen=True)
class SectionOptions:
    """`SectorPipeline` says what each means."""

    method: str | None = None
    boundary_threshold: float | None = None
    bemd_form: str | None = None
    merge_sections: bool | None = None
    split_at_headings: bool | None = True
    min_chars: int | None = None
    max_chars: int | None = None
    max_tokens: int | None = None
    tokenizer: Any = None
    overlap_chars: int | None = None
    num_headings: int | None = 5
    top_k: int | None = None
    return_context: bool | None = False
    return_embeddings: bool | None = False
    explain: bool | None = False

    def __post_init__(self) -> None:
        if self.bemd_form is not None:
            check_choice("bemd_form", self.bemd_form, BEMD_FORMS)
        if self.boundary_threshold is not None:
            check_probability("boundary_threshold", self.boundary_threshold)
        for name, minimum in _LEAST_COUNTS.items():
            check_count(name, getattr(self, name), optional=True, minimum=minimum)
        for name in _SWITCHES:
            check_switch(name, getattr(self, name))
        if self.min_chars and self.max_chars and self.min_chars > self.max_chars:
            raise ValueError(f"min_chars ({self.min_chars}) must not exceed max_chars ({self.max_chars}).")
        if self.overlap_chars and self.max_chars and self.overlap_chars >= self.max_chars:
            raise ValueError(f"overlap_chars ({self.overlap_chars}) must be less than max_chars ({self.max_chars}).")
