"""paraphrase-multilingual-MiniLM-L12-v2 without torch. Four fifths of it are word pieces, which stay on disk."""

from collections.abc import Sequence

import numpy as np
from safetensors import safe_open

from rubricate_core.ready.manifests import MANIFEST_FILE, NAMES_ENCODER_DIR, read_json, read_shipped
from rubricate_core.ready.sources import WEIGHTS, HubOptions, fetch
from rubricate_core.runtime.graphs import ENCODER_GRAPH, Graph
from rubricate_core.runtime.hub_parts import Pieces
from rubricate_core.text.groups import batch_by_length, padded
from rubricate_core.text.pieces import unpack

_TABLE = "embeddings.word_embeddings.weight"
# The length that it was trained with.
_MOST_PIECES, _TOKENS_PER_PASS = 126, 1024


class MultilingualEncoder:
    def __init__(self, pieces: Pieces, threads: int, hub: HubOptions) -> None:
        manifest = read_json(NAMES_ENCODER_DIR / MANIFEST_FILE)
        self._pieces, self._file = pieces, safe_open(fetch(manifest["source"], WEIGHTS, **hub._asdict()), "numpy")
        weights = {name: self._file.get_tensor(name) for name in manifest["weights"]}
        self._graph = Graph(read_shipped(NAMES_ENCODER_DIR, ENCODER_GRAPH, manifest), weights, None, threads)

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        """For each text, the mean of its tokens' states."""
        pieces, table = self._pieces, self._file.get_slice(_TABLE)
        windows = [[pieces.cls_id, *unpack(own)[:_MOST_PIECES], pieces.sep_id] for own in pieces.cut(list(texts))]
        means = np.zeros((len(texts), table.get_shape()[1]), np.float32)
        for batch in batch_by_length(list(map(len, windows)), _TOKENS_PER_PASS):
            ids = padded([windows[index] for index in batch], -1)
            mask, (distinct, places) = (ids >= 0).astype(np.int64), np.unique(ids.clip(min=0), return_inverse=True)
            rows = np.concatenate([table[id_ : id_ + 1] for id_ in distinct.tolist()])
            inputs = {"input_ids": places.reshape(ids.shape), "attention_mask": mask, _TABLE: rows}
            states = self._graph(inputs, ["states"])["states"]
            means[batch] = (states * mask[..., None]).sum(1) / mask.sum(1, keepdims=True)
        return means
