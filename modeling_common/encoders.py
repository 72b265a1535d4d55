"""A pretrained encoder inside one of our models."""

import inspect
from typing import Any

from transformers import MODEL_MAPPING, AutoConfig, AutoModel, PreTrainedConfig


def as_encoder_config(value: PreTrainedConfig | dict[str, Any]) -> PreTrainedConfig:
    config = AutoConfig.for_model(**value) if isinstance(value, dict) else value
    # It would be saved, and may be a local path.
    config.name_or_path = ""
    return config


def build_encoder(config: PreTrainedConfig) -> Any:
    """Without its pooler, which nothing reads, where the encoder allows that."""
    encoder_class: Any = MODEL_MAPPING[type(config)]
    has_option = "add_pooling_layer" in inspect.signature(encoder_class).parameters
    return AutoModel.from_config(config, **({"add_pooling_layer": False} if has_option else {}))
