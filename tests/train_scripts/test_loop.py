"""The loop: the best model, stopping, precision, and resuming."""

import math
import signal
from itertools import count
from pathlib import Path

import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import rubricate
from modeling_sector import SectorModel
from tests.support import corpora
from tests.support.processes import run
from tests.support.training import TRAINERS, train, weights
from train_scripts import train_intent
from train_scripts.build_intent import build_intent_model
from train_scripts.corpora.vocabulary import WordRule
from train_scripts.running.arguments import RunArguments
from train_scripts.running.output_folder import OutputFolder
from train_scripts.running.schedule import epoch_batches, rate_factor
from train_scripts.train_sector import SectorRecipe

pytestmark = pytest.mark.slow

BOTH = pytest.mark.parametrize("kind", TRAINERS)

KILLED_WHILE_SAVING = """
import importlib, os, signal, sys, torch

saves, save = [], torch.save

def save_half(state, path):
    save(state, path)
    saves.append(path)
    if len(saves) == 5:
        os.truncate(path, os.path.getsize(path) // 2)
        os.kill(os.getpid(), signal.SIGKILL)

torch.save = save_half
importlib.import_module(f"train_scripts.train_{sys.argv[1]}").main(sys.argv[2:])
"""


def assert_equal_weights(first, second):
    torch.testing.assert_close(weights(first), weights(second), rtol=0, atol=0)


def scripted_scores(monkeypatch, values):
    """Makes validation give `values` in turn. Returns the weights that were scored each time."""
    seen, values = [], iter(values)

    def score(self, model, *_, **__):
        seen.append({name: weight.clone() for name, weight in model.state_dict().items()})
        return {"map": next(values, 0.0), "pk": 0.0, "seen_documents": 0}

    monkeypatch.setattr(SectorRecipe, "score", score)
    return seen


def test_the_best_epoch_is_kept_and_tested_and_patience_stops_the_run(flags, tmp_path, monkeypatch):
    seen = scripted_scores(monkeypatch, [0.2, 0.6, 0.5, 0.6, 0.9])
    results = train("sector", flags, tmp_path, "--num_train_epochs", 9, "--early_stopping_patience", 2)
    assert (results["best_epoch"], len(results["history"])) == (2, 4)
    for final in (weights(tmp_path), seen[-1]):
        torch.testing.assert_close(final, seen[1], rtol=0, atol=0)


def test_a_non_finite_loss_stops_the_run_and_keeps_the_best_model(flags, tmp_path, monkeypatch):
    seen, forward = scripted_scores(monkeypatch, [0.5]), SectorModel.forward

    def poisoned(self, **inputs):
        output = forward(self, **inputs)
        output.loss = output.loss * (math.nan if seen else 1)
        return output

    monkeypatch.setattr(SectorModel, "forward", poisoned)
    with pytest.raises(SystemExit, match=r"not finite at step 14\. The best model, from epoch 1, is in"):
        train("sector", flags, tmp_path)
    torch.testing.assert_close(rubricate.pipeline(model=tmp_path).model.state_dict(), seen[0], rtol=0, atol=0)


def test_accumulation_equals_a_larger_batch(flags, tmp_path):
    options = ["--dropout", 0, "--input_dropout", 0, "--hidden_breaks_share", 0]
    options += ["--num_train_epochs", 1, "--per_device_train_batch_size"]
    train("sector", flags, tmp_path / "whole", *options, 12)
    train("sector", flags, tmp_path / "parts", *options, 3, "--gradient_accumulation_steps", 4)
    torch.testing.assert_close(weights(tmp_path / "parts"), weights(tmp_path / "whole"), atol=1e-4, rtol=0)


def test_gradients_are_clipped(flags, tmp_path, monkeypatch):
    norms, step = [], torch.optim.AdamW.step

    def measured(self, *arguments):
        norms.append(
            torch.nn.utils.get_total_norm(
                [weight.grad for group in self.param_groups for weight in group["params"]]
            ).item()
        )
        return step(self, *arguments)

    monkeypatch.setattr(torch.optim.AdamW, "step", measured)
    train("sector", flags, tmp_path, "--max_grad_norm", 0.25, "--num_train_epochs", 1)
    assert norms == pytest.approx([0.25] * 13, rel=1e-3)


