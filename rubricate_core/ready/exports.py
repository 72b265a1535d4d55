"""The export of a model folder: graphs without weights, and a manifest that says which files they were made from."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from .cache import checksum

EXPORT_FILE, EXPORT_VERSION = "export.json", 1
# The first reads word pieces, in a model that has an encoder. The second reads sentences.
ENCODER_GRAPH, SCORES_GRAPH = "encoder.onnx", "scores.onnx"
# Only where numpy cannot read the model's own file, or there is none.
EXPORTED_WEIGHTS = "exported.safetensors"
EXPORT_FILES = (EXPORT_FILE, ENCODER_GRAPH, SCORES_GRAPH, EXPORTED_WEIGHTS)
_SOURCES = ("config.json", "processor_config.json", "*tokenizer*.json", "model*.safetensors", "pytorch_model*.bin")
FOLDER_FILES = (*_SOURCES, "model*.json", *EXPORT_FILES)


def source_checksums(folder: Path) -> dict[str, int]:
    """Of all that a model's answers depend on."""
    return {file.name: checksum(file) for pattern in _SOURCES for file in sorted(folder.glob(pattern))}


def read_export(folder: Path) -> dict[str, Any]:
    """The manifest, or nothing if the folder has none of ours."""
    with suppress(OSError, ValueError, TypeError):
        if "rubricate_export" in (manifest := json.loads((folder / EXPORT_FILE).read_bytes())):
            return dict(manifest)
    return {}


def exported_files(folder: Path) -> set[str]:
    return {EXPORT_FILE, *manifest.get("files", ())} & set(EXPORT_FILES) if (manifest := read_export(folder)) else set()


def has_current_export(folder: Path) -> bool:
    manifest = read_export(folder)
    if manifest.get("rubricate_export") != EXPORT_VERSION or manifest["made_from"] != source_checksums(folder):
        return False
    return all((folder / name).is_file() and checksum(folder / name) == crc for name, crc in manifest["files"].items())
