"""`fast=True` for a pipeline of transformers: fp16 on a GPU, and on a CPU the model's export in int8."""

import logging
from typing import Any

from rubricate_core.runtime.networks import read_exported
from train_scripts.errors import ExportError

from .locating import locate_loaded

logger = logging.getLogger(__name__)


def speed_up(pipeline: Any) -> str:
    """Returns the precision: `fp16`, `int8` or `fp32`."""
    import torch

    model = pipeline.model
    if model.config.encoder_config is None:  # without a transformer there is nothing to gain
        return "fp32"
    if model.device.type != "cpu":
        getattr(model, "sentence_encoder", model).encoder.half()
        return "fp16"
    try:
        pipeline.network = read_exported(locate_loaded(model), torch.get_num_threads()).read
    except ExportError as error:
        logger.warning("%s So fast mode stays in fp32.", error)
        return "fp32"
    return "int8"
