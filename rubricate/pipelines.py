"""Load a model with the installed code. torch is imported only when one is asked for."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from transformers import Pipeline

TASKS = ("sequential-sentence-classification", "topic-segmentation")
_LOADING_OPTIONS = (
    "cache_dir",
    "device_map",
    "dtype",
    "force_download",
    "local_files_only",
    "revision",
    "subfolder",
    "token",
)


def pipeline(task: str | None = None, model: Any = None, **kwargs: Any) -> "Pipeline":
    """A `transformers.Pipeline` for one of the two tasks.

        roles = rubricate.pipeline("sequential-sentence-classification", model="my-model")
        roles("One text.")  # [{"text", "start", "end", "label", "score"}, ...]

    The code in a model's folder is never run.

    Args:
        task: `sequential-sentence-classification` or `topic-segmentation`. By default, the model's.
        model: A model folder, a Hub id or a loaded model.
        kwargs: `device`, `dtype`, `batch_size`, the Hub's options such as `revision` and `token`,
            and defaults for the pipeline's own options.
    """
    if task is not None and task not in TASKS:
        raise ValueError(f"Unknown task {task!r}. The tasks are: {', '.join(TASKS)}.")
    if model is None:
        raise ValueError("Pass model=, the folder or Hub id of a trained model. This release ships none.")
    kwargs.pop("trust_remote_code", None)
    options = {**kwargs.pop("model_kwargs", {}), **{key: kwargs.pop(key) for key in _LOADING_OPTIONS if key in kwargs}}
    if isinstance(model, str | os.PathLike):
        model = load_model(model, **options)
    elif not hasattr(model, "pipeline_class"):
        raise TypeError(f"model must be a folder, a Hub id, or a rubricate model; got {type(model).__name__}.")
    elif options:
        raise TypeError(f"{', '.join(options)} cannot be applied to a model that is loaded already.")
    if task not in (None, model.config.task):
        raise ValueError(f'This is a model for "{model.config.task}", not for "{task}".')
    if "device_map" in options:
        kwargs.setdefault("device", None if getattr(model, "hf_device_map", None) else model.device)
    return model.pipeline_class(model, **kwargs)


def load_model(name_or_path: str | os.PathLike[str], **options: Any) -> Any:
    """An `IntentModel` or a `SectorModel`, whichever the folder or Hub id holds."""
    from transformers import PreTrainedConfig

    from modeling_intent import IntentModel
    from modeling_sector import SectorModel

    name = os.path.expanduser(name_or_path)
    is_path = (
        not isinstance(name_or_path, str) or name.startswith(".") or Path(name).is_absolute() or name.count("/") > 1
    )
    if (is_path or Path(name).exists()) and not Path(name, options.get("subfolder", ""), "config.json").is_file():
        raise FileNotFoundError(f"{name} is not a model folder: it has no config.json.")
    hub_options = {key: value for key, value in options.items() if key not in ("dtype", "device_map")}
    model_type = PreTrainedConfig.get_config_dict(name, **hub_options)[0].get("model_type")
    for model_class in (IntentModel, SectorModel):
        if model_class.config_class.model_type == model_type:
            return model_class.from_pretrained(name, **options)
    raise ValueError(f"{name} holds a model of type {model_type!r}, which is neither INTENT nor SECTOR.")
