"""Any model that a user has made runs without torch, and answers as it does with it."""

import copy
import json
import shutil

import numpy as np
import pytest
import torch

import rubricate
from rubricate import locating
from rubricate.cli import main
from rubricate.labellers import open_labeller
from rubricate.loading import load_model
from rubricate_core.ready.exports import has_current_export
from rubricate_core.runtime.graphs import onnxruntime
from rubricate_core.runtime.light_pipeline import LightPipeline
from tests.support import corpora, models
from tests.support.processes import run
from train_scripts.exporting import model_export

pytestmark = pytest.mark.slow

TEXTS = [*(row["text"] for row in corpora.articles(3)), "Die Größe: [SEP] 潮.", "One.", "\u200b", ""]
WITHOUT_TORCH = """
import sys
sys.modules["torch"] = sys.modules["transformers"] = None
import rubricate
from rubricate.cli import main
from rubricate.integrations.langchain import SectionSplitter
roles, sections, trained, path = sys.argv[1:]
main(["roles", path, "--model", roles, "--fast", "-o", path + ".csv"])
main(["sections", path, "--model", trained])
print(SectionSplitter(model=sections).split_text("Wave.")[0], rubricate.roles("Tide.", roles)[0]["text"])
"""


def answers(labeller, **options):
    """The results without their floats, and those."""
    numbers, results = [], labeller(TEXTS, **options)
    return json.loads(json.dumps(results), parse_float=lambda text: numbers.append(float(text))), numbers


def assert_runs_alike(folder, model=None):
    light, heavy = open_labeller(None, folder, device="cpu")[0], rubricate.pipeline(model=model or folder, device="cpu")
    assert isinstance(light, LightPipeline)
    (spans, scores), (expected, expected_scores) = (
        answers(one, explain=heavy.work.can_explain) for one in (light, heavy)
    )
    assert spans == expected and scores == pytest.approx(expected_scores, abs=1e-3) and len(scores) > 5


def test_every_kind_of_model_is_exported_once_and_answers_alike(any_model, tmp_path, monkeypatch):
    any_model.save_pretrained(tmp_path)
    assert_runs_alike(tmp_path)
    monkeypatch.setattr(model_export, "write_export", None)
    assert locating.locate(tmp_path, {}).export != tmp_path


@pytest.mark.parametrize(
    "make",
    [
        lambda encoders: models.intent_model(encoders["roberta"], sentence_pooling="mean_max"),
        lambda encoders: models.sector_model("transformer", encoders["roberta"], pooling="cls"),
        lambda encoders: models.sector_model("bloom", encoders["bert"]),
        lambda encoders: models.sector_model("bow", encoders["bert"]),
    ],
    ids=["maximum", "first token", "bloom", "bow"],
)
def test_other_tokenizers_and_poolings(encoders, make, tmp_path):
    make(encoders).save_pretrained(tmp_path)
    assert_runs_alike(tmp_path)


@pytest.mark.parametrize("task", ["roles", "sections"])
def test_fit_writes_the_export(fitted_folders, task):
    assert has_current_export(fitted_folders[task])
    assert_runs_alike(fitted_folders[task])


def test_no_door_imports_torch(fitted_folders, baseline, tmp_path):
    (path := tmp_path / "a.txt").write_text(TEXTS[0])
    assert run(["-c", WITHOUT_TORCH, *fitted_folders.values(), baseline("sector")[0], path]).endswith("Wave. Tide.\n")


def test_an_export_never_outlives_its_weights(fitted_folders, tmp_path):
    folder = shutil.copytree(fitted_folders["roles"], tmp_path / "model")
    before, model = rubricate.roles(TEXTS[0], folder), load_model(folder)
    model.probe.by_label["dense"].bias.data[0] += 50
    model.save_pretrained(tmp_path / "changed")
    shutil.copy(tmp_path / "changed/model.safetensors", folder)
    assert not has_current_export(folder) and rubricate.roles(TEXTS[0], folder) != before
    assert_runs_alike(folder)
    model.save_pretrained(folder)
    assert not [*folder.glob("*.onnx"), *folder.glob("export*")]


def test_weights_that_numpy_cannot_read(intent_model, tmp_path):
    copy.deepcopy(intent_model).to(torch.bfloat16).save_pretrained(tmp_path)
    assert_runs_alike(tmp_path, load_model(tmp_path).float())


def test_an_export_that_disagrees_is_not_used(sector_model, tmp_path, monkeypatch, caplog):
    model = copy.deepcopy(sector_model)
    model.topic_embedding.bias.data += 0.01
    model.save_pretrained(tmp_path)
    monkeypatch.setattr(model_export.np, "allclose", lambda *_: False)
    assert not isinstance(open_labeller(None, tmp_path)[0], LightPipeline) and "runs through torch" in caplog.text


@pytest.mark.parametrize("task", ["roles", "sections"])
def test_the_command_writes_graphs_that_stand_alone(fitted_folders, tmp_path, task):
    command = ["export", str(fitted_folders[task]), "--output", str(tmp_path)]
    (tmp_path / "notes.txt").write_text("mine")
    main(command)
    assert_runs_alike(tmp_path, fitted_folders[task])
    ids = np.full((1, 4), 5)
    session = onnxruntime.InferenceSession(tmp_path / "encoder.onnx")
    assert session.run(None, {"input_ids": ids, "attention_mask": ids // 5})[0].shape[:2] == (1, 4)
    with pytest.raises(SystemExit, match="--overwrite"):
        main(command)
    main([*command, "--overwrite"])
    assert (tmp_path / "notes.txt").read_text() == "mine"
    with pytest.raises(SystemExit, match="Choose a new folder"):
        main([*command[:3], command[1], "--overwrite"])


@pytest.mark.parametrize("task", ["roles", "sections"])
def test_a_small_fit_learns_from_unlabelled_rows_too(encoders, tmp_path, task):
    rows = [
        {"id": row["id"], "sentence": text, "label": label if number < 4 else ""}
        for number, row in enumerate(corpora.abstracts(10))
        for text, label in zip(row["sentences"], row["labels"], strict=True)
    ]
    report = rubricate.fit(rows, tmp_path, task, encoder=encoders["bert"], small=True, quiet=True)
    assert (
        "6 documents that the larger model labelled" in str(report)
        and report.scores["accuracy"] > report.scores["majority_accuracy"]
    )
    assert load_model(tmp_path).config.encoder_config is None and has_current_export(tmp_path)
    assert_runs_alike(tmp_path)
