"""Distillation: trained models label plain text, and a new one learns their probabilities."""

import hashlib
import json
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import safetensors.torch
import torch

from modeling_common.hashing import hash_tensors
from modeling_intent import IntentModel, IntentPipeline
from rubricate_core.atomic_files import replacing
from rubricate_core.reading import InputError, ReadOptions, read_records
from rubricate_core.text.split_document import as_document

from ..errors import TrainingError
from ..scoring.topics import label_probabilities
from .seen_documents import document_key
from .splits import MapDocuments, Split

logger = logging.getLogger(__name__)


def read_unlabelled(paths: Sequence[str], own_splits: Sequence[Split]) -> list[dict[str, Any]]:
    """Each abstract in the files once, as sentences. Those of the run's own corpus are left out."""
    known, rows = {document_key(row) for split in own_splits for row in split.rows}, []
    try:
        for record in read_records(paths, ReadOptions()):
            if record.error:
                raise InputError(record.error)
            row = {"sentences": as_document(record).sentences}
            if row["sentences"] and (key := document_key(row)) not in known:
                known.add(key)
                rows.append(row)
    except InputError as error:
        raise TrainingError(f"Cannot read --unlabelled: {error}") from error
    if not rows:
        raise TrainingError("--unlabelled has no text that is not in --dataset already.")
    return rows


def teach(
    teachers: Sequence[IntentModel],
    rows: list[dict[str, Any]],
    labels: Sequence[str],
    cache_dir: str | None,
    map_documents: MapDocuments,
) -> list[torch.Tensor]:
    """For each document, the teachers' mean probabilities, (sentences, labels)."""
    answers = []
    for teacher in teachers:
        if sorted(teacher.config.labels) != sorted(labels):
            raise TrainingError(
                f"A teacher's labels ({', '.join(teacher.config.labels)}) must be the corpus's ({', '.join(labels)})."
            )
        answers.append(_answers(teacher, rows, labels, cache_dir, map_documents))
    return list(torch.stack(answers).mean(0).split([len(row["sentences"]) for row in rows]))


def _answers(
    teacher: IntentModel,
    rows: list[dict[str, Any]],
    labels: Sequence[str],
    cache_dir: str | None,
    map_documents: MapDocuments,
) -> torch.Tensor:
    def answer(own: list[Any]) -> list[Any]:
        asked = json.dumps([own, list(labels), teacher.config.temperature, teacher.config.word_evidence_weight])
        key = hash_tensors(teacher.state_dict(), hashlib.sha256(asked.encode()).hexdigest())
        path = cache_dir and Path(cache_dir, f"teacher-{key[:16]}.safetensors")
        if path and path.exists():
            probabilities = safetensors.torch.load_file(path)["probabilities"]
        else:
            logger.info("A teacher labels %d documents.", len(own))
            results = IntentPipeline(teacher, top_k="all")(own)
            probabilities = label_probabilities([sentence for result in results for sentence in result], labels)
            if path:
                with replacing(path) as file:
                    safetensors.torch.save_file({"probabilities": probabilities}, file)
        return [part.tolist() for part in probabilities.split([len(row["sentences"]) for row in own])]

    return torch.tensor([sentence for document in map_documents(answer, rows) for sentence in document])
