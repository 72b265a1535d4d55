"""Saved folders: complete, movable, and never loaded in part."""

import json
import shutil

import pytest
import safetensors.torch
import transformers

import rubricate
from tests.support import corpora, models
from tests.support.processes import WITHOUT_OUR_PACKAGES, run_json
from tests.support.results import assert_same
from train_scripts import train_intent, train_sector

TEXT = corpora.articles(1, seed=5)[0]["text"] + "A [SEP] and a </s> stay text."

USE_FOLDERS = """
import json, sys
from transformers import AutoConfig, AutoModel, AutoProcessor, pipeline

text, results = sys.argv[1], {}
for folder in sys.argv[2:]:
    config = AutoConfig.from_pretrained(folder, trust_remote_code=True)
    model = AutoModel.from_pretrained(folder, trust_remote_code=True)
    processor = AutoProcessor.from_pretrained(folder, trust_remote_code=True)
    pipe = pipeline(model=folder, trust_remote_code=True)
    assert type(pipe).__module__.startswith("transformers_modules")
    logits = model(**processor(text)).logits
    results[folder] = {"labels": config.labels, "logits": logits.flatten().tolist(), "spans": pipe(text)}
    model.save_pretrained(folder + "-model")
    pipe.save_pretrained(folder + "-pipeline")
print(json.dumps(results))
"""


@pytest.fixture
def folder(any_model, tmp_path):
    any_model.save_pretrained(tmp_path / "model")
    return tmp_path / "model"


def edit_json(path, **changes):
    path.write_text(json.dumps({**json.loads(path.read_text()), **changes}))


def use_without_package(folders, expected, cache):
    env = {"HF_HOME": str(cache)}
    results = run_json(WITHOUT_OUR_PACKAGES + USE_FOLDERS, TEXT, *folders, env=env, cwd=cache.parent)
    for folder, model in zip(folders, expected, strict=True):
        found = results[str(folder)]
        assert found["labels"] == model.config.labels
        assert found["logits"] == pytest.approx(model(**model.processor(TEXT)).logits.flatten().tolist(), abs=1e-4)
        assert_same(found["spans"], rubricate.pipeline(model=model)(TEXT))


@pytest.mark.slow
def test_every_kind_of_save_works_without_the_package(
    intent_model, sector_model, fitted_folders, encoders, flags, tmp_path
):
    written, moved = tmp_path / "written", tmp_path / "moved"
    saved = {
        "intent": intent_model,
        "roberta": models.intent_model(encoders["roberta"]),
        "sector": sector_model,
        "bloom": models.sector_model("bloom"),
        "bow": models.sector_model("bow"),
        **{f"fitted_{task}": transformers.AutoModel.from_pretrained(own) for task, own in fitted_folders.items()},
    }
    for name, model in saved.items():
        model.save_pretrained(written / name)
    for name, trainer in (("intent", train_intent), ("sector", train_sector)):
        rubricate.pipeline(model=saved[name]).save_pretrained(written / f"{name}_by_pipeline")
        saved[f"{name}_by_pipeline"] = saved[name]
        trainer.main([*flags[name], "--output_dir", str(written / f"{name}_by_trainer")])
        saved[f"{name}_by_trainer"] = transformers.AutoModel.from_pretrained(written / f"{name}_by_trainer")
    for file in written.glob("*/*"):
        assert file.suffix in (".safetensors", ".json", ".py", ".md", ".onnx")
        assert str(tmp_path.parent).encode() not in file.read_bytes()

    shutil.move(written, moved)
    use_without_package([moved / name for name in saved], saved.values(), tmp_path / "first-cache")
    shutil.move(moved, written)
    again = [(written / f"{name}-{by}", saved[name]) for name in ("intent", "sector") for by in ("model", "pipeline")]
    use_without_package(*zip(*again, strict=True), tmp_path / "second-cache")


@pytest.mark.slow
def test_installed_code_is_used_and_the_folders_is_never_run(any_model, folder):
    for file in folder.glob("*.py"):
        file.write_text("raise SystemExit('the code in the folder ran')")
    assert type(transformers.AutoConfig.from_pretrained(folder)) is type(any_model.config)
    assert type(transformers.AutoModel.from_pretrained(folder)) is type(any_model)
    assert type(transformers.AutoProcessor.from_pretrained(folder)) is type(any_model.processor)
    pipelines = [
        rubricate.pipeline(any_model.config.task, model=folder),
        transformers.pipeline(any_model.config.task, model=str(folder), local_files_only=True),
        transformers.pipeline(model=str(folder)),
        transformers.pipeline(model=str(folder), trust_remote_code=True),
    ]
    assert {type(pipe) for pipe in pipelines} == {any_model.pipeline_class}


def test_a_newer_format_is_refused(folder):
    assert json.loads((folder / "config.json").read_text())["format_version"] == 4
    edit_json(folder / "config.json", format_version=5)
    for load in (transformers.AutoModel.from_pretrained, lambda path: rubricate.pipeline(model=path)):
        with pytest.raises(ValueError, match=r"format version 5.*Upgrade"):
            load(folder)


def test_a_missing_weight_is_an_error(folder):
    weights = safetensors.torch.load_file(folder / "model.safetensors")
    name = max(weights)
    del weights[name]
    safetensors.torch.save_file(weights, folder / "fewer", metadata={"format": "pt"})
    (folder / "fewer").replace(folder / "model.safetensors")
    with pytest.raises(OSError, match=f"damaged.*{name}"):
        transformers.AutoModel.from_pretrained(folder)


@pytest.mark.slow
@pytest.mark.parametrize("damage", ["cut", "removed"])
@pytest.mark.parametrize(
    "name", ["model.safetensors", "config.json", "processor_config.json", "tokenizer.json", "tokenizer_config.json"]
)
def test_a_damaged_file_is_an_error(folder, name, damage):
    data = (folder / name).read_bytes()
    (folder / name).unlink()
    if damage == "cut":
        (folder / name).write_bytes(data[: len(data) // 2])
    with pytest.raises(OSError, match=f"damaged|{name}"):
        rubricate.pipeline(model=folder)


def test_another_models_processor_is_an_error(any_model, folder):
    words = "heading_words" if hasattr(any_model.processor, "heading_words") else "vocabulary"
    edit_json(folder / "processor_config.json", **{words: ["wave"]})
    with pytest.raises(OSError, match="damaged: the processor"):
        rubricate.pipeline(model=folder)


@pytest.mark.slow
def test_weights_of_another_shape_are_an_error(folder):
    edit_json(folder / "config.json", id2label={"0": "only"})
    with pytest.raises(OSError, match=r"damaged.*shape"):
        transformers.AutoModel.from_pretrained(folder)
    assert transformers.AutoModel.from_pretrained(folder, ignore_mismatched_sizes=True).config.labels == ["only"]
