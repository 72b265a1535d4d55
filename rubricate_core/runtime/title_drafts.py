"""Draft titles with a small sequence-to-sequence model: a Hub model, and a low-rank adapter that ships with us."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from rubricate_core.ready.cache import cached_folder
from rubricate_core.ready.manifests import MANIFEST_FILE, TITLE_ADAPTER, read_json, read_shipped, read_tensors
from rubricate_core.ready.sources import TOKENIZER, WEIGHTS, HubOptions, fetch
from rubricate_core.text.groups import batch_by_length, padded
from rubricate_core.text.pieces import encodable

from .graphs import Graph
from .hub_parts import read_tokenizer
from .quantizing import in_int8

# The first reads the prompts, and the second takes one step of each draft.
READING_GRAPH, WRITING_GRAPH = "reading.onnx", "writing.onnx"
PROMPT_TOKENS, TITLE_TOKENS, BEAMS = 128, 16, 6
_START, _END, _UNKNOWN = 0, 1, 2
_TOKENS_PER_PASS = 16 * PROMPT_TOKENS
# Part of the cached folder's name. Raise it when what that holds changes.
_FORM = b"1"


class TitleVocabulary:
    def __init__(self, file: Path) -> None:
        self.tokenizer = read_tokenizer(file)
        self.tokenizer.encode_special_tokens = True

    def encode(self, texts: Sequence[str], most: int) -> list[list[int]]:
        return [
            [*self.tokenizer.encode(text, add_special_tokens=False).ids[: most - 1], _END] for text in encodable(texts)
        ]

    def is_common_word(self, word: str) -> bool:
        """The vocabulary has it, or its singular, in lower case. It has a name only with a capital."""
        forms = (word, word.removesuffix("s"), word.removesuffix("ing"))
        return any(self.tokenizer.token_to_id(f"▁{form}") is not None for form in forms)


class TitleDrafter(TitleVocabulary):
    def __init__(self, hub: HubOptions, threads: int) -> None:
        folder = _adapted(TITLE_ADAPTER.parent, hub)
        super().__init__(folder / TOKENIZER)
        self._read, self._write = (
            Graph((folder / name).read_bytes(), load_file(folder / f"{name}.safetensors"), None, threads)
            for name in (READING_GRAPH, WRITING_GRAPH)
        )

    def drafts(self, prompts: Sequence[str]) -> list[list[str]]:
        ids, drafts = self.encode(prompts, PROMPT_TOKENS), [list[str]() for _ in prompts]
        for batch in batch_by_length(list(map(len, ids)), _TOKENS_PER_PASS):
            for index, found in zip(batch, self._search(padded([ids[index] for index in batch], -1)), strict=True):
                drafts[index] = found
        return drafts

    def _search(self, ids: np.ndarray) -> list[list[str]]:
        """A beam search, from which a prompt drops out once it has enough finished drafts."""
        mask, finished = (ids >= 0).astype(np.int64), [list[str]() for _ in ids]
        state = self._read({"input_ids": ids.clip(min=0), "attention_mask": mask}, self._read.outputs) | {"mask": mask}
        rows, written = np.arange(len(ids)), np.full((len(ids), 1, 1), _START)
        totals, past = np.zeros((len(ids), 1)), state.pop("past")
        for _ in range(TITLE_TOKENS):
            output = self._write({**state, "tokens": written[..., -1], "past": past}, self._write.outputs)
            tokens, scores = output["next_tokens"], totals[..., None] + output["next_scores"]
            # A character that the model lacks makes no title.
            scores[(tokens == _UNKNOWN) | (tokens == written[..., -1:])] = -np.inf
            least = np.sort(scores.reshape(len(rows), -1))[:, -BEAMS]
            for row, beam, _ in np.argwhere((tokens == _END) & (scores >= least[:, None, None]) & np.isfinite(scores)):
                title = self.tokenizer.decode(written[row, beam, 1:].tolist()).strip().rstrip(".:,")
                finished[rows[row]].append(title)
            if not len(going := np.flatnonzero([len(finished[row]) < BEAMS for row in rows])):
                break
            scores = np.where(tokens == _END, -np.inf, scores)[going].reshape(len(going), -1)
            best = np.argsort(-scores, kind="stable")[:, :BEAMS]
            origins = going[:, None], best // tokens.shape[-1]
            written = np.concatenate([written[origins], tokens[(*origins, best % tokens.shape[-1])][..., None]], -1)
            totals, past = np.take_along_axis(scores, best, 1), output["present"][origins]
            if len(going) < len(rows):
                rows, state = rows[going], {name: values[going] for name, values in state.items()}
        return finished


def _adapted(packed: Path, hub: HubOptions) -> Path:
    """A folder with both graphs in int8, in which each weight of the Hub model is raised by the adapter's up @ down."""
    manifest = read_json(packed / MANIFEST_FILE)

    def fill(folder: Path) -> None:
        (folder / TOKENIZER).write_bytes(fetch(manifest["source"], TOKENIZER, **hub._asdict()).read_bytes())
        weights = load_file(fetch(manifest["source"], WEIGHTS, **hub._asdict()))
        adapter = {
            name: part.astype(np.float32) for name, part in read_tensors(packed, TITLE_ADAPTER.name, manifest).items()
        }
        for name in (key.removesuffix(".up") for key in adapter if key.endswith(".up")):
            weights[f"{name}.weight"] = weights[f"{name}.weight"] + adapter[f"{name}.up"] @ adapter[f"{name}.down"]
        for name, needed in manifest["graphs"].items():
            graph, rounded = in_int8(read_shipped(packed, name, manifest), {key: weights[key] for key in needed})
            (folder / name).write_bytes(graph)
            save_file(
                {key: np.ascontiguousarray(part) for key, part in rounded.items()}, folder / f"{name}.safetensors"
            )

    return cached_folder("titles", [_FORM, json.dumps(manifest).encode()], fill)
