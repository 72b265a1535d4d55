"""Label text in the lightest way that can do what is asked: a model's export, or else torch."""

import os
import shutil
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, cast

from rubricate_core.reading import ReadOptions, read_records
from rubricate_core.ready.manifests import CONFIG_FILE, READY_MODELS, read_json
from rubricate_core.task import FIND_TASK, ROLES_TASK, SECTIONS_TASK

from .loading import FINDER_TYPE, hide_library_progress_bars
from .locating import locate, model_folder, stored_finder
from .pipelines import DEFAULT_MODELS, LOADING_OPTIONS, pipeline
from .stages import InstalledStages

_MAKING_OPTIONS = (*LOADING_OPTIONS, "device", "fast", "model_kwargs", "trust_remote_code")


def sections(text: Any, model: Any = None, **options: Any) -> Any:
    """Split a text into sections.

        rubricate.sections(article, num_sections=8)  # [{"text", "start", "end", "title", "path", "label", ...}, ...]

    It takes and gives what the `topic-segmentation` pipeline does, and starts at once: on a CPU it runs without
    torch. The model, by default `general`, is loaded once.
    """
    return _label(SECTIONS_TASK, text, model, options)


def roles(text: Any, model: Any = None, **options: Any) -> Any:
    """Label each sentence with its role, as the `sequential-sentence-classification` pipeline does. See `sections`.

    rubricate.roles(abstract)  # [{"text", "start", "end", "label", "score"}, ...]
    """
    return _label(ROLES_TASK, text, model, options)


def find(
    documents: Any, labels: Any = None, examples: Any = None, model: Any = None, top_k: int = 3, **options: Any
) -> Any:
    """Say where each document answers each label, or that it does not.

        rubricate.find(contract, ["governing law", "May either side end it early?"])
        # [{"label", "status", "score", "passages": [{"text", "start", "end", "score", "path"}, ...]}, ...]

    Args:
        documents: One or several, as for `sections`.
        labels: Names, questions, or a mapping from names to descriptions. By default the examples' or the model's.
        examples: A corrected workbook, a report's download, or records with `text` and `clauses`; or a list of those.
        model: `contracts`, or a folder or Hub id from `fit`.
        top_k: How many passages each label gets, whatever its status.
        options: `llm` settles the unsure cells, and `quiet` hides the progress. Also the Hub's.
    """
    return _label(FIND_TASK, documents, model, {"labels": labels, "examples": examples, "top_k": top_k, **options})


def _label(task: str, inputs: Any, model: Any, options: dict[str, Any]) -> Any:
    if globs := {name: value for name in ("include", "exclude") if (value := options.pop(name, None))}:
        if not all(
            isinstance(path, os.PathLike) for path in (inputs if isinstance(inputs, list | tuple) else [inputs])
        ):
            raise TypeError("include and exclude choose among files, so the input must be a Path, or a list of them.")
        inputs = list(read_records(inputs, ReadOptions(full_text=task != ROLES_TASK), **globs))
    is_quiet = {"quiet": options.pop("quiet")} if task == FIND_TASK and "quiet" in options else {}
    labeller, own = open_labeller(task, model, **options)
    return labeller(inputs, **own, **is_quiet)


def open_labeller(
    task: str | None, model: Any = None, *, quiet: bool = False, **options: Any
) -> tuple[Any, dict[str, Any]]:
    """A pipeline of any kind, and those of the options that go to its calls. `quiet` hides the loading bars."""
    model = DEFAULT_MODELS[task] if task and task != FIND_TASK and model is None else model
    making = {name: value for name in _MAKING_OPTIONS if (value := options.pop(name, None)) is not None}
    if (finder := _open_finder(task, model, making)) is not None:
        return finder, options
    # A tokenizer's name may stand for files that only transformers can read.
    is_named = isinstance(model, str | os.PathLike) and not isinstance(options.get("tokenizer"), str | os.PathLike)
    if is_named and _export_serves(model, making) and (location := locate(model, making)):
        from rubricate_core.runtime.light_pipeline import LightPipeline

        name = Path(model).resolve().name if os.path.isdir(model) and model not in READY_MODELS else str(model)
        labeller = LightPipeline(location, InstalledStages(making), name)
        if task not in (None, labeller.work.name):
            raise ValueError(f'This is a model for "{labeller.work.name}", not for "{task}".')
        return labeller, options
    if quiet:
        hide_library_progress_bars()
    if isinstance(model, str | os.PathLike) and not any(isinstance(value, dict) for value in making.values()):
        model = model if isinstance(model, str) else Path(model)
        return _kept_pipeline(task, model, _stamp(model), **making), options
    return pipeline(task, model, **making), options


def _open_finder(task: str | None, model: Any, making: Mapping[str, Any]) -> Any:
    """None unless the task or the model is for finding."""
    if model is None:
        return InstalledStages(making).finder({"id2label": {}}, {}) if task == FIND_TASK else None
    if not isinstance(model, str | os.PathLike):
        return cast(Any, pipeline(task, model, **making)).finder if task == FIND_TASK else None
    folder = model_folder(model, making)
    if folder is None or read_json(folder / CONFIG_FILE)["model_type"] != FINDER_TYPE:
        return None
    if task not in (None, FIND_TASK):
        raise ValueError(f'This is a model for "{FIND_TASK}", not for "{task}".')
    return stored_finder(model, folder, InstalledStages(making))


def _export_serves(model: str | os.PathLike[str], making: Mapping[str, Any]) -> bool:
    if set(making) & {"device_map", "dtype", "model_kwargs"} or str(making.get("device", "cpu")) not in ("cpu", "-1"):
        return False
    has_gpu = "device" not in making and shutil.which("nvidia-smi") and os.environ.get("CUDA_VISIBLE_DEVICES") != ""
    if not has_gpu or (folder := model_folder(model, making)) is None:
        return True
    # Only a transformer gains from a GPU, and an export that stands alone has no weights for torch.
    is_export = model not in READY_MODELS and not any(folder.glob("*model*"))
    return is_export or not read_json(folder / CONFIG_FILE).get("encoder_config")


@lru_cache(maxsize=4)
def _kept_pipeline(task: str | None, model: Any, stamp: Any, **making: Any) -> Any:
    return pipeline(task, model, **making)


def _stamp(model: str | os.PathLike[str]) -> Any:
    """It changes when a folder's model is replaced, or the name comes to mean another folder."""
    folder = Path(model).expanduser()
    files = sorted(folder.iterdir()) if folder.is_dir() else []
    return tuple(
        (file.resolve(), status.st_ino, status.st_size, status.st_mtime_ns)
        for file in files
        if file.is_file() and (status := file.stat())
    )
