"""Fit the settings that matter only at prediction time, on validation data."""

from collections.abc import Sequence

import numpy as np
import torch

from modeling_intent import IntentModel, IntentPipeline
from modeling_sector import SectorModel, SectorPipeline

from ..corpora.splits import MapDocuments, Split, accepted_labels
from .sector import score_boundaries
from .topics import label_probabilities

_BINS = 10
# A few validation sentences, all right or all wrong, would otherwise drive it to an extreme.
_TEMPERATURES = [2 ** (step / 20) for step in range(-20, 41)]
_THRESHOLDS = [0.08, 0.1, 0.12, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5, 0.55, 0.6, 0.7]


def fit_temperature(model: IntentModel, validation: Split, map_documents: MapDocuments) -> float:
    """The temperature under which the validation labels are likeliest."""
    labels = model.config.labels
    results = map_documents(IntentPipeline(model, device=model.device, top_k="all"), validation.rows)
    logits = torch.cat([label_probabilities(result, labels) for result in results]).clamp(min=1e-30).log()
    is_accepted = torch.tensor(
        [[id_ in ids for id_ in range(len(labels))] for row in validation.rows for ids in accepted_labels(row)]
    )

    def log_likelihood(temperature: float) -> float:
        return float((logits / temperature).log_softmax(-1).masked_fill(~is_accepted, -torch.inf).logsumexp(-1).sum())

    return round(model.config.temperature * max(_TEMPERATURES, key=log_likelihood), 3)


def fit_boundary_threshold(model: SectorModel, validations: Sequence[Split]) -> float:
    """The threshold with the best mean Pk. Of equally good ones, the nearest to the model's own."""
    pipeline, errors = SectorPipeline(model, device=model.device), dict.fromkeys(_THRESHOLDS, 0.0)
    # Several corpora's documents differ too much in length for one window each.
    k = "corpus" if len(validations) == 1 else "document"
    for split in validations:
        outputs = list(pipeline.run_model(pipeline.preprocess(article.document) for article in split.articles))
        for threshold in errors:
            predicted = [pipeline.section_starts(output, boundary_threshold=threshold) for output in outputs]
            errors[threshold] += score_boundaries(split, predicted, k)["pk"]
    return min(errors, key=lambda threshold: (errors[threshold], abs(threshold - model.config.boundary_threshold)))


def calibration_error(scores: Sequence[float], is_right: Sequence[bool]) -> float:
    """The expected calibration error: the gap between score and accuracy, over ten equally wide bins."""
    confidence = np.asarray(scores)
    bins = np.minimum((confidence * _BINS).astype(int), _BINS - 1)
    return float(np.abs(np.bincount(bins, weights=confidence - np.asarray(is_right))).sum() / len(confidence))
