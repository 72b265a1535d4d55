"""Load a model with the installed code. torch is imported only when one is asked for."""

import importlib
import os
from pathlib import Path
from typing import Any

from rubricate_core.ready.exports import EXPORT_FILE
from rubricate_core.ready.manifests import READY_MODELS
from train_scripts.ready.folders import resolve_model

FINDER_TYPE = "rubricate-finder"
MODEL_TYPES = {
    "rubricate-intent": ("modeling_intent", "IntentModel"),
    "rubricate-sector": ("modeling_sector", "SectorModel"),
    FINDER_TYPE: ("modeling_common.finder", "FinderModel"),
}


def load_model(name_or_path: str | os.PathLike[str], **options: Any) -> Any:
    """An `IntentModel`, a `SectorModel` or a `FinderModel`, whichever the name, folder or Hub id holds."""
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
    if Path(name, EXPORT_FILE).exists() and not any(Path(name).glob("*model*")):
        raise FileNotFoundError(f"{name} is an export, without the weights for torch. Use the model that it is from.")
    hub_options = {key: value for key, value in options.items() if key not in ("dtype", "device_map")}
    model_type = PreTrainedConfig.get_config_dict(name, **hub_options)[0].get("model_type")
    if model_type in MODEL_TYPES:
        package, class_name = MODEL_TYPES[model_type]
        return getattr(importlib.import_module(package), class_name).from_pretrained(name, **options)
    raise ValueError(f"{name} holds a model of type {model_type!r}, which is neither INTENT nor SECTOR.")


def hide_library_progress_bars() -> None:
    import transformers

    transformers.logging.disable_progress_bar()
