"""The tasks as pipelines of transformers. torch is imported only when one is asked for."""

import importlib
import os
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rubricate_core.ready.manifests import READY_MODELS
from rubricate_core.task import FIND_TASK, ROLES_TASK, SECTIONS_TASK
from train_scripts.ready.folders import ready_model

from .loading import MODEL_TYPES, load_model

if TYPE_CHECKING:
    from transformers import Pipeline

DEFAULT_MODELS = {ROLES_TASK: "abstracts-multilingual", SECTIONS_TASK: "general", FIND_TASK: "contracts"}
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
    """A `transformers.Pipeline` for one of the tasks.

        roles = rubricate.pipeline("sequential-sentence-classification")
        roles("One text.")  # [{"text", "start", "end", "label", "score"}, ...]

    The code in a model's folder is never run.

    Args:
        task: `sequential-sentence-classification`, `topic-segmentation` or `passage-finding`. By default, the model's.
        model: A ready model's name, a folder, a Hub id or a loaded model. By default `abstracts-multilingual` or
            `general`. Without one, passages are found by their labels' names alone.
        fast: Run the encoder in fp16 on a GPU, which changes a loaded model in place; and in int8 on a CPU.
        kwargs: `device`, `dtype`, `batch_size`, the Hub's options such as `revision` and `token`,
            and defaults for the pipeline's own options.
    """
    if task is not None and task not in DEFAULT_MODELS:
        raise ValueError(f"Unknown task {task!r}. The tasks are: {', '.join(DEFAULT_MODELS)}.")
    if model is None:
        if task is None:
            raise ValueError(f"Pass a task ({', '.join(DEFAULT_MODELS)}), or model=.")
        model = _untaught_finder(kwargs) if task == FIND_TASK else DEFAULT_MODELS[task]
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
    if fast and model.config.task != FIND_TASK:  # which always runs in int8
        from .fast_mode import speed_up

        result.precision = speed_up(result)
    return result


def _untaught_finder(options: dict[str, Any]) -> Any:
    from modeling_common.download_options import DownloadOptions
    from modeling_common.finder import FinderConfig, FinderModel

    model = FinderModel(FinderConfig())
    model.hub_options = DownloadOptions.among({key: options.pop(key) for key in LOADING_OPTIONS if key in options})
    return model


def register() -> None:
    """Make all our models known to the Auto classes, and the ready ones `transformers.pipeline`'s defaults."""
    from modeling_common.registration import set_default_model

    for package, _ in MODEL_TYPES.values():
        importlib.import_module(package)
    for task, name in DEFAULT_MODELS.items():
        set_default_model(task, partial(ready_model, name))