@BOTH
@pytest.mark.parametrize("precision", ["bf16", "fp16"])
def test_mixed_precision_follows_fp32_and_saves_fp32(flags, baseline, tmp_path, kind, precision):
    if precision == "fp16" and not torch.cuda.is_available():
        pytest.skip("needs a GPU")
    full, mixed = baseline(kind)[1], train(kind, flags, tmp_path / "mixed", f"--{precision}")
    assert mixed["mixed_precision"] == precision
    losses = [results["history"][-1]["train_loss"] for results in (full, mixed)]
    assert losses[1] != losses[0] and losses[1] == pytest.approx(losses[0], rel=0.02 if precision == "bf16" else 0.5)
    assert {weight.dtype for weight in weights(tmp_path / "mixed").values()} == {torch.float32}


def test_scores_reach_tensorboard(flags, tmp_path):
    results = train("sector", flags, tmp_path, "--report_to", "tensorboard")
    events = EventAccumulator(str(tmp_path / "logs/rubricate")).Reload()
    expected = [epoch["pk"] for epoch in results["history"]]
    assert [event.value for event in events.Scalars("validation/pk")] == pytest.approx(expected)


@BOTH
def test_a_run_killed_while_it_saves_resumes_to_the_same_weights(flags, baseline, tmp_path, kind):
    options = ["--save_steps", 3, "--output_dir", tmp_path / "killed"]
    run(["-c", KILLED_WHILE_SAVING, kind, *flags[kind], *options], returncode=-signal.SIGKILL)
    with pytest.raises(SystemExit, match="unfinished run"):
        train(kind, flags, tmp_path / "killed")
    default = {"intent": 1, "sector": 0}[kind]
    with pytest.raises(SystemExit, match=rf"another run: max_grad_norm was {default}\.0 and is now 2\.0"):
        train(kind, flags, tmp_path / "killed", "--resume_from_checkpoint", "--max_grad_norm", 2)
    resumed = train(kind, flags, tmp_path / "killed", "--resume_from_checkpoint")
    folder, unbroken = baseline(kind)
    assert_equal_weights(tmp_path / "killed", folder)
    assert (resumed["history"], resumed["test"]) == (unbroken["history"], unbroken["test"])
    assert {path.name for path in (tmp_path / "killed").iterdir()} == {path.name for path in folder.iterdir()}


def stopped_by_an_earlier_release(flags, folder, monkeypatch, staging, unmoved):
    """A first model whose code is not today's, and whose `unmoved` files and config are still in `staging`."""
    save_model, save_checkpoint = OutputFolder.save_model, OutputFolder.save_checkpoint

    def save_as_version_2(self, state):
        fingerprint = {name: value for name, value in state["fingerprint"].items() if name != "words"}
        save_checkpoint(self, {**state, "version": 2, "fingerprint": {**fingerprint, "whole_words": True}})

    def save_and_stop(self, model):
        save_model(self, model)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(OutputFolder, "save_checkpoint", save_as_version_2)
        patch.setattr(OutputFolder, "save_model", save_and_stop)
        train("sector", flags, folder)
    for file in folder.glob("*.py"):
        file.write_text(file.read_text(encoding="utf-8") + "# earlier\n", encoding="utf-8")
    (folder / staging).mkdir(parents=True)
    for name in ("config.json", *unmoved):
        (folder / name).rename(folder / staging / name)


@pytest.mark.parametrize(
    ("staging", "unmoved"),
    [
        (".staging", ("processor_config.json",)),
        (".partial-k3_x9a0b/new", ("modeling_sector.py", "model.safetensors")),
        (".partial-0123456789ab", ("batching.py",)),
    ],
)
def test_a_model_that_an_earlier_release_left_half_moved_resumes(
    flags, baseline, tmp_path, monkeypatch, staging, unmoved
):
    stopped_by_an_earlier_release(flags, tmp_path, monkeypatch, staging, unmoved)
    train("sector", flags, tmp_path, "--resume_from_checkpoint")
    assert_equal_weights(tmp_path, baseline("sector")[0])


def test_a_model_that_an_earlier_release_left_half_written_resumes(flags, baseline, tmp_path, monkeypatch):
    names = [file.name for file in baseline("sector")[0].glob("*.py")]
    unmoved = [*names, "model.safetensors", "processor_config.json"]
    stopped_by_an_earlier_release(flags, tmp_path, monkeypatch, ".staging", unmoved)
    (tmp_path / ".staging/modeling_sector.py").unlink()
    (tmp_path / ".staging/model.safetensors").write_bytes(b"half")
    train("sector", flags, tmp_path, "--resume_from_checkpoint")
    assert_equal_weights(tmp_path, baseline("sector")[0])


def test_a_half_moved_model_does_not_take_a_file_of_the_users(flags, tmp_path, monkeypatch):
    stopped_by_an_earlier_release(flags, tmp_path, monkeypatch, ".staging", ["batching.py"])
    (tmp_path / "batching.py").write_text("mine")
    with pytest.raises(SystemExit, match="not written by rubricate"):
        train("sector", flags, tmp_path, "--resume_from_checkpoint")
    assert (tmp_path / "batching.py").read_text() == "mine"


