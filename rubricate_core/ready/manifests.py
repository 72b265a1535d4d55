"""The ready models' names, and their packed files."""

import json
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

READY_MODELS = ("abstracts", "abstracts-multilingual", "abstracts-small", "contracts", "diseases", "general", "papers")
PACKED_DIR = Path(__file__).parent / "packed"
TABLE_FILE, TITLE_ADAPTER = PACKED_DIR / "tables/multilingual.safetensors", PACKED_DIR / "titles/adapter.safetensors"
HEADINGS_FILE, MATCHER_FILE = PACKED_DIR / "tables/headings.safetensors", PACKED_DIR / "tables/matcher.safetensors"
NAMING_FILE = PACKED_DIR / "tables/naming.safetensors"
ENCODER_DIRS = {name: PACKED_DIR / f"{name}-encoder" for name in ("english", "multilingual")}
MANIFEST_FILE, WEIGHTS_FILE, CARD_FILE = "manifest.json", "weights.safetensors", "README.md"
CONFIG_FILE, PROCESSOR_FILE = "config.json", "processor_config.json"


class SourceError(OSError):
    """What a ready model is made from is missing or has changed."""


def packed_folder(name: str) -> Path:
    if name not in READY_MODELS:
        raise ValueError(f"There is no ready model {name!r}. The names are: {', '.join(READY_MODELS)}.")
    return PACKED_DIR / name


def read_manifest(name: str) -> dict[str, Any]:
    return read_json(packed_folder(name) / MANIFEST_FILE)


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def read_shipped(packed: Path, name: str, manifest: dict[str, Any]) -> bytes:
    """One of the files whose checksums the manifest has."""
    path = packed / name
    if not path.is_file() or zlib.crc32(data := path.read_bytes()) != manifest["crc32"][name]:
        raise SourceError(f"{path} is damaged. Install rubricate again.")
    return data


def read_tensors(packed: Path, name: str, manifest: dict[str, Any]) -> dict[str, np.ndarray]:
    return safetensors.numpy.load(read_shipped(packed, name, manifest))
