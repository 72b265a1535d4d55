import copy
import sys

import pytest
import torch

import rubricate
from rubricate import fast_mode
from tests.support import corpora, models
from tests.support.results import assert_same

TEXTS = [row["text"] for row in corpora.articles(3)]


def scores(pipeline):
    """Of every label at every sentence."""
    results = pipeline(TEXTS, top_k="all", **({"max_chars": 45} if pipeline.task == "topic-segmentation" else {}))
    return [entry["score"] for spans in results for span in spans for entry in sorted(span["scores"], key=str)]


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["bf16", "int8"])
@pytest.mark.parametrize("name", ["improved_intent_model", "improved_sector_model"])
def test_each_mode_changes_the_scores_only_a_little(request, monkeypatch, name, mode):
    model = request.getfixturevalue(name)
    monkeypatch.setattr(fast_mode, "_fastest_mode", lambda device: mode)
    fast, exact = rubricate.pipeline(model=copy.deepcopy(model), fast=True), scores(rubricate.pipeline(model=model))
    assert fast.precision == mode
    assert scores(fast) != exact and scores(fast) == pytest.approx(exact, abs=0.05)


@pytest.mark.slow
@pytest.mark.parametrize("family", models.FAMILIES)
def test_a_model_that_ran_in_int8_is_saved_as_it_was(encoders, tmp_path, monkeypatch, family):
    model = models.intent_model(encoders[family])
    exact = rubricate.pipeline(model=model)
    expected, expected_scores = exact(TEXTS[0]), scores(exact)
    monkeypatch.setattr(fast_mode, "_fastest_mode", lambda device: "int8")
    fast = rubricate.pipeline(model=model, fast=True)
    assert fast.precision == "int8" and scores(fast) == pytest.approx(expected_scores, abs=0.05)
    fast.save_pretrained(tmp_path)
    assert_same(rubricate.pipeline(model=tmp_path)(TEXTS[0]), expected)


def test_without_the_instructions_and_the_extra_it_stays_in_fp32(intent_model, monkeypatch, caplog):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx2": True})
    monkeypatch.setitem(sys.modules, "onnx", None)
    fast = rubricate.pipeline(model=copy.deepcopy(intent_model), fast=True, device="cpu")
    assert fast.precision == "fp32" and "stays in fp32" in caplog.text
    assert scores(fast) == scores(rubricate.pipeline(model=intent_model, device="cpu"))


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_gpu_runs_it_in_fp16(improved_intent_model):
    fast = rubricate.pipeline(model=copy.deepcopy(improved_intent_model), fast=True, device="cuda")
    assert fast.precision == "fp16"
    assert scores(fast) == pytest.approx(
        scores(rubricate.pipeline(model=improved_intent_model, device="cpu")), abs=0.02
    )
