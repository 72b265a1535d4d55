"""Make an installed model known to the Auto classes and to `transformers.pipeline`."""

from typing import Any

from transformers import AutoConfig, AutoModel, AutoProcessor
from transformers.pipelines import PIPELINE_REGISTRY


def register_model(model_class: Any) -> None:
    config_class = model_class.config_class
    AutoConfig.register(config_class.model_type, config_class, exist_ok=True)
    AutoModel.register(config_class, model_class, exist_ok=True)
    AutoProcessor.register(config_class, model_class.processor_class, exist_ok=True)
    PIPELINE_REGISTRY.register_pipeline(
        config_class.task, pipeline_class=model_class.pipeline_class, pt_model=AutoModel, type="text"
    )