# The first and a later checkpoint, files in the midst of a model, and the last files of the run.
@pytest.mark.parametrize(
    ("name", "occurrence"),
    [
        ("state.pt", 1),
        ("state.pt", 3),
        ("state.pt", 4),
        ("model.safetensors", 1),
        ("config.json", 1),
        ("README.md", 1),
        ("results.json", 1),
    ],
)
def test_a_run_stopped_before_any_write_resumes(flags, baseline, tmp_path, monkeypatch, name, occurrence):
    replace, calls = Path.replace, count(1)

    def interrupted(self, target):
        if self.name == name and next(calls) == occurrence:
            raise KeyboardInterrupt
        return replace(self, target)

    monkeypatch.setattr(Path, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        train("sector", flags, tmp_path / "stopped", "--save_steps", 7)
    train("sector", flags, tmp_path / "stopped", "--resume_from_checkpoint", tmp_path / "stopped/checkpoint")
    monkeypatch.undo()
    assert_equal_weights(tmp_path / "stopped", baseline("sector")[0])


@pytest.mark.parametrize("options", [[], ["--save_steps", 2]], ids=["after an epoch", "within the first"])
def test_a_checkpoint_of_version_1_keeps_its_rule_for_words(flags, tmp_path, monkeypatch, options):
    rows = [{**row, "sentences": [f"किताब {own}" for own in row["sentences"]]} for row in corpora.abstracts(20)]
    options = [*options, "--dataset", corpora.write_jsonl(tmp_path / "hindi.jsonl", rows)]
    save = OutputFolder.save_checkpoint

    def as_version_1(self, state):
        if (self.checkpoint_dir / "state.pt").exists():
            raise KeyboardInterrupt
        state["fingerprint"] = {name: own for name, own in state["fingerprint"].items() if name != "words"}
        save(self, {**state, "version": 1})

    with monkeypatch.context() as patch:
        patch.setattr(
            train_intent,
            "build_intent_model",
            lambda *a, **k: build_intent_model(*a, **k | {"word_rule": WordRule(False, 1)}),
        )
        train("intent", flags, tmp_path / "unbroken", *options)
        patch.setattr(OutputFolder, "save_checkpoint", as_version_1)
        with pytest.raises(KeyboardInterrupt):
            train("intent", flags, tmp_path / "old", *options)
    train("intent", flags, tmp_path / "old", *options, "--resume_from_checkpoint")
    assert_equal_weights(tmp_path / "old", tmp_path / "unbroken")
    processor = rubricate.pipeline(model=tmp_path / "old").model.processor
    assert not processor.whole_words and "किताब" not in processor.vocabulary


def test_a_model_is_overwritten_only_with_the_flag(flags, tmp_path):
    first = train("sector", flags, tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(SystemExit, match="--overwrite_output_dir"):
        train("sector", flags, tmp_path, "--seed", 1)
    with pytest.raises(SystemExit, match="seed was 42"):
        train("sector", flags, tmp_path, "--seed", 1, "--resume_from_checkpoint")
    assert train("sector", flags, tmp_path, "--resume_from_checkpoint") == first
    assert train("sector", flags, tmp_path, "--seed", 1, "--overwrite_output_dir")["history"] != first["history"]
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_a_damaged_checkpoint_is_an_error(flags, tmp_path):
    (tmp_path / "checkpoint").mkdir()
    (tmp_path / "checkpoint/state.pt").write_bytes(b"damaged")
    with pytest.raises(SystemExit, match=r"state\.pt is damaged"):
        train("sector", flags, tmp_path, "--resume_from_checkpoint")


def test_each_epoch_has_every_document_once_in_another_order():
    first, second = (epoch_batches([index % 17 for index in range(203)], 4, 0, epoch) for epoch in (0, 1))
    assert sorted(index for batch in first for index in batch) == list(range(203))
    assert len(first) == 51 and first != second


@pytest.mark.parametrize(
    ("schedule", "after_warmup"),
    [("linear", [1, 0.5]), ("cosine", [1, 0.5]), ("constant", [1, 1]), ("exponential", [0.85, 0.85])],
)
def test_rates(schedule, after_warmup):
    args = RunArguments(dataset="", output_dir="", warmup_ratio=0.5, lr_scheduler_type=schedule)
    assert [rate_factor(args, step, 2, 2) for step in range(4)] == pytest.approx([1 / 3, 2 / 3, *after_warmup])
