"""Score an INTENT model's labels, as its pipeline returns them."""

from collections.abc import Mapping
from typing import Any

from metric_scripts import load_metric
from modeling_intent import IntentModel, IntentPipeline

from ..corpora.seen_documents import count_seen
from ..corpora.splits import MapDocuments, Split, accepted_labels, in_this_process
from .calibration import calibration_error
from .label_matching import match_labels
from .topics import score_topics


def score_intent(
    model: IntentModel,
    split: Split,
    *,
    topics: bool = True,
    label_map: Mapping[str, str] | None = None,
    batch_size: int | None = None,
    map_documents: MapDocuments = in_this_process,
) -> dict[str, Any]:
    """Micro-F1, macro-F1, each label's scores and the calibration error; with `topics`, the topic model's too.

    `label_map` renames the model's labels to the corpus's. Where a sentence accepts several labels,
    `strict_micro_f1` accepts only its own.
    """
    pipeline = IntentPipeline(model, device=model.device, batch_size=batch_size, top_k="all")
    results = map_documents(pipeline, split.rows)
    predicted = [[sentence["label"] for sentence in result] for result in results]
    names = match_labels(model.config.labels, split.labels, label_map)
    predictions, references = [], []
    for row, labels in zip(split.rows, predicted, strict=True):
        for label, choices in zip(labels, accepted_labels(row), strict=True):
            accepted = [split.labels[id_] for id_ in choices]
            predictions.append(names[label])
            references.append(names[label] if names[label] in accepted else accepted[0])
    scores = load_metric("micro_f1").compute(predictions=predictions, references=references)
    if any(row.get("accepted_labels") for row in split.rows):
        written = [split.labels[id_] for row in split.rows for id_ in row["labels"]]
        scores["strict_micro_f1"] = sum(map(str.__eq__, predictions, written)) / len(written)
    scores["sentences"] = len(references)
    scores["seen_documents"] = count_seen(model.processor, split.rows)
    scores["calibration_error"] = calibration_error(
        [sentence["score"] for result in results for sentence in result],
        [prediction == reference for prediction, reference in zip(predictions, references, strict=True)],
    )
    if topics and model.config.use_topic_model:
        scores |= score_topics(model, split.rows, results)
    return scores
