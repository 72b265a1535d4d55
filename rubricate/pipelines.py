"""Load a model with the installed code. torch is imported only when one is asked for."""

import importlib
import os
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rubricate_core.ready.manifests import READY_MODELS
from rubricate_core.task import ROLES_TASK, SECTIONS_TASK
from train_scripts.ready.folders import ready_model, resolve_model

if TYPE_CHECKING:
    from transformers import Pipeline

DEFAULT_MODELS = {ROLES_TASK: "abstracts-multilingual", SECTIONS_TASK: "general"}
_MODEL_CLASSES = {
    "rubricate-intent": ("modeling_intent", "IntentModel"),
    "rubricate-sector": ("modeling_sector", "SectorModel"),
}
LOADING_OPTIONS = (
    "cache_dir",
    "device_map",
    "dtype",
    "force_download",
    "local_files_only",
    "revision",
    "subfolder",
    "token",
)


def pipeline(task: str | None = None, model: Any = None, *, fast: bool = False, **kwargs: Any) -> "Pipeline":
    """A `transformers.Pipeline` for one of the two tasks.

        roles = rubricate.pipeline("sequential-sentence-classification")
        roles("One text.")  # [{"text", "start", "end", "label", "score"}, ...]

    The code in a model's folder is never run.

    Args:
        task: `sequential-sentence-classification` or `topic-segmentation`. By default, the model's.
        model: A ready model's name, a folder, a Hub id or a loaded model. By default `abstracts-multilingual` or
            `general`.
        fast: Run the encoder in fp16 on a GPU, and in bf16 or int8 on a CPU. A loaded model is changed in place.
        kwargs: `device`, `dtype`, `batch_size`, the Hub's options such as `revision` and `token`,
            and defaults for the pipeline's own options.
    """
    if task is not None and task not in DEFAULT_MODELS:
        raise ValueError(f"Unknown task {task!r}. The tasks are: {', '.join(DEFAULT_MODELS)}.")
    if model is None:
        if task is None:
            raise ValueError(f"Pass a task ({', '.join(DEFAULT_MODELS)}), or model=.")
        model = DEFAULT_MODELS[task]
    kwargs.pop("trust_remote_code", None)
    options = {**kwargs.pop("model_kwargs", {}), **{key: kwargs.pop(key) for key in LOADING_OPTIONS if key in kwargs}}
    name = None
    if isinstance(model, str | os.PathLike):
        name = Path(model).resolve().name if os.path.isdir(model) and model not in READY_MODELS else str(model)
        model = load_model(model, **options)
    elif not hasattr(model, "pipeline_class"):
        raise TypeError(f"model must be a folder, a Hub id, or a rubricate model; got {type(model).__name__}.")
    elif options:
        raise TypeError(f"{', '.join(options)} cannot be applied to a model that is loaded already.")
    if task not in (None, model.config.task):
        raise ValueError(f'This is a model for "{model.config.task}", not for "{task}".')
    if "device_map" in options:
        kwargs.setdefault("device", None if getattr(model, "hf_device_map", None) else model.device)
    try:
        result = model.pipeline_class(model, **kwargs)
    except (RuntimeError, AssertionError) as error:  # torch's answers to a device that it lacks
        raise ValueError(f"Cannot load the model on {kwargs.get('device')}: {error}") from error
    result.model_name = name
    if fast:
        from .fast_mode import speed_up

        result.precision = speed_up(result.model)
    return result


def register() -> None:
    """Make both models known to the Auto classes, and the ready ones `transformers.pipeline`'s defaults."""
    from modeling_common.registration import set_default_model

    for package, _ in _MODEL_CLASSES.values():
        importlib.import_module(package)
    for task, name in DEFAULT_MODELS.items():
        set_default_model(task, partial(ready_model, name))


def load_model(name_or_path: str | os.PathLike[str], **options: Any) -> Any:
    """An `IntentModel` or a `SectorModel`, whichever the name, folder or Hub id holds."""
    from transformers import PreTrainedConfig

    name = os.path.expanduser(resolve_model(name_or_path, **options))
    is_path = (
        not isinstance(name_or_path, str) or name.startswith(".") or Path(name).is_absolute() or name.count("/") > 1
    )
    if (is_path or Path(name).exists()) and not Path(name, options.get("subfolder", ""), "config.json").is_file():
        raise FileNotFoundError(f"{name} is not a model folder: it has no config.json.")
    if "/" not in name and not Path(name).exists():
        raise FileNotFoundError(
            f"{name} is no folder, no Hub id (owner/name), and none of the ready models: {', '.join(READY_MODELS)}."
        )
    hub_options = {key: value for key, value in options.items() if key not in ("dtype", "device_map")}
    model_type = PreTrainedConfig.get_config_dict(name, **hub_options)[0].get("model_type")
    if model_type in _MODEL_CLASSES:
        package, class_name = _MODEL_CLASSES[model_type]
        return getattr(importlib.import_module(package), class_name).from_pretrained(name, **options)
    raise ValueError(f"{name} holds a model of type {model_type!r}, which is neither INTENT nor SECTOR.")


def hide_library_progress_bars() -> None:
    import transformers

    transformers.logging.disable_progress_bar()
