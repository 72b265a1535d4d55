"""Tell whether a stopped job's model is this run's."""

import hashlib
import json
from typing import Any

from rubricate_core.ready.manifests import (
    CONFIG_FILE,
    PROCESSOR_FILE,
    READY_MODELS,
    packed_folder,
    read_json,
    read_manifest,
)
from rubricate_core.task import ROLES_TASK

from .pipelines import DEFAULT_MODELS

# Journals of versions 1 and 2 knew a model by a sum of a few of its weights. These are the ready models' sums, each
# with its name and, if those weights still ship, the start of their hash.
_EARLIER_READY_MODELS = {
    112.983889: ("abstracts", None),
    115.021708: ("abstracts", "71f3be1f89087997"),
    67.369396: ("abstracts-small", "0bd580420003abfc"),
    44.402218: ("diseases", "2ff731fe37d531df"),
    -29.89217: ("general", None),
    -7.026043: ("general", None),
    -1.053456: ("papers", None),
}
# A stopped run that named no model goes on with today's default.
LATER_DEFAULTS: dict[str | None, str] = {"abstracts": DEFAULT_MODELS[ROLES_TASK]}


def model_hash(name: str, labeller: Any) -> str:
    """Of all its weights and settings."""
    if name in READY_MODELS:
        weights = read_manifest(name)["trained_sha256"]
        config, processor = (read_json(packed_folder(name) / file) for file in (CONFIG_FILE, PROCESSOR_FILE))
    else:
        from modeling_common.hashing import hash_tensors

        weights, processor = hash_tensors(labeller.model.state_dict()), labeller.model.processor.settings()
        config = labeller.model.config.to_diff_dict()
    config.pop("transformers_version", None)
    return hashlib.sha256(json.dumps([weights, config, processor], sort_keys=True, default=str).encode()).hexdigest()


def earlier_name(saved: Any) -> str | None:
    """The ready model that a journal of version 1 or 2 was written with, if any."""
    return _EARLIER_READY_MODELS.get(saved[1], [None])[0]


def is_earlier_same(saved: Any, name: str, labeller: Any) -> bool:
    """Whether a journal of version 1 or 2 was written with these very weights."""
    if name in READY_MODELS:
        weights = _EARLIER_READY_MODELS.get(saved[1], (None, None))[1]
        return bool(weights) and read_manifest(name)["trained_sha256"].startswith(weights)
    total = sum(sum(weight.detach().flatten()[:8].tolist()) for weight in labeller.model.parameters())
    return saved == [labeller.work.labels, round(total, 6)]
