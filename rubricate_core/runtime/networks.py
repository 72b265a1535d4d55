"""A ready model without torch: its task, its inputs and its network."""

import os
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property
from itertools import groupby, pairwise
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from rubricate_core.ready.manifests import (
    CONFIG_FILE,
    MANIFEST_FILE,
    PROCESSOR_FILE,
    WEIGHTS_FILE,
    read_json,
    read_shipped,
    read_tensors,
)
from rubricate_core.ready.sources import HubOptions
from rubricate_core.roles.explanations import top_words
from rubricate_core.roles.role_features import TopicWords, role_features
from rubricate_core.roles.role_task import EXPLAINING_OUTPUTS, RoleTask
from rubricate_core.roles.windows import build_windows
from rubricate_core.sections.section_features import section_features
from rubricate_core.sections.section_task import SectionTask
from rubricate_core.sections.sentence_scores import OutputLayer
from rubricate_core.task import Features, Scores, Task
from rubricate_core.text.groups import batch_by_length, padded
from rubricate_core.text.pieces import unpack
from rubricate_core.text.split_document import SplitDocument
from rubricate_core.text.words import normalize
from rubricate_core.titles.ranker import Ranker, ranker_path

from .graphs import ENCODER_GRAPH, SCORES_GRAPH, WORD_TABLES, Graph, PieceRows
from .hub_parts import Pieces, frozen_weights
from .workers import usable_cores

# A CPU is fastest while a pass fits its cache.
_TOKENS_PER_PASS = 1024


class ExportedModel:
    """`threads` is for a transformer. The other graphs are too small to gain from a second."""

    work: Task

    def __init__(self, packed: Path, threads: int, hub: HubOptions) -> None:
        manifest, config = read_json(packed / MANIFEST_FILE), read_json(packed / CONFIG_FILE)
        labels = [config["id2label"][str(index)] for index in range(len(config["id2label"]))]
        self.config, self.settings = SimpleNamespace(**config, labels=labels), read_json(packed / PROCESSOR_FILE)
        self._sources, self._hub = manifest["sources"], hub
        self.pieces = Pieces(self._sources["tokenizer"], hub, self._sources.get("counting_tokenizer"))
        weights = read_tensors(packed, WEIGHTS_FILE, manifest)
        weights |= frozen_weights(self._sources["tokenizer"], manifest["frozen"], hub)
        rows = None
        if table := manifest.get("table"):
            compact = read_tensors(packed, table["file"], manifest)
            by_piece = {name: own for name, own in weights.items() if len(own) == len(compact["codes"])}
            rows = PieceRows(table["weight"], compact, by_piece)
        self.has_transformer = self.config.encoder_config is not None
        self.graphs = {
            name: Graph(
                read_shipped(packed, name, manifest),
                {own: weights[own] for own in needed},
                rows,
                threads if self.has_transformer and name == ENCODER_GRAPH else 1,
            )
            for name, needed in manifest["graphs"].items()
        }
        self.work = self._task(weights)

    def _task(self, weights: Mapping[str, np.ndarray]) -> Task:
        raise NotImplementedError

    def encode(self, documents: Sequence[SplitDocument]) -> list[Features]:
        raise NotImplementedError

    def read(self, features: list[Features], explain: bool) -> Scores:
        raise NotImplementedError

    def _token_states(self, windows: Sequence[Sequence[int]]) -> Iterator[tuple[int, np.ndarray]]:
        """Each window's index, with the encoder's state for each of its tokens."""
        for batch in batch_by_length(list(map(len, windows)), _TOKENS_PER_PASS):
            ids = padded([windows[index] for index in batch], -1)
            inputs = {"input_ids": ids.clip(min=0), "attention_mask": (ids >= 0).astype(np.int64)}
            for index, states in zip(batch, self.graphs[ENCODER_GRAPH](inputs, ["states"])["states"], strict=True):
                yield index, states[: len(windows[index])]


