"""Score SECTOR's sections, as its pipeline returns them, by its authors' rules."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import groupby
from typing import Any

import numpy as np

from metric_scripts import load_metric
from modeling_sector import SectorModel, SectorPipeline, SectorProcessor

from ..articles import segments_alone
from ..corpora.heading_classes import heading_key
from ..corpora.seen_documents import count_seen
from ..corpora.splits import MapDocuments, Split, in_this_process
from .label_matching import match_labels

Section = dict[str, Any]
# A reference section, a predicted one, and the pair's weight.
Pair = tuple[Section, Section, int]


def score_sector(
    model: SectorModel,
    split: Split,
    *,
    k: int | str = "corpus",
    headings: bool = True,
    label_map: Mapping[str, str] | None = None,
    batch_size: int | None = None,
    map_documents: MapDocuments = in_this_process,
    **pipeline_options: Any,
) -> dict[str, Any]:
    """Pk and WindowDiff, and the scores of whichever outputs both the model and the corpus have."""
    has_topics = bool(model.config.labels and split.labels) and not model.config.labels_are_headings
    has_headings = headings and bool(model.config.num_heading_words)
    names = match_labels(model.config.labels, split.labels, label_map) if has_topics else None
    options = {"merge_sections": has_topics, "num_headings": "all" if has_headings else 0, **pipeline_options}
    if has_topics:
        options["top_k"] = "all"
    pipeline = SectorPipeline(model, device=model.device, batch_size=batch_size, **options)
    predicted = map_documents(pipeline, [article.document for article in split.articles])
    processor = model.processor if has_headings else None
    scores = score_sections(split, predicted, k=k, topic_names=names, processor=processor)
    if model.config.labels_are_headings:
        scores |= heading_accuracy(split, predicted)
    return {**scores, "seen_documents": count_seen(model.processor, split.rows)}


def score_boundaries(split: Split, starts: Sequence[list[int]], k: int | str = "corpus") -> dict[str, float]:
    """Pk and WindowDiff alone, from the sentences that open each article's sections."""
    ends = (len(article.document.spans) for article in split.articles)
    lengths = [np.diff([*own, end]).tolist() for own, end in zip(starts, ends, strict=True)]
    references = [article.reference_lengths() for article in split.articles]
    return load_metric("segmentation").compute(predictions=lengths, references=references, k=k)


def document_pk(model: SectorModel, split: Split, map_documents: MapDocuments = in_this_process) -> float:
    """Pk with one k for each document, which can be compared between corpora."""
    pipeline = SectorPipeline(model, device=model.device)

    def find_starts(documents: list[Any]) -> list[list[int]]:
        return [pipeline.section_starts(own) for own in pipeline.run_model(map(pipeline.preprocess, documents))]

    starts = map_documents(find_starts, [article.document for article in split.articles])
    return score_boundaries(split, starts, "document")["pk"]


def heading_accuracy(split: Split, predicted: Sequence[list[Section]]) -> dict[str, float]:
    """The share of reference segments whose heading is the label of the section that overlaps them most."""
    is_right = []
    for row, sections in zip(split.rows, predicted, strict=True):
        for segment in segments_alone(row):
            span = {"start": segment["offset"], "end": segment["offset"] + len(segment["text"])}
            if heading := heading_key(segment["sections"][0]["heading"]):
                is_right.append(heading == heading_key(sections[_closest(span, sections)]["label"]))
    return {"heading_accuracy": sum(is_right) / len(is_right)} if is_right else {}


