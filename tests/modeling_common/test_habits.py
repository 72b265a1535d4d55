"""What a user of transformers tries first."""

import inspect

import datasets
import numpy as np
import pytest
import torch
import transformers
from torch.overrides import TorchFunctionMode
from transformers.pipelines.pt_utils import KeyDataset

import rubricate
from modeling_common import private_names, recurrence
from rubricate.cli import main
from tests.support import corpora
from tests.support.paths import PACKAGES, ROOT
from tests.support.processes import run_json

TEXT = "Known wave burden. Sampled reef.\nWhale rose. Moon fell."

WITHOUT_A_MODEL = """
import json, sys, rubricate
assert "torch" not in sys.modules
from rubricate import pipelines
pipelines.ready_model = {"abstracts-multilingual": sys.argv[1], "general": sys.argv[2]}.get
rubricate.register()
import transformers
made = [transformers.pipeline(task).model for task in ("sequential-sentence-classification", "topic-segmentation")]
print(json.dumps([type(model).__name__ for model in (*made, transformers.AutoModel.from_pretrained(sys.argv[2]))]))
"""


def test_the_processor_and_the_model_take_the_usual_arguments(any_model):
    batch = any_model.processor([TEXT, "Wave."], return_tensors="pt", padding=True, truncation=True).to("cpu")
    assert isinstance(any_model.processor(TEXT, return_tensors="np").input_ids, np.ndarray)
    output = any_model(**batch, output_hidden_states=True, output_attentions=False)
    assert [states.shape[:2] for states in output.hidden_states] == [(2, 4), (2, 4)]
    assert any_model(**batch).hidden_states is None
    as_tuple = any_model(**batch, return_dict=False)
    assert isinstance(as_tuple, tuple) and torch.equal(as_tuple[0], output.logits)


def test_a_tokenizers_output_is_pointed_to_the_processor(any_model):
    with pytest.raises(TypeError, match=r"model\.processor\(text\)"):
        any_model(**any_model.processor.tokenizer(TEXT, return_tensors="pt"))


@pytest.mark.slow
def test_register_gives_both_tasks_a_default(model_folders):
    assert run_json(WITHOUT_A_MODEL, *model_folders.values()) == ["IntentModel", "SectorModel", "SectorModel"]


def test_a_column_may_hold_sentences_or_gaps(any_model):
    pipeline, sentences = rubricate.pipeline(model=any_model), ["Known wave burden.", "Moon fell."]
    table = datasets.Dataset.from_dict({"sentences": [sentences, None], "text": [None, TEXT]})
    first, second = pipeline(KeyDataset(table, "sentences"))
    assert (first, second) == (pipeline({"sentences": sentences}), [])
    for column in (table["text"], table.to_pandas()["text"]):
        assert pipeline(column) == [[], pipeline(TEXT)]


@pytest.mark.parametrize(("label", "message"), [("result", "must be an id"), (-1, "must be an id"), (9, "label id 9")])
def test_a_label_that_is_no_id_is_refused(any_model, label, message):
    with pytest.raises(ValueError, match=message):
        any_model(**any_model.processor.collate([any_model.processor.encode("Wave.", [label])]))


def test_new_labels_drop_the_old_temperature(intent_model, tmp_path):
    intent_model.save_pretrained(tmp_path)
    load = type(intent_model).from_pretrained
    assert load(tmp_path, temperature=2.0).config.temperature == 2
    relabelled = load(tmp_path, temperature=2.0, id2label={0: "a", 1: "b"}, ignore_mismatched_sizes=True)
    assert relabelled.config.temperature == 1


def test_a_data_parallel_replica_runs(any_model):
    """As `nn.DataParallel` makes one: its weights are plain attributes, so `parameters()` is empty."""

    def replicate(module):
        replica = module._replicate_for_data_parallel()
        for name, child in module._modules.items():
            replica._modules[name] = None if child is None else replicate(child)
        for name, weight in module._parameters.items():
            setattr(replica, name, None if weight is None else weight.detach())
        return replica

    batch = any_model.processor(TEXT)
    replica = replicate(any_model)
    assert not list(replica.parameters())
    torch.testing.assert_close(replica(**batch).logits, any_model(**batch).logits)


def test_an_lstm_reads_a_long_document_in_stretches(any_model, monkeypatch):
    batch = any_model.processor([TEXT * 3, TEXT])
    whole = any_model(**batch).logits
    monkeypatch.setattr(recurrence, "MOST_STEPS", 3)
    torch.testing.assert_close(any_model(**batch).logits, whole)


class WithoutFloat64(TorchFunctionMode):
    """As on Apple's GPU."""

    def __torch_function__(self, func, types, args=(), kwargs=None):
        result = func(*args, **(kwargs or {}))
        assert getattr(result, "dtype", None) is not torch.float64, func
        return result


@pytest.mark.slow
def test_labelling_needs_no_float64(any_model, tmp_path, monkeypatch):
    monkeypatch.setattr("rubricate.labellers.locate", lambda *_: None)  # a GPU goes through torch
    any_model.save_pretrained(tmp_path / "model")
    (tmp_path / "in.txt").write_text(corpora.articles(1)[0]["text"])
    command = "sections" if any_model.config.task == "topic-segmentation" else "roles"
    with WithoutFloat64():
        main([command, str(tmp_path / "in.txt"), "--model", str(tmp_path / "model"), "-o", str(tmp_path / "out.html")])
    assert "1 labelled" in (tmp_path / "out.html").read_text()


@pytest.mark.parametrize(
    ("ours", "theirs", "more"),
    [
        (private_names.ModelInternals, transformers.PreTrainedModel, {"_keep_in_fp32_modules_strict"}),
        (private_names.PipelineInternals, transformers.Pipeline, set()),
    ],
)
def test_transformers_still_has_the_private_names_and_one_module_spells_them(ours, theirs, more):
    names = {name for name in (*vars(ours), *ours.__annotations__) if name[0] == "_" and name[1] != "_"} | more
    source = inspect.getsource(theirs)
    assert len(names) > 2 and [name for name in names if name not in source] == []
    for path in (path for package in PACKAGES for path in (ROOT / package).rglob("*.py")):
        if path.name != "private_names.py":
            text = path.read_text(encoding="utf-8")
            assert [name for name in names if f"self.{name}" in text or f"    {name} =" in text] == [], path
