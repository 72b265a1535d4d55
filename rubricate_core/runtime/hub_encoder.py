"""A Hub model's sentence encoder, without torch. Most of it is word pieces, which stay on disk."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from safetensors import safe_open

from rubricate_core.ready.exports import ENCODER_GRAPH
from rubricate_core.ready.manifests import MANIFEST_FILE, read_json, read_shipped
from rubricate_core.ready.sources import WEIGHTS, HubOptions, fetch
from rubricate_core.text.pieces import unpack

from .graphs import Graph, token_states
from .hub_parts import Pieces, pieces_folder, special_ids
from .quantizing import in_int8
from .workers import usable_cores

_TABLE = "embeddings.word_embeddings.weight"


class HubEncoder:
    """`packed` has its graph and its manifest. In `int8` it is twice as fast."""

    def __init__(self, packed: Path, hub: HubOptions, int8: bool = False) -> None:
        manifest = read_json(packed / MANIFEST_FILE)
        source, self.most_pieces = manifest["source"], manifest["most_pieces"]
        folder = pieces_folder(source, hub)
        self._pieces, self._frame = Pieces(folder), special_ids(folder)
        self._file = safe_open(fetch(source, WEIGHTS, **hub._asdict()), "numpy")
        graph = read_shipped(packed, ENCODER_GRAPH, manifest)
        weights = {name: self._file.get_tensor(name) for name in manifest["weights"]}
        if int8:
            graph, weights = in_int8(graph, weights)
        self._graph = Graph(graph, weights, self, usable_cores())

    def inputs(self, ids: np.ndarray) -> dict[str, np.ndarray]:
        table, (distinct, places) = self._file.get_slice(_TABLE), np.unique(ids, return_inverse=True)
        rows = np.concatenate([table[id_ : id_ + 1] for id_ in distinct.tolist()])
        return {"input_ids": places.reshape(ids.shape), _TABLE: rows}

    def cut(self, texts: Sequence[str]) -> list[list[int]]:
        return list(map(unpack, self._pieces.cut(texts)))

    def states(self, texts: Sequence[Sequence[int]]) -> Iterator[tuple[int, np.ndarray]]:
        """Each text's index with its tokens' states, in any order. The first and the last are special tokens."""
        return token_states(self._graph, [[self._frame[0], *ids[: self.most_pieces], self._frame[1]] for ids in texts])

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        """For each text, the mean of its tokens' states."""
        means = {index: states.mean(0) for index, states in self.states(self.cut(texts))}
        return np.array([means[index] for index in range(len(texts))])
