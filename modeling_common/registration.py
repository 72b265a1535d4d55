"""Make an installed model known to the Auto classes and to `transformers.pipeline`."""

from collections.abc import Callable
from typing import Any

from transformers import AutoConfig, AutoModel, AutoProcessor
from transformers.pipelines import PIPELINE_REGISTRY


class _Default(dict[str, Any]):
    """A task's default model, which is found only when a pipeline is made without one."""

    def __getitem__(self, key: str) -> tuple[str, None]:
        return str(super().__getitem__(key)()), None


def register_model(model_class: Any) -> None:
    config_class = model_class.config_class
    AutoConfig.register(config_class.model_type, config_class, exist_ok=True)
    AutoModel.register(config_class, model_class, exist_ok=True)
    AutoProcessor.register(config_class, model_class.processor_class, exist_ok=True)
    PIPELINE_REGISTRY.register_pipeline(
        config_class.task, pipeline_class=model_class.pipeline_class, pt_model=AutoModel, type="text"
    )
    set_default_model(config_class.task, _ask_for_model)


def set_default_model(task: str, find_folder: Callable[[], Any]) -> None:
    PIPELINE_REGISTRY.supported_tasks[task]["default"] = _Default(model=find_folder)


def _ask_for_model() -> None:
    raise ValueError("Pass model=, or call `rubricate.register()` first, which makes the ready model the default.")
