"""A packed model holds only the weights that were trained, in half precision. The rest is a Hub model's.

Its folder has `weights.safetensors`, the config, the processor's settings, the card, and a manifest that
names the Hub model, which of its tensors to take, and the hashes of all that.
"""

import hashlib
import json
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from huggingface_hub import hf_hub_download
from transformers import AutoTokenizer

from modeling_common.document_processor import PROCESSOR_FILE
from modeling_intent import IntentModel
from modeling_sector import SectorModel

from .cache import MANIFEST_FILE
from .hashing import hash_tensors

WEIGHTS_FILE = "weights.safetensors"
CARD_FILE = "README.md"

Weights = Mapping[str, torch.Tensor]


def pack_model(model: Any, hub_model: str, packed: Path) -> None:
    """Write `model` into the folder `packed`, without each tensor that it has unchanged from `hub_model`."""
    hub_weights, _ = _fetch(hub_model)
    hub_names = {hash_tensors({"": weight}): name for name, weight in sorted(hub_weights.items())}
    weights = model.state_dict()
    frozen = {name: hub_names[key] for name, own in weights.items() if (key := hash_tensors({"": own})) in hub_names}
    trained = {name: weight.half() for name, weight in weights.items() if name not in frozen}
    if overflowed := [name for name, weight in trained.items() if not weight.isfinite().all()]:
        raise ValueError(f"{overflowed[0]} does not fit half precision.")

    packed.mkdir(parents=True, exist_ok=True)
    (packed / WEIGHTS_FILE).write_bytes(safetensors.torch.save(trained))
    model.config.to_json_file(packed / "config.json")
    _write_json(packed / PROCESSOR_FILE, model.processor.settings(), indent=None)
    manifest = {
        "hub_model": hub_model,
        "sha256": {
            "trained": hash_tensors(trained),
            "frozen": hash_tensors({name: weights[name] for name in frozen}),
            "vocabulary": _hash_vocabulary(model.processor.tokenizer),
        },
        "frozen": frozen,
    }
    _write_json(packed / MANIFEST_FILE, manifest, indent=1)


def unpack_model(packed: Path, folder: Path) -> None:
    """Write the ordinary model folder, in fp32."""
    manifest, config, settings = (_read_json(packed / name) for name in (MANIFEST_FILE, "config.json", PROCESSOR_FILE))
    hub_model, hashes = manifest["hub_model"], manifest["sha256"]
    try:
        trained = safetensors.torch.load_file(packed / WEIGHTS_FILE)
    except (OSError, safetensors.SafetensorError):
        trained = {}
    if hash_tensors(trained) != hashes["trained"]:
        raise OSError(f"{packed / WEIGHTS_FILE} is damaged. Install rubricate again.")

    hub_weights, tokenizer = _fetch(hub_model)
    frozen = {name: hub_weights[source] for name, source in manifest["frozen"].items() if source in hub_weights}
    if (hash_tensors(frozen), _hash_vocabulary(tokenizer)) != (hashes["frozen"], hashes["vocabulary"]):
        raise OSError(
            f"{hub_model} is not the model that {packed.name} was trained on: its hash differs. "
            f"If the download is damaged, `hf download {hub_model} model.safetensors tokenizer.json --force-download` "
            "replaces it."
        )

    model_class: Any = IntentModel if config["model_type"] == IntentModel.config_class.model_type else SectorModel
    processor = model_class.processor_class.from_settings(settings, tokenizer=tokenizer)
    # Without storage, so that no weights are drawn and the caller's random state stays as it is.
    with torch.device("meta"):
        model = model_class(model_class.config_class.from_dict(config), processor)
    # Copies, since two frozen tensors may have one source.
    weights = {name: weight.to(torch.float32, copy=True) for name, weight in {**frozen, **trained}.items()}
    model.load_state_dict(weights, assign=True)
    model.save_pretrained(folder)
    if (packed / CARD_FILE).exists():
        shutil.copyfile(packed / CARD_FILE, folder / CARD_FILE)


def _fetch(hub_model: str) -> tuple[Weights, Any]:
    try:
        local = Path(hub_model, "model.safetensors")
        weights = safetensors.torch.load_file(local if local.is_absolute() else hf_hub_download(hub_model, local.name))
        return weights, AutoTokenizer.from_pretrained(hub_model, trust_remote_code=False)
    except Exception as error:  # the Hub client's errors share no base class across its versions
        cause = str(error).strip().partition("\n")[0]
        raise OSError(
            f"A ready model needs {hub_model} from the Hugging Face Hub once, and it could not be fetched. "
            "Connect to the network for this first use, or pass a copy of the folder that `rubricate path NAME` "
            f"prints on another machine. ({type(error).__name__}: {cause})"
        ) from error


def _hash_vocabulary(tokenizer: Any) -> str:
    return hashlib.sha256(json.dumps(tokenizer.get_vocab(), sort_keys=True).encode()).hexdigest()


def _read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def _write_json(path: Path, value: Any, indent: int | None) -> None:
    path.write_text(json.dumps(value, indent=indent) + "\n", encoding="utf-8")
