"""A linear score for each label, on a passage's hashed words and its vector."""

from typing import Any

import torch
from torch import nn

from modeling_common.portable_model import PortableModel

from .configuration_finder import FinderConfig
from .pipeline_finder import FinderPipeline
from .processing_finder import FinderProcessor


class FinderModel(PortableModel):
    """`weights` is (labels, input_size). `tallies` says how each label's examples scored, which calibrates it."""

    config_class = FinderConfig
    processor_class = FinderProcessor
    pipeline_class = FinderPipeline
    full_precision_modules = ("weights", "tallies")

    def __init__(self, config: FinderConfig, processor: FinderProcessor | None = None) -> None:
        super().__init__(config)
        self.processor = processor or FinderProcessor()
        self.weights = nn.Parameter(torch.zeros(len(config.labels), config.input_size))
        self.tallies = nn.Parameter(torch.zeros(len(config.labels), config.tally_size), requires_grad=False)
        self.post_init()

    def check_processor(self) -> None:
        """It has no tables."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return nn.Module.__call__(self, *args, **kwargs)

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        """From (passages, input_size) to (passages, labels)."""
        return inputs @ self.weights.T