def score_sections(
    split: Split,
    predicted: Sequence[list[Section]],
    *,
    k: int | str = "corpus",
    topic_names: Mapping[str, str] | None = None,
    processor: SectorProcessor | None = None,
) -> dict[str, Any]:
    """Score any system's sections, given in the pipeline's form.

    Args:
        topic_names: The corpus's name for each predicted label. With it, `label` and `scores` are scored,
            and neighbours with the same label count as one segment.
        processor: With it, `headings` is scored, as a ranking of its heading words.
    """
    lengths, references, section_pairs, sentence_pairs = [], [], [], []
    for article, sections in zip(split.articles, predicted, strict=True):
        starts = [section["start"] for section in sections]
        ids = [max(bisect_right(starts, span.start) - 1, 0) for span in article.document.spans]
        segments = [topic_names[sections[id_]["label"]] for id_ in ids] if topic_names else ids
        lengths.append([len(list(run)) for _, run in groupby(segments)])
        references.append(article.reference_lengths())
        section_pairs += [(*pair, 1) for pair in match_sections(article.sections, sections)]
        shared = Counter(zip(article.section_ids, ids, strict=True))
        sentence_pairs += [(article.sections[left], sections[right], count) for (left, right), count in shared.items()]

    scores = load_metric("segmentation").compute(predictions=lengths, references=references, k=k)
    for prefix, pairs in (("", section_pairs), ("sentence_", sentence_pairs)):
        if topic_names and (labelled := [pair for pair in pairs if pair[0]["label"] is not None]):
            right = sum(n for gold, found, n in labelled if topic_names[found["label"]] == split.labels[gold["label"]])
            scores["sentence_accuracy" if prefix else "f1"] = right / sum(n for *_, n in labelled)
            scores |= _ranking_scores(
                prefix, labelled, lambda gold: [gold["label"]], lambda found: _topic_scores(found, topic_names, split)
            )
            if prefix:
                scores["per_label"] = _per_label(labelled, topic_names, split)
        if processor is not None:
            scores |= _heading_scores(f"{prefix}heading_", pairs, processor)
    return scores


def _per_label(pairs: list[Pair], topic_names: Mapping[str, str], split: Split) -> dict[str, Any]:
    """Each label's precision, recall and F1 over the sentences."""
    labels = [(topic_names[found["label"]], split.labels[gold["label"]]) for gold, found, n in pairs for _ in range(n)]
    predictions, references = zip(*labels, strict=True)
    return load_metric("micro_f1").compute(predictions=predictions, references=references)["per_label"]


def match_sections(references: list[Section], predictions: list[Section]) -> list[tuple[Section, Section]]:
    """Each reference with the prediction that overlaps it most; then each prediction left over, likewise."""
    matched = [_closest(reference, predictions) for reference in references]
    left_over = [predictions[index] for index in sorted(set(range(len(predictions))) - set(matched))]
    return [(reference, predictions[index]) for reference, index in zip(references, matched, strict=True)] + [
        (references[_closest(prediction, references)], prediction) for prediction in left_over
    ]


def _closest(section: Section, others: list[Section]) -> int:
    overlaps = [min(section["end"], other["end"]) - max(section["start"], other["start"]) for other in others]
    return overlaps.index(max(overlaps))


def _topic_scores(section: Section, topic_names: Mapping[str, str], split: Split) -> np.ndarray:
    """In the order of the corpus's labels, followed by those that only the model has."""
    scores = dict.fromkeys([*split.labels, *topic_names.values()], 0.0)
    for entry in section["scores"]:
        scores[topic_names[entry["label"]]] += entry["score"]
    return np.array(list(scores.values()))


def _heading_scores(prefix: str, pairs: list[Pair], processor: SectorProcessor) -> dict[str, float]:
    word_ids = {word: index for index, word in enumerate(processor.heading_words)}

    def by_rank(section: Section) -> np.ndarray:
        scores = np.zeros(len(word_ids))
        scores[[word_ids[word] for word in section["headings"]]] = np.arange(len(section["headings"]), 0, -1)
        return scores

    scores = _ranking_scores(prefix, pairs, lambda gold: processor.heading_ids(gold["heading"]), by_rank)
    # The authors count a pair whose heading has no known word as 0.
    known = sum(weight for gold, _, weight in pairs if processor.heading_ids(gold["heading"]))
    share = known / sum(weight for *_, weight in pairs)
    return scores | {f"{name}_all_pairs": value * share for name, value in scores.items()}


def _ranking_scores(
    prefix: str, pairs: list[Pair], right_ids: Callable[[Section], list[int]], scores: Callable[[Section], np.ndarray]
) -> dict[str, float]:
    """MAP and P@1. A pair is left out if nothing in the vocabulary would be right for it."""
    rankable = [(ids, scores(found), weight) for gold, found, weight in pairs if (ids := right_ids(gold))]
    if not rankable:
        return {}
    references, predictions, weights = zip(*rankable, strict=True)
    result = load_metric("mean_average_precision").compute(
        predictions=predictions, references=references, sample_weight=weights
    )
    return {prefix + name: value for name, value in result.items()}
