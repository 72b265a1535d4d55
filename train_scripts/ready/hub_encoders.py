"""Export the encoders that compare a user's labels with a text. Their weights stay the Hub's."""

import json
import zlib
from pathlib import Path

from transformers import AutoModel

from rubricate_core.ready.exports import ENCODER_GRAPH
from rubricate_core.ready.manifests import ENCODER_DIRS, MANIFEST_FILE
from rubricate_core.ready.sources import TOKENIZER, WEIGHTS, pin

from ..exporting.onnx_graphs import export_encoder

# Each one's Hub id, its commit, and the most word pieces that it reads of a text.
_ENCODERS = {
    "english": ("sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41", 510),
    "multilingual": (
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
        318,
    ),
}


def pack_encoders(_data_dir: Path) -> None:
    for name, (hub_model, revision, most_pieces) in _ENCODERS.items():
        (packed := ENCODER_DIRS[name]).mkdir(exist_ok=True)
        encoder = AutoModel.from_pretrained(hub_model, revision=revision, attn_implementation="eager")
        manifest = {
            "source": pin(hub_model, revision, (TOKENIZER, WEIGHTS)),
            "most_pieces": most_pieces,
            "weights": export_encoder(encoder, packed / ENCODER_GRAPH),
            "crc32": {ENCODER_GRAPH: zlib.crc32((packed / ENCODER_GRAPH).read_bytes())},
        }
        (packed / MANIFEST_FILE).write_text(json.dumps(manifest, indent=1) + "\n", encoding="utf-8")
