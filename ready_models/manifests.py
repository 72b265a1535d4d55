"""The ready models' names, and where their packed files lie."""

import json
from pathlib import Path
from typing import Any

READY_MODELS = ("abstracts", "abstracts-small", "diseases", "general", "papers")
PACKED_DIR = Path(__file__).parent / "packed"
MANIFEST_FILE = "manifest.json"


def read_manifest(name: str) -> dict[str, Any]:
    return json.loads((PACKED_DIR / name / MANIFEST_FILE).read_text(encoding="utf-8"))
