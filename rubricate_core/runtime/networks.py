"""A model without torch: its task, its inputs and its network."""

import os
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache, partial
from itertools import chain, groupby, pairwise
from types import SimpleNamespace
from typing import Any

import numpy as np

from rubricate_core.ready.exports import ENCODER_GRAPH, SCORES_GRAPH, read_export
from rubricate_core.ready.manifests import CONFIG_FILE, PROCESSOR_FILE, read_json
from rubricate_core.roles.explanations import top_words
from rubricate_core.roles.role_features import TopicWords, role_features
from rubricate_core.roles.role_task import EXPLAINING_OUTPUTS, RoleTask
from rubricate_core.sections.section_features import section_features, sector_ids
from rubricate_core.sections.section_task import SectionTask
from rubricate_core.sections.sentence_scores import OutputLayer
from rubricate_core.task import Features, Scores, Task
from rubricate_core.text.groups import padded
from rubricate_core.text.split_document import SplitDocument
from rubricate_core.titles.ranker import Ranker, ranker_path

from .graphs import WORD_TABLES, Graph, token_states
from .model_parts import Location, model_parts
from .quantizing import in_int8
from .workers import usable_cores


class ExportedModel:
    """`threads` is for a transformer. The other graphs are too small to gain from a second."""

    work: Task

    def __init__(self, location: Location, config: dict[str, Any], settings: dict[str, Any], threads: int) -> None:
        labels = [config["id2label"][str(index)] for index in range(len(config["id2label"]))]
        word_ids = {word: index for index, word in enumerate(settings["vocabulary"])}
        self.config = SimpleNamespace(**config, labels=labels)
        self.settings = SimpleNamespace(**{"sentences_alone": False, **settings}, word_ids=word_ids)
        self.has_transformer = self.config.encoder_config is not None
        parts, self.graphs = model_parts(location), {}
        self.cut: Any = parts.pieces and parts.pieces.cut
        self._frame, self._counting_tokenizer = parts.frame, cache(parts.counting_tokenizer)
        for name, (graph, needed) in parts.graphs.items():
            weights, is_large = (
                {key: parts.weights[key] for key in needed},
                self.has_transformer and name == ENCODER_GRAPH,
            )
            if is_large and location.is_fast:
                graph, weights = in_int8(graph, weights)
            self.graphs[name] = Graph(graph, weights, parts.rows, threads if is_large else 1)
        self.work = self._task(parts.weights)

    def _task(self, weights: Mapping[str, np.ndarray]) -> Task:
        raise NotImplementedError

    def encode(self, documents: Sequence[SplitDocument]) -> list[Features]:
        raise NotImplementedError

    def read(self, features: list[Features], explain: bool) -> Scores:
        raise NotImplementedError


class ExportedIntent(ExportedModel):
    def _task(self, weights: Mapping[str, np.ndarray]) -> Task:
        self.settings.topic_words = TopicWords(self.settings.word_ids, self.settings.whole_words)
        return RoleTask(self.config, self.settings.topic_words, self._top_words)

    def encode(self, documents: Sequence[SplitDocument]) -> list[Features]:
        return role_features(self.settings, self.cut, self._frame, [document.sentences for document in documents])

    def read(self, features: list[Features], explain: bool) -> Scores:
        inputs = {"sentence_mask": padded([document["sentence_mask"] for document in features], 0)}
        # One more word, since ONNX Runtime refuses some steps on none.
        for name in ("word_ids", "word_sentence_ids"):
            inputs[name] = padded([[*document[name], -1] for document in features], -1)
        for name in ("input_ids", "sentence_ids") if "sentence_ids" in self.graphs[SCORES_GRAPH].inputs else ():
            inputs[name] = padded([list(chain(*document[name])) for document in features], -1)
        inputs["sentence_states"] = self.sentence_states(features, inputs["sentence_mask"].shape)
        return self.graphs[SCORES_GRAPH](inputs, ["logits", *EXPLAINING_OUTPUTS * explain])

    def sentence_states(self, features: list[Features], shape: tuple[int, ...]) -> np.ndarray:
        places = [(row, ids) for row, document in enumerate(features) for ids in document["sentence_ids"]]
        config, with_max = self.config, self.config.sentence_pooling == "mean_max"
        width = config.encoder_config["hidden_size"] if self.has_transformer else config.convolution_size
        sums, maxima, counts = *np.zeros((2, *shape, width), np.float32), np.zeros((*shape, 1), np.float32)
        windows = [window for document in features for window in document["input_ids"]]
        for index, states in token_states(self.graphs[ENCODER_GRAPH], windows):
            (row, sentence_ids), start = places[index], 0
            for sentence, run in groupby(sentence_ids):
                read, slot = states[start : (start := start + len(list(run)))], (row, sentence)
                if sentence >= 0:
                    if with_max:
                        maxima[slot] = np.maximum(maxima[slot], read.max(0)) if counts[slot] else read.max(0)
                    sums[slot] += read.sum(0)
                    counts[slot] += len(read)
        return np.concatenate([sums / counts.clip(min=1), *[maxima] * with_max], axis=-1)

    def _top_words(self, count: int) -> dict[str, Any]:
        if not self.config.use_topic_model:
            raise ValueError("This model has no topic model, so it has no top words.")
        nothing = np.zeros((1, 1), np.int64)
        inputs = {"sentence_mask": nothing + 1, "word_ids": nothing, "word_sentence_ids": nothing}
        inputs["sentence_states"] = self.sentence_states([], (1, 1))
        topics, intents = self.graphs[SCORES_GRAPH](inputs, WORD_TABLES).values()
        return top_words(topics, intents, self.settings.vocabulary, self.config.labels, count)


class ExportedSector(ExportedModel):
    def _task(self, weights: Mapping[str, np.ndarray]) -> Task:
        topics, headings = (
            OutputLayer(*(weights[f"{layer}.{part}"].astype(np.float32) for part in OutputLayer._fields))
            if f"{layer}.bias" in weights
            else None
            for layer in ("topic_output", "heading_output")
        )
        ranker = Ranker(ranker_path().read_bytes())
        return SectionTask(self.config, self.settings.heading_words, topics, headings, ranker, self._counting)

    def _counting(self, tokenizer: Any) -> Any:
        return self._counting_tokenizer() if tokenizer is None else tokenizer

    def encode(self, documents: Sequence[SplitDocument]) -> list[Features]:
        return section_features(documents, partial(sector_ids, self.settings, self.cut))

    def read(self, features: list[Features], explain: bool) -> Scores:
        inputs = {name: padded([document[name] for document in features], 0) for name in features[0]}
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
        for index, states in token_states(self.graphs[ENCODER_GRAPH], windows):
            sums[places[index]] += states[0] if self.config.pooling == "cls" else states.sum(0)
        return sums / np.linalg.norm(sums, axis=-1, keepdims=True).clip(min=1e-12)


def load_exported(location: Location) -> ExportedModel:
    return _load(location, os.getpid())


def read_exported(location: Location, threads: int) -> ExportedModel:
    if location.export:
        config, settings = map(read_export(location.export).__getitem__, ("config", "processor"))
    else:
        config, settings = (read_json(location.folder / name) for name in (CONFIG_FILE, PROCESSOR_FILE))
    kind = ExportedIntent if config["model_type"] == "rubricate-intent" else ExportedSector
    return kind(location, config, settings, threads)


@lru_cache(maxsize=10)
def _load(location: Location, _process: int) -> ExportedModel:
    """Once for each process, since ONNX Runtime's threads do not survive a fork."""
    return read_exported(location, usable_cores())
