"""Export a whole model, and prove that the export answers as the model does."""

import copy
import json
import logging
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch
import torch
from safetensors import safe_open

from modeling_common.tokenizing import reads_words_alone
from rubricate_core.ready.cache import checksum
from rubricate_core.ready.exports import EXPORT_FILE, EXPORT_FILES, EXPORT_VERSION, EXPORTED_WEIGHTS, source_checksums
from rubricate_core.ready.sources import WEIGHTS, HubOptions
from rubricate_core.runtime.model_parts import Location
from rubricate_core.runtime.networks import read_exported
from rubricate_core.task import ROLES_TASK
from rubricate_core.text.split_document import as_document

from ..errors import ExportError
from .onnx_graphs import export_graphs

logger = logging.getLogger(__name__)

# Of other sizes than those that are traced.
_TRIALS = [
    "Die Größe stieg 2020 um ½. A [SEP] stays TEXT, and 潮 too!\n\n- One\n" + "The tide rose again that night. " * 12,
    "One.",
    "We counted 41 boats.\nMost were small. A few had sails, which were red.",
]
_TOLERANCE = 5e-3
_OUTPUT_LAYERS = ("topic_output.", "heading_output.")


def write_export(model: Any, folder: Path, export: Path, whole: bool = False) -> None:
    """Export the `model` that is saved in `folder`. Its graphs use that folder's weights, unless they are `whole`."""
    model = copy.deepcopy(model, {id(model.processor): model.processor}).to("cpu", torch.float32).eval()
    tokenizer, weights = model.processor.tokenizer, model.state_dict()
    try:
        graphs = export_graphs(model, export, whole=whole)
    except OSError:
        raise
    except Exception as error:  # the exporter fails in many ways on encoders that it does not know
        raise ExportError(f"This model cannot be exported ({str(error).strip().partition(chr(10))[0]}).") from error
    needed = {name for name in weights if name.startswith(_OUTPUT_LAYERS)}.union(*graphs.values())
    files = list(graphs)
    if not _has_readable(folder / WEIGHTS, needed):
        files.append(EXPORTED_WEIGHTS)
        tensors = {name: weights[name].clone().contiguous() for name in needed}
        (export / EXPORTED_WEIGHTS).write_bytes(safetensors.torch.save(tensors))
    config, settings = json.loads(model.config.to_json_string(use_diff=False)), model.processor.settings()
    manifest: dict[str, Any] = {
        "rubricate_export": EXPORT_VERSION,
        "made_from": source_checksums(folder),
        "files": {name: checksum(export / name) for name in files},
        "graphs": graphs,
        "cutting": tokenizer and _cutting(tokenizer),
        "frame": [tokenizer.cls_token_id, tokenizer.sep_token_id] if tokenizer else [],
        # With every default filled in. The path of a model's folder is nobody else's business.
        "config": {**config, "_name_or_path": ""},
        "processor": {**settings, "seen_documents": []},
    }
    (export / EXPORT_FILE).write_text(json.dumps(manifest) + "\n", encoding="utf-8")
    _check_agreement(model, Location(folder, HubOptions(), export, tuple(manifest["made_from"].values())))


def add_export(model: Any, folder: Path, staging: Path) -> None:
    """For a model that has just been made. One that cannot be exported still runs through torch."""
    try:
        write_export(model, folder, staging)
    except ExportError as error:
        logger.warning("%s It will run through torch, which is slower.", error)
        for name in EXPORT_FILES:
            (staging / name).unlink(missing_ok=True)


def _has_readable(file: Path, names: set[str]) -> bool:
    if not file.is_file():
        return False
    with safe_open(file, "numpy") as stored:
        kinds = {name: stored.get_slice(name).get_dtype() for name in stored.keys()}  # noqa: SIM118
    return names <= kinds.keys() and "BF16" not in kinds.values()


def _cutting(tokenizer: Any) -> str:
    if not reads_words_alone(tokenizer):
        return "sentences"
    return "unigram" if type(tokenizer.backend_tokenizer.normalizer).__name__ == "Precompiled" else "words"


@torch.no_grad()
def _check_agreement(model: Any, location: Location) -> None:
    documents = list(map(as_document, _TRIALS))
    batch = model.processor.collate(model.processor.encode_many(documents))
    expected, is_sentence = model(**batch, return_dict=True), batch["sentence_mask"].bool().numpy()
    try:
        exported = read_exported(location, threads=1)
        found = exported.read(exported.encode(documents), explain=False)
    except OSError:
        raise
    except Exception as error:  # ONNX Runtime's errors share no base class
        raise ExportError(f"This model's export does not run ({str(error).strip().partition(chr(10))[0]}).") from error
    for name in ["logits"] if model.config.task == ROLES_TASK else found:
        if not np.allclose(found[name][is_sentence], expected[name].numpy()[is_sentence], _TOLERANCE, _TOLERANCE):
            raise ExportError(f"This model's export gives other {name} than the model does.")
