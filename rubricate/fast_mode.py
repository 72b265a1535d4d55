"""`fast=True`: run a model's encoder in the lowest precision that pays on this hardware."""

import importlib.util
import logging
from typing import Any

import torch

logger = logging.getLogger(__name__)


def speed_up(model: Any, mode: str | None = None) -> str:
    """Change `model` in place, where it now lies. Returns the mode: `fp16`, `bf16`, `int8` or `fp32`.

    Without `mode`, the hardware decides.
    """
    owner = getattr(model, "sentence_encoder", model)
    if model.config.encoder_config is None:  # without a transformer there is nothing to gain
        return "fp32"
    mode = mode or _fastest_mode(model.device)
    if mode == "int8":
        from .int8_encoder import Int8Encoder

        try:
            owner.encoder = Int8Encoder(owner.encoder)
        except Exception as error:  # the exporter fails in many ways on encoders that it does not know
            logger.warning("This encoder cannot run in int8 (%s).", str(error).strip().partition("\n")[0])
            mode = "bf16" if has_bf16_instructions() else "fp32"
    elif mode == "fp32":
        logger.warning("This CPU has no bf16 instructions, so fast mode stays in fp32. The `fast` extra adds int8.")
    if mode in ("fp16", "bf16"):
        owner.encoder.to(torch.float16 if mode == "fp16" else torch.bfloat16)
    return mode


def _fastest_mode(device: torch.device) -> str:
    if device.type != "cpu":
        return "fp16"
    if has_bf16_instructions():
        return "bf16"
    return "int8" if importlib.util.find_spec("onnx") else "fp32"


def has_bf16_instructions() -> bool:
    """Without them torch imitates bf16, which is several times slower than fp32."""
    capabilities = torch.cpu.get_capabilities()
    return any(capabilities.get(name) for name in ("avx512_bf16", "amx_bf16", "bf16"))
