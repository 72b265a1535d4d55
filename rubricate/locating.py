"""Find a model's export, and make it where there is none. Only that imports torch."""

import json
import logging
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from safetensors import SafetensorError
from safetensors.numpy import load_file

from rubricate_core.checks import check_format_version
from rubricate_core.ready.cache import cached_folder
from rubricate_core.ready.exports import EXPORT_VERSION, FOLDER_FILES, has_current_export, source_checksums
from rubricate_core.ready.manifests import (
    CONFIG_FILE,
    READY_MODELS,
    WEIGHTS_FILE,
    packed_folder,
    read_json,
    read_manifest,
    read_tensors,
)
from rubricate_core.ready.sources import WEIGHTS, HubOptions
from rubricate_core.runtime.model_parts import Location
from rubricate_core.task import Stages
from train_scripts.errors import ExportError

from .loading import MODEL_TYPES, hide_library_progress_bars, load_model

logger = logging.getLogger(__package__)

_unexportable = set[tuple[int, ...]]()


def model_folder(name: str | os.PathLike[str], options: Mapping[str, Any]) -> Path | None:
    """The folder of a ready model, a path or a Hub id, if it holds one of our models. `load_model` says why not."""
    if isinstance(name, str) and name in READY_MODELS:
        return packed_folder(name)
    with suppress(OSError, ValueError, LookupError, TypeError):
        folder = Path(name).expanduser()
        if not folder.exists() and isinstance(name, str) and name.count("/") == 1:
            folder = _downloaded(name, options.get("revision"), options.get("subfolder", ""), HubOptions.among(options))
        folder = (folder / options.get("subfolder", "")).resolve()
        if read_json(folder / CONFIG_FILE)["model_type"] in MODEL_TYPES:
            return folder
    return None


@lru_cache(maxsize=8)
def _downloaded(name: str, revision: str | None, subfolder: str, hub: HubOptions) -> Path:
    from huggingface_hub import hf_hub_download, snapshot_download

    options: dict[str, Any] = {"revision": revision, **hub._asdict()}
    config = Path(hf_hub_download(name, CONFIG_FILE, subfolder=subfolder, **options))
    if read_json(config)["model_type"] not in MODEL_TYPES:
        raise ValueError(name)
    patterns = [f"{subfolder}/{pattern}".lstrip("/") for pattern in FOLDER_FILES]
    return Path(snapshot_download(name, allow_patterns=patterns, **options))


def locate(name: str | os.PathLike[str], options: Mapping[str, Any]) -> Location | None:
    """None where only torch can run the model."""
    if (folder := model_folder(name, options)) is None:
        return None
    location = Location(folder, HubOptions.among(options), is_fast=bool(options.get("fast")))
    if name in READY_MODELS:
        return location
    sources = source_checksums(folder)
    location = location._replace(export=folder, checksums=tuple(sources.values()))
    if has_current_export(folder):
        return location

    def fill(export: Path) -> None:
        from train_scripts.exporting.model_export import write_export

        hide_library_progress_bars()
        write_export(load_model(folder), folder, export)

    if location.checksums not in _unexportable:
        try:
            return location._replace(
                export=cached_folder("export", [json.dumps([EXPORT_VERSION, sources]).encode()], fill)
            )
        except ExportError as error:
            logger.warning("%s It runs through torch, which is slower.", error)
            _unexportable.add(location.checksums)
    return None


def stored_finder(name: str | os.PathLike[str], folder: Path, stages: Stages) -> Any:
    """Its weights are all that it needs, so it has no export."""
    config = read_json(folder / CONFIG_FILE)
    check_format_version(config.get("format_version"))
    try:
        tensors = (
            read_tensors(folder, WEIGHTS_FILE, read_manifest(str(name)))
            if name in READY_MODELS
            else load_file(folder / WEIGHTS)
        )
        finder = stages.finder(config, tensors)
    except (OSError, SafetensorError, LookupError, TypeError, ValueError) as error:
        raise OSError(f"The model in {folder} is damaged: {error}.") from error
    return replace(finder, model_name=folder.name if os.path.isdir(name) else str(name))


def locate_loaded(model: Any) -> Location:
    """A copy of a torch model as it is now, in the cache, to be run in int8."""
    from modeling_common.hashing import hash_tensors
    from train_scripts.exporting.model_export import write_export

    def fill(folder: Path) -> None:
        model.processor.save_pretrained(folder)
        write_export(model, folder, folder)

    settings = json.dumps([EXPORT_VERSION, model.config.to_json_string(), model.processor.settings()])
    folder = cached_folder("export", [hash_tensors(model.state_dict(), settings).encode()], fill)
    return Location(folder, HubOptions(), folder, tuple(source_checksums(folder).values()), is_fast=True)
