"""paraphrase-multilingual-MiniLM-L12-v2 without torch. Four fifths of it are word pieces, which stay on disk."""

from collections.abc import Sequence

import numpy as np
from safetensors import safe_open

from rubricate_core.ready.exports import ENCODER_GRAPH
from rubricate_core.ready.manifests import MANIFEST_FILE, NAMES_ENCODER_DIR, read_json, read_shipped
from rubricate_core.ready.sources import WEIGHTS, HubOptions, fetch
from rubricate_core.runtime.graphs import Graph, token_states
from rubricate_core.runtime.hub_parts import Pieces
from rubricate_core.text.pieces import unpack

_TABLE = "embeddings.word_embeddings.weight"
# The length that it was trained with.
_MOST_PIECES = 126


class MultilingualEncoder:
    def __init__(self, pieces: Pieces, frame: Sequence[int], threads: int, hub: HubOptions) -> None:
        manifest = read_json(NAMES_ENCODER_DIR / MANIFEST_FILE)
        self._pieces, self._frame = pieces, frame
        self._file = safe_open(fetch(manifest["source"], WEIGHTS, **hub._asdict()), "numpy")
        weights = {name: self._file.get_tensor(name) for name in manifest["weights"]}
        self._graph = Graph(read_shipped(NAMES_ENCODER_DIR, ENCODER_GRAPH, manifest), weights, self, threads)

    def inputs(self, ids: np.ndarray) -> dict[str, np.ndarray]:
        table, (distinct, places) = self._file.get_slice(_TABLE), np.unique(ids, return_inverse=True)
        rows = np.concatenate([table[id_ : id_ + 1] for id_ in distinct.tolist()])
        return {"input_ids": places.reshape(ids.shape), _TABLE: rows}

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        """For each text, the mean of its tokens' states."""
        windows = [[self._frame[0], *unpack(ids)[:_MOST_PIECES], self._frame[1]] for ids in self._pieces.cut(texts)]
        means = {index: states.mean(0) for index, states in token_states(self._graph, windows)}
        return np.array([means[index] for index in range(len(texts))])
