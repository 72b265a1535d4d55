"""A packed model holds only the weights that were trained, in half precision. The rest is a Hub model's.

Its folder has `weights.safetensors`, the config, the processor's settings, the card, the exported graphs, and a
manifest that names the Hub files, which tensors to take from them, and the hashes of all that.
"""

import json
import shutil
import tempfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import safetensors.numpy
import safetensors.torch
import torch
from transformers import AutoTokenizer

from modeling_common.finder import FinderModel
from modeling_common.hashing import hash_tensors
from modeling_intent import IntentModel
from modeling_sector import SectorModel
from rubricate_core.ready.compact_tables import expand_table
from rubricate_core.ready.manifests import (
    CARD_FILE,
    CONFIG_FILE,
    MANIFEST_FILE,
    PROCESSOR_FILE,
    WEIGHTS_FILE,
    read_json,
    read_tensors,
)
from rubricate_core.ready.sources import TOKENIZER_FILES, WEIGHTS, Source, fetch, pin

from ..exporting.onnx_graphs import export_graphs


def pack_model(
    model: Any,
    hub_model: str,
    packed: Path,
    *,
    revisions: Mapping[str, str] | None = None,
    counting_tokenizer: str | None = None,
    table: str | None = None,
) -> None:
    """Write `model` into the folder `packed`, without each tensor that it has unchanged from `hub_model`.

    Args:
        revisions: The commit of each Hub model.
        counting_tokenizer: The Hub model that the processor's is from.
        table: The compact table, as a path from `packed`, that the model has unchanged. Several models share it.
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
    sources = {"tokenizer": source}
    if counting_tokenizer:
        sources["counting_tokenizer"] = pin(counting_tokenizer, revisions.get(counting_tokenizer), TOKENIZER_FILES)
    manifest = {"hub_model": hub_model, "trained_sha256": hash_tensors(trained), "sources": sources, "frozen": frozen}

    packed.mkdir(parents=True, exist_ok=True)
    if table:
        shared = torch.from_numpy(expand_table(**safetensors.numpy.load_file(packed / table)))
        (name,) = (
            name for name, own in trained.items() if own.shape == shared.shape and (own - shared).abs().max() < 1e-3
        )
        manifest["table"] = {"file": table, "weight": name}
        del trained[name]
    manifest["graphs"] = graphs = export_graphs(model, packed, by_piece=bool(table))
    _write_packed(model, packed, trained, manifest, [*graphs, *filter(None, [table])])


def pack_finder(model: FinderModel, packed: Path) -> None:
    """It has no part of a Hub model, and no graph."""
    trained = {name: weight.half() for name, weight in model.state_dict().items()}
    _write_packed(model, packed, trained, {"trained_sha256": hash_tensors(trained), "sources": {}, "frozen": {}}, [])


def _write_packed(
    model: Any, packed: Path, trained: dict[str, Any], manifest: dict[str, Any], others: list[str]
) -> None:
    (packed / WEIGHTS_FILE).write_bytes(safetensors.torch.save(trained))
    model.config.name_or_path = ""  # the folder that it was trained in is nobody else's business
    model.config.to_json_file(packed / CONFIG_FILE, use_diff=False)
    _write_json(packed / PROCESSOR_FILE, model.processor.settings(), indent=None)
    manifest["crc32"] = {name: zlib.crc32((packed / name).read_bytes()) for name in (WEIGHTS_FILE, *others)}
    _write_json(packed / MANIFEST_FILE, manifest, indent=1)


def unpack_model(packed: Path, folder: Path, **hub_options: Any) -> None:
    """Write the ordinary model folder. The trained weights stay in half precision there, and load as fp32."""
    manifest, config, settings = (read_json(packed / name) for name in (MANIFEST_FILE, CONFIG_FILE, PROCESSOR_FILE))
    arrays = read_tensors(packed, WEIGHTS_FILE, manifest)
    if table := manifest.get("table"):
        arrays[table["weight"]] = expand_table(**read_tensors(packed, table["file"], manifest))
    weights = {name: torch.tensor(own) for name, own in arrays.items()}
    tokenizers = {name: _fetch_tokenizer(source, **hub_options) for name, source in manifest["sources"].items()}
    if manifest["frozen"]:
        hub_weights = safetensors.torch.load_file(fetch(manifest["sources"]["tokenizer"], WEIGHTS, **hub_options))
        # Copies, since two frozen tensors may have one source.
        weights |= {name: hub_weights[own].clone() for name, own in manifest["frozen"].items()}

    classes: list[Any] = [IntentModel, SectorModel, FinderModel]
    (model_class,) = (one for one in classes if one.config_class.model_type == config["model_type"])
    processor = model_class.processor_class.from_settings(settings, **tokenizers)
    # Without storage, so that no weights are drawn and the caller's random state stays as it is.
    with torch.device("meta"):
        model = model_class(model_class.config_class.from_dict(config), processor)
    model.save_pretrained(folder, state_dict=weights)
    if (packed / CARD_FILE).exists():
        shutil.copyfile(packed / CARD_FILE, folder / CARD_FILE)


def _fetch_tokenizer(source: Source, **hub_options: Any) -> Any:
    """From the checked files alone, whatever else the cache holds."""
    with tempfile.TemporaryDirectory() as folder:
        for name in TOKENIZER_FILES:
            shutil.copyfile(fetch(source, name, **hub_options), Path(folder, name))
        return AutoTokenizer.from_pretrained(folder, trust_remote_code=False)


def _write_json(path: Path, value: Any, indent: int | None) -> None:
    path.write_text(json.dumps(value, indent=indent) + "\n", encoding="utf-8")
