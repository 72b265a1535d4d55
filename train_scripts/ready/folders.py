"""A ready model as an ordinary model folder. torch is imported only when one must be put together."""

import os
from pathlib import Path
from typing import Any

from rubricate_core.ready.cache import cached_folder
from rubricate_core.ready.manifests import READY_MODELS, packed_folder
from rubricate_core.ready.sources import HUB_OPTIONS

_CODE_PACKAGES = ("modeling_common", "modeling_intent", "modeling_sector", "rubricate_core")


def ready_model(name: str, **hub_options: Any) -> Path:
    """The ordinary model folder of a ready model, such as `abstracts` or `general`.

    The first call downloads the model's frozen parts from the Hugging Face Hub, with `hub_options` such as
    `cache_dir`, `local_files_only` and `token`. Later calls need no network.
    """
    packed, root = packed_folder(name), Path(__file__).parents[2]
    if unknown := sorted(set(hub_options) - set(HUB_OPTIONS)):
        raise TypeError(f"Unknown argument {unknown[0]} for a ready model. Expected: {', '.join(HUB_OPTIONS)}.")

    def unpack(folder: Path) -> None:
        from .packing import unpack_model

        unpack_model(packed, folder, **hub_options)

    # The folder carries code too. The manifest has the weights' hash, so they need not be read.
    described = sorted(file for file in packed.iterdir() if file.suffix in (".json", ".md"))
    code = [file for package in _CODE_PACKAGES for file in sorted((root / package).rglob("*.py"))]
    ranker = (root / "rubricate_core/titles").glob("*.safetensors")
    return cached_folder(name, map(Path.read_bytes, (*described, *code, *ranker)), unpack)


def resolve_model(name: str | os.PathLike[str], **options: Any) -> str | os.PathLike[str]:
    """A ready model's folder for its name, and anything else as it is. `./general` is a folder."""
    if isinstance(name, str) and name in READY_MODELS:
        return ready_model(name, **{key: options[key] for key in HUB_OPTIONS if key in options})
    return name
