"""Tell whether a stopped job's model is this run's."""

import hashlib
import json
from typing import Any

from rubricate_core.ready.exports import source_checksums
from rubricate_core.ready.manifests import (
    CONFIG_FILE,
    PROCESSOR_FILE,
    READY_MODELS,
    packed_folder,
    read_json,
    read_manifest,
)
from rubricate_core.task import ROLES_TASK

from .loading import load_model
from .locating import model_folder
from .pipelines import DEFAULT_MODELS

# Journals of versions 1 and 2 knew a model by a sum of a few of its weights, and version 3 by a hash. These are the
# ready models', each with its name and, if those weights still ship, the start of their hash.
_EARLIER_READY_MODELS = {
    112.983889: ("abstracts", None),
    115.021708: ("abstracts", "71f3be1f89087997"),
    67.369396: ("abstracts-small", "0bd580420003abfc"),
    44.402218: ("diseases", "2ff731fe37d531df"),
    -29.89217: ("general", None),
    -7.026043: ("general", None),
    -1.053456: ("papers", None),
    "f997f8521e2c4ca2": ("abstracts", "71f3be1f89087997"),
    "010cae4488623ce3": ("abstracts-multilingual", "1e3f032c92801efe"),
    "c7a16cdfab69dcb3": ("abstracts-small", "0bd580420003abfc"),
    "99e63d9902a6275b": ("diseases", "2ff731fe37d531df"),
    "492ed19133cd51aa": ("general", "e31209f891fd11e3"),
    "4846f2d69887e879": ("papers", "59a5fcbabd735d67"),
}
# A stopped run that named no model goes on with today's default.
LATER_DEFAULTS: dict[str | None, str] = {"abstracts": DEFAULT_MODELS[ROLES_TASK]}


def model_hash(name: str) -> str:
    """Of all its weights and settings."""
    if name not in READY_MODELS:
        return _hash(str((folder := model_folder(name, {})) and source_checksums(folder)), {}, {})
    config, processor = (read_json(packed_folder(name) / file) for file in (CONFIG_FILE, PROCESSOR_FILE))
    return _hash(read_manifest(name)["trained_sha256"], config, processor)


def probe_hash(probe: Any) -> str:
    """Of what a finder has learnt, if anything."""
    return hashlib.sha256(probe.weights.tobytes() + probe.tallies.tobytes() if probe else b"").hexdigest()


def _hash(weights: str, config: dict[str, Any], processor: dict[str, Any]) -> str:
    config = {name: value for name, value in config.items() if name != "transformers_version"}
    return hashlib.sha256(json.dumps([weights, config, processor], sort_keys=True, default=str).encode()).hexdigest()


def earlier_name(saved: Any) -> str | None:
    """The ready model that an earlier release's journal was written with, if any."""
    return _earlier_ready(saved)[0]


def _earlier_ready(saved: Any) -> tuple[str | None, str | None]:
    return _EARLIER_READY_MODELS.get(saved[:16] if isinstance(saved, str) else saved[1], (None, None))


def is_earlier_same(saved: Any, name: str) -> bool:
    """Whether an earlier release's journal was written with these very weights."""
    if name in READY_MODELS:
        weights = _earlier_ready(saved)[1]
        return bool(weights) and read_manifest(name)["trained_sha256"].startswith(weights or "")
    model = load_model(name)
    if isinstance(saved, str):
        from modeling_common.document_processor import model_file
        from modeling_common.hashing import hash_tensors

        config, processor = (read_json(model_file(name, file, {})) for file in (CONFIG_FILE, PROCESSOR_FILE))
        return saved == _hash(hash_tensors(model.state_dict()), config, processor)
    total = sum(sum(weight.detach().flatten()[:8].tolist()) for weight in model.parameters())
    return saved == [model.config.labels or model.processor.heading_words, round(total, 6)]
