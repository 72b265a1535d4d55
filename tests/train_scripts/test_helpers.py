"""Calibration, the cache of sentence vectors, and headings as classes."""

import copy

import pytest
import torch

from modeling_intent import IntentPipeline
from tests.support import corpora, models
from train_scripts.corpora.heading_classes import choose_heading_classes, heading_class
from train_scripts.corpora.splits import Split, in_this_process
from train_scripts.scoring.calibration import calibration_error, fit_temperature
from train_scripts.starting.vector_cache import VectorCache


def test_calibration_error_weighs_each_bins_gap():
    assert calibration_error([0.95, 0.95, 0.55, 1.0], [True, False, True, True]) == pytest.approx((0.9 + 0.45) / 4)


def test_the_fitted_temperature_is_the_one_that_made_the_labels(encoders):
    model, rows = models.intent_model(encoders["bert"]), corpora.abstracts(400)
    with torch.no_grad():
        model.classifier[-1].weight *= 30
    model.config.temperature = 2.0
    for row, sentences in zip(rows, IntentPipeline(model)(rows, top_k="all"), strict=True):
        ranked = [sorted(sentence["scores"], key=str) for sentence in sentences]
        row["labels"] = (
            torch.tensor([[entry["score"] for entry in own] for own in ranked]).multinomial(1)[:, 0].tolist()
        )
    model.config.temperature = 1.0
    assert fit_temperature(model, Split(rows, corpora.ROLES), in_this_process) == pytest.approx(2, abs=0.3)


def test_cached_vectors_are_reused_but_only_for_the_same_encoder(improved_sector_model, tmp_path, monkeypatch):
    sentences = copy.deepcopy(improved_sector_model.sentence_encoder)
    batch = improved_sector_model.processor("Wave tide. Moon star. Wave tide.")
    inputs = batch["input_ids"][0], batch["sentence_lengths"][0]
    expected, cache = sentences.pool(*inputs), VectorCache(sentences, tmp_path)
    torch.testing.assert_close(cache(*inputs), expected)
    cache.save()
    (cache.folder / "damaged.safetensors").write_text("half")

    monkeypatch.setattr(sentences, "pool", None)
    torch.testing.assert_close(VectorCache(sentences, tmp_path)(*inputs), expected)
    sentences.table.data += 1
    assert VectorCache(sentences, tmp_path).vectors == {}


def test_common_headings_become_classes_as_people_spell_them():
    articles = [["Early life", "Career | Films", "1987"], ["Early Life", "Career", "1990"], ["Early life", "Rare"]]
    articles += [["Career", "Rare", "early life"]]
    classes = choose_heading_classes([{"sections": [{"heading": own} for own in row]} for row in articles], 5)
    assert classes == ["Early life", "Career"]
    assert [heading_class(own, classes) for own in ("EARLY LIFE", "Military career", "Careers")] == [0, 1, None]