class ExportedIntent(ExportedModel):
    def _task(self, weights: Mapping[str, np.ndarray]) -> Task:
        word_ids = {word: index for index, word in enumerate(self.settings["vocabulary"])}
        self._topic_words = TopicWords(word_ids, self.settings["whole_words"])
        return RoleTask(self.config, self._topic_words, self._top_words)

    def encode(self, documents: Sequence[SplitDocument]) -> list[Features]:
        settings, texts = self.settings, [document.sentences for document in documents]
        layout = (settings["max_length"], self.pieces.cls_id, self.pieces.sep_id, settings["sentence_pooling"])
        every = [sentence for sentences in texts for sentence in sentences]
        ids = map(unpack, self.pieces.cut(list(map(normalize, every)) if settings["normalizes"] else every))
        windows = (build_windows([next(ids) for _ in own], *layout, settings["prefix_ids"]) for own in texts)
        return [role_features(*pair, self._topic_words) for pair in zip(texts, windows, strict=True)]

    def read(self, features: list[Features], explain: bool) -> Scores:
        inputs = {"sentence_mask": padded([own["sentence_mask"] for own in features], 0)}
        # One more word, since ONNX Runtime refuses some steps on none.
        inputs |= {
            name: padded([[*own[name], -1] for own in features], -1) for name in ("word_ids", "word_sentence_ids")
        }
        inputs["sentence_states"] = self.sentence_states(features, inputs["sentence_mask"].shape)
        return self.graphs[SCORES_GRAPH](inputs, ["logits", *EXPLAINING_OUTPUTS * explain])

    def sentence_states(self, features: list[Features], shape: tuple[int, ...]) -> np.ndarray:
        places = [(row, own) for row, document in enumerate(features) for own in document["sentence_ids"]]
        config, with_max = self.config, self.config.sentence_pooling == "mean_max"
        width = config.convolution_size if config.convolution_widths else config.encoder_config["hidden_size"]
        # What a convolution gives is never negative.
        sums, maxima, counts = *np.zeros((2, *shape, width), np.float32), np.zeros((*shape, 1), np.float32)
        for index, states in self._token_states([own for document in features for own in document["input_ids"]]):
            (row, sentence_ids), start = places[index], 0
            for sentence, run in groupby(sentence_ids):
                own = states[start : (start := start + len(list(run)))]
                if sentence >= 0:
                    sums[row, sentence] += own.sum(0)
                    counts[row, sentence] += len(own)
                    if with_max:
                        np.maximum(maxima[row, sentence], own.max(0), out=maxima[row, sentence])
        return np.concatenate([sums / counts.clip(min=1), *[maxima] * with_max], axis=-1)

    def _top_words(self, count: int) -> dict[str, Any]:
        nothing = np.zeros((1, 1), np.int64)
        inputs = {"sentence_mask": nothing + 1, "word_ids": nothing, "word_sentence_ids": nothing}
        inputs["sentence_states"] = self.sentence_states([], (1, 1))
        topics, intents = self.graphs[SCORES_GRAPH](inputs, WORD_TABLES).values()
        return top_words(topics, intents, self.settings["vocabulary"], self.config.labels, count)


class ExportedSector(ExportedModel):
    def _task(self, weights: Mapping[str, np.ndarray]) -> Task:
        topics, headings = (
            OutputLayer(*(weights[f"{layer}.{part}"].astype(np.float32) for part in OutputLayer._fields))
            if f"{layer}.bias" in weights
            else None
            for layer in ("topic_output", "heading_output")
        )
        ranker = Ranker(ranker_path().read_bytes())
        return SectionTask(self.config, self.settings["heading_words"], topics, headings, ranker, self._counting)

    def _counting(self, tokenizer: Any) -> Any:
        return self._own_counting if tokenizer is None else tokenizer

    @cached_property
    def _own_counting(self) -> Any:
        return Pieces(self._sources.get("counting_tokenizer", self._sources["tokenizer"]), self._hub).stock()

    def encode(self, documents: Sequence[SplitDocument]) -> list[Features]:
        cut = self.pieces.cut
        return section_features(documents, cut if self.has_transformer else lambda own: cut(list(map(normalize, own))))

    def read(self, features: list[Features], explain: bool) -> Scores:
        inputs = {name: padded([own[name] for own in features], 0) for name in features[0]}
        # One more id, since ONNX Runtime refuses some steps on none.
        inputs["input_ids"] = np.pad(inputs["input_ids"], ((0, 0), (0, 1)))
        if self.has_transformer:
            inputs["sentence_states"] = self.sentence_states(features, inputs["sentence_mask"].shape)
        return self.graphs[SCORES_GRAPH](inputs, self.graphs[SCORES_GRAPH].outputs)

    def sentence_states(self, features: list[Features], shape: tuple[int, ...]) -> np.ndarray:
        """Unit vectors. A sentence longer than the window is read in parts."""
        opening, closing = self.config.opening_ids, self.config.closing_ids
        room, places, windows = self.config.max_sentence_tokens - len(opening) - len(closing), [], []
        for row, document in enumerate(features):
            ids, edges = document["input_ids"].tolist(), [0, *document["sentence_lengths"].cumsum().tolist()]
            for sentence, (start, end) in enumerate(pairwise(edges)):
                for at in range(start, end, room):
                    places.append((row, sentence))
                    windows.append([*opening, *ids[at : min(at + room, end)], *closing])
        sums = np.zeros((*shape, self.config.sentence_size), np.float32)
        for index, states in self._token_states(windows):
            sums[places[index]] += states.sum(0)
        return sums / np.linalg.norm(sums, axis=-1, keepdims=True).clip(min=1e-12)


def load_exported(packed: Path, hub: HubOptions) -> ExportedModel:
    return _load(packed, hub, os.getpid())


@cache
def _load(packed: Path, hub: HubOptions, _process: int) -> ExportedModel:
    """Once for each process, since ONNX Runtime's threads do not survive a fork."""
    is_intent = read_json(packed / CONFIG_FILE)["model_type"] == "rubricate-intent"
    return (ExportedIntent if is_intent else ExportedSector)(packed, usable_cores(), hub)
