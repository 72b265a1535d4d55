"""Export the encoder that compares a user's names with text in any language. Its weights stay the Hub's."""

import json
import zlib
from pathlib import Path

from transformers import AutoModel

from rubricate_core.ready.exports import ENCODER_GRAPH
from rubricate_core.ready.manifests import MANIFEST_FILE
from rubricate_core.ready.sources import WEIGHTS, pin

from ..exporting.onnx_graphs import export_encoder


def pack_encoder(hub_model: str, revision: str, packed: Path) -> None:
    packed.mkdir(exist_ok=True)
    encoder = AutoModel.from_pretrained(hub_model, revision=revision, attn_implementation="eager")
    manifest = {
        "source": pin(hub_model, revision, (WEIGHTS,)),
        "weights": export_encoder(encoder, packed / ENCODER_GRAPH),
        "crc32": {ENCODER_GRAPH: zlib.crc32((packed / ENCODER_GRAPH).read_bytes())},
    }
    (packed / MANIFEST_FILE).write_text(json.dumps(manifest, indent=1) + "\n", encoding="utf-8")
