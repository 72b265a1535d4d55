"""A packed model holds only the weights that were trained, in half precision. The rest is a Hub model's.

Its folder has `weights.safetensors`, the config, the processor's settings, the card, and a manifest that
names the Hub files, which tensors to take from them, and the hashes of all that.
"""

import json
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import safetensors.torch
import torch

from modeling_common.document_processor import PROCESSOR_FILE
from modeling_intent import IntentModel
from modeling_sector import SectorModel

from .compact_tables import compress_table, expand_table
from .hashing import hash_tensors
from .manifests import MANIFEST_FILE
from .sources import TOKENIZER_FILES, WEIGHTS, SourceError, fetch, fetch_tokenizer, pin

WEIGHTS_FILE = "weights.safetensors"
CARD_FILE = "README.md"

_TABLE, _CODES, _LEVELS = "sentence_encoder.table", "table_codes", "table_levels"


def pack_model(
    model: Any,
    hub_model: str,
    packed: Path,
    *,
    revisions: Mapping[str, str] | None = None,
    counting_tokenizer: str | None = None,
    compact_table: bool = False,
) -> None:
    """Write `model` into the folder `packed`, without each tensor that it has unchanged from `hub_model`.

    Args:
        revisions: The commit of each Hub model.
        counting_tokenizer: The Hub model that the processor's is from.
        compact_table: Keep SECTOR's table of unit vectors in four bits a number.
    """
    revisions, weights = revisions or {}, model.state_dict()
    source = pin(hub_model, revisions.get(hub_model), (*TOKENIZER_FILES, WEIGHTS))
    hub_weights = safetensors.torch.load_file(fetch(source, WEIGHTS))
    hub_names = {hash_tensors({"": weight}): name for name, weight in sorted(hub_weights.items())}
    frozen = {name: hub_names[key] for name, own in weights.items() if (key := hash_tensors({"": own})) in hub_names}
    if not frozen:
        del source["sha256"][WEIGHTS]
    trained = {name: weight.half() for name, weight in weights.items() if name not in frozen}
    if overflowed := [name for name, weight in trained.items() if not weight.isfinite().all()]:
        raise ValueError(f"{overflowed[0]} does not fit half precision.")
    if compact_table:
        del trained[_TABLE]
        trained[_CODES], trained[_LEVELS] = compress_table(weights[_TABLE])

    sources = {"tokenizer": source}
    if counting_tokenizer:
        sources["counting_tokenizer"] = pin(counting_tokenizer, revisions.get(counting_tokenizer), TOKENIZER_FILES)
    packed.mkdir(parents=True, exist_ok=True)
    (packed / WEIGHTS_FILE).write_bytes(safetensors.torch.save(trained))
    model.config.to_json_file(packed / "config.json")
    _write_json(packed / PROCESSOR_FILE, model.processor.settings(), indent=None)
    manifest = {"hub_model": hub_model, "trained_sha256": hash_tensors(trained), "sources": sources, "frozen": frozen}
    _write_json(packed / MANIFEST_FILE, manifest, indent=1)


def unpack_model(packed: Path, folder: Path, **hub_options: Any) -> None:
    """Write the ordinary model folder. The trained weights stay in half precision there, and load as fp32."""
    manifest, config, settings = (_read_json(packed / name) for name in (MANIFEST_FILE, "config.json", PROCESSOR_FILE))
    try:
        weights = safetensors.torch.load_file(packed / WEIGHTS_FILE)
    except (OSError, safetensors.SafetensorError):
        weights = {}
    if hash_tensors(weights) != manifest["trained_sha256"]:
        raise SourceError(f"{packed / WEIGHTS_FILE} is damaged. Install rubricate again.")
    if _CODES in weights:
        weights[_TABLE] = expand_table(weights.pop(_CODES), weights.pop(_LEVELS))
    tokenizers = {name: fetch_tokenizer(source, **hub_options) for name, source in manifest["sources"].items()}
    if manifest["frozen"]:
        hub_weights = safetensors.torch.load_file(fetch(manifest["sources"]["tokenizer"], WEIGHTS, **hub_options))
        # Copies, since two frozen tensors may have one source.
        weights |= {name: hub_weights[own].clone() for name, own in manifest["frozen"].items()}

    model_class: Any = IntentModel if config["model_type"] == IntentModel.config_class.model_type else SectorModel
    processor = model_class.processor_class.from_settings(settings, **tokenizers)
    # Without storage, so that no weights are drawn and the caller's random state stays as it is.
    with torch.device("meta"):
        model = model_class(model_class.config_class.from_dict(config), processor)
    model.save_pretrained(folder, state_dict=weights)
    if (packed / CARD_FILE).exists():
        shutil.copyfile(packed / CARD_FILE, folder / CARD_FILE)


def _read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def _write_json(path: Path, value: Any, indent: int | None) -> None:
    path.write_text(json.dumps(value, indent=indent) + "\n", encoding="utf-8")
