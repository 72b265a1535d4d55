"""An exported network, run by ONNX Runtime on weights that are handed in."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from typing import Protocol

import numpy as np
import onnxruntime

from rubricate_core.ready.compact_tables import expand_table
from rubricate_core.text.groups import batch_by_length, padded

# Two outputs of INTENT that depend on no input.
WORD_TABLES = ("log_topic_words", "log_intent_words")

# The special tokens lie among these first pieces, and a graph may know them by their ids.
_FIXED_PIECES = 128
_ERRORS_ONLY = 3
# A CPU is fastest while a pass fits its cache.
_TOKENS_PER_PASS = 1024


class Rows(Protocol):
    def inputs(self, ids: np.ndarray) -> dict[str, np.ndarray]:
        """The rows of each table of word pieces that `ids` need, and the ids as places in them."""


class PieceRows:
    """The weights that have a row a word piece, for only those pieces that have come up: a text uses few of them."""

    def __init__(self, table: str, compact: Mapping[str, np.ndarray], others: Mapping[str, np.ndarray]) -> None:
        self._table, self._compact, self._others = table, compact, others
        self._slots, self._used = np.full(len(compact["codes"]), -1), 0
        self._rows = {name: np.empty(own.shape, np.float32) for name, own in others.items()}
        # The system gives it memory only as it is filled.
        self._rows[table] = np.empty((len(self._slots), len(compact["levels"])), np.float32)
        self._lock = threading.Lock()
        self.inputs(np.arange(min(_FIXED_PIECES, len(self._slots))))

    def inputs(self, ids: np.ndarray) -> dict[str, np.ndarray]:
        with self._lock:
            if len(new := np.unique(ids[self._slots[ids] < 0])):
                added = slice(self._used, self._used + len(new))
                self._rows[self._table][added] = expand_table(self._compact["codes"][new], self._compact["levels"])
                for name, own in self._others.items():
                    self._rows[name][added] = own[new]
                self._slots[new], self._used = np.arange(added.start, added.stop), added.stop
            return {"input_ids": self._slots[ids], **{name: own[: self._used] for name, own in self._rows.items()}}


class Graph:
    def __init__(self, graph: bytes, weights: Mapping[str, np.ndarray], pieces: Rows | None, threads: int) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = threads, _ERRORS_ONLY
        # Spinning threads would take the cores from the work between the passes.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.enable_mem_pattern = False  # no two batches have the same shape
        self._weights = [onnxruntime.OrtValue.ortvalue_from_numpy(_as_input(weight)) for weight in weights.values()]
        options.add_external_initializers(list(weights), self._weights)
        self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
        self.inputs, self._pieces = [own.name for own in self._session.get_inputs()], pieces
        self.outputs = [own.name for own in self._session.get_outputs()]

    def __call__(self, inputs: Mapping[str, np.ndarray], outputs: Sequence[str]) -> dict[str, np.ndarray]:
        if self._pieces and "input_ids" in inputs:
            inputs = {**inputs, **self._pieces.inputs(inputs["input_ids"])}
        return dict(zip(outputs, self._session.run(outputs, {name: inputs[name] for name in self.inputs}), strict=True))


def token_states(encoder: Graph, windows: Sequence[Sequence[int]]) -> Iterator[tuple[int, np.ndarray]]:
    """Each window's index, with the encoder's state for each of its tokens."""
    for batch in batch_by_length(list(map(len, windows)), _TOKENS_PER_PASS):
        ids = padded([windows[index] for index in batch], -1)
        inputs = {"input_ids": ids.clip(min=0), "attention_mask": (ids >= 0).astype(np.int64)}
        for index, states in zip(batch, encoder(inputs, ["states"])["states"], strict=True):
            yield index, states[: len(windows[index])]


def _as_input(weight: np.ndarray) -> np.ndarray:
    return np.asarray(weight, np.float32 if weight.dtype.kind == "f" else None, order="C")
