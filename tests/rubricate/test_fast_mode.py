import copy

import pytest
import torch

import rubricate
from tests.support import corpora, models
from tests.support.results import assert_same

TEXTS = [row["text"] for row in corpora.articles(3)]


def scores(pipeline):
    """Of every label at every sentence."""
    results = pipeline(TEXTS, top_k="all", **({"max_chars": 45} if pipeline.task == "topic-segmentation" else {}))
    return [entry["score"] for spans in results for span in spans for entry in sorted(span["scores"], key=str)]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["improved_intent_model", "improved_sector_model"])
def test_int8_changes_the_scores_only_a_little(request, name):
    model = request.getfixturevalue(name)
    fast, exact = rubricate.pipeline(model=model, fast=True, device="cpu"), scores(rubricate.pipeline(model=model))
    assert fast.precision == "int8"
    assert scores(fast) != exact and scores(fast) == pytest.approx(exact, abs=0.05)


@pytest.mark.slow
@pytest.mark.parametrize("family", models.FAMILIES)
def test_a_model_that_ran_in_int8_is_saved_as_it_was(encoders, tmp_path, family):
    model = models.intent_model(encoders[family])
    exact = rubricate.pipeline(model=model)
    expected, expected_scores = exact(TEXTS[0]), scores(exact)
    fast = rubricate.pipeline(model=model, fast=True, device="cpu")
    assert fast.precision == "int8" and scores(fast) == pytest.approx(expected_scores, abs=0.05)
    fast.save_pretrained(tmp_path)
    assert_same(rubricate.pipeline(model=tmp_path)(TEXTS[0]), expected)


@pytest.mark.slow
def test_both_doors_run_the_same_int8(model_folders):
    fast = rubricate.roles(TEXTS[0], model_folders["roles"], fast=True, device="cpu")
    assert fast != rubricate.roles(TEXTS[0], model_folders["roles"], device="cpu")
    assert_same(fast, rubricate.pipeline(model=model_folders["roles"], fast=True, device="cpu")(TEXTS[0]))


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_gpu_runs_it_in_fp16(improved_intent_model):
    fast = rubricate.pipeline(model=copy.deepcopy(improved_intent_model), fast=True, device="cuda")
    assert fast.precision == "fp16"
    assert scores(fast) == pytest.approx(
        scores(rubricate.pipeline(model=improved_intent_model, device="cpu")), abs=0.02
    )
