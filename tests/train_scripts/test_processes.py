"""Two real processes, on one machine and as two machines on loopback."""

import json

import pytest
import torch

from tests.support.processes import finish, free_port, run, start
from tests.support.training import TRAINERS, train, weights

pytestmark = pytest.mark.slow

# Runs a trainer, and notes what this process scored, wrote and ended with.
WATCHED = """
import importlib, json, os, sys, torch
from modeling_common.document_pipeline import DocumentPipeline
from train_scripts.running.loop import TrainingLoop

kind, notes, *flags = sys.argv[1:]
output_dir = flags[flags.index("--output_dir") + 1]
rank, scored, written = os.environ["RANK"], [], []
call, end_epoch = DocumentPipeline.__call__, TrainingLoop._end_epoch

def watched_call(self, documents):
    scored.append([document["id"] if kind == "intent" else document.text for document in documents])
    return call(self, documents)

def watched_end_epoch(self, bar):
    torch.save(self.model.state_dict(), f"{notes}/weights-{rank}")
    end_epoch(self, bar)

def audit(event, arguments):
    if event in ("open", "os.mkdir", "os.rename", "os.remove") and str(arguments[0]).startswith(output_dir):
        written.append(str(arguments[0]))

DocumentPipeline.__call__, TrainingLoop._end_epoch = watched_call, watched_end_epoch
sys.addaudithook(audit)
importlib.import_module(f"train_scripts.train_{kind}").main(flags)
with open(f"{notes}/notes-{rank}", "w") as stream:
    json.dump({"scored": scored, "written": written}, stream)
"""
ON_CPU = {"CUDA_VISIBLE_DEVICES": "", "GLOO_SOCKET_IFNAME": "lo"}
LAUNCH = ["-m", "accelerate.commands.launch", "--multi_gpu", "--num_processes", 2, "--main_process_ip", "127.0.0.1"]


@pytest.mark.parametrize("kind", TRAINERS)
def test_two_processes_agree_and_share_the_work(flags, tmp_path, kind):
    (tmp_path / "watched.py").write_text(WATCHED)
    # 33 documents leave the second process nothing in each epoch's last step.
    options = ["--output_dir", tmp_path / "model", "--max_train_samples", 33, "--gradient_accumulation_steps", 2]
    launch = [*LAUNCH, "--main_process_port", free_port()]
    run([*launch, tmp_path / "watched.py", kind, tmp_path, *flags[kind], *options], env=ON_CPU)

    torch.testing.assert_close(*(torch.load(tmp_path / f"weights-{rank}") for rank in (0, 1)), rtol=0, atol=0)
    main, other = (json.loads((tmp_path / f"notes-{rank}").read_text()) for rank in (0, 1))
    # Two epochs, validation and test. INTENT also fits its temperature, and SECTOR scores both without line breaks.
    assert len(main["scored"]) == {"intent": 5, "sector": 6}[kind]
    for first, second in zip(main["scored"], other["scored"], strict=True):
        assert (len(first), len(second), len({*first, *second})) == (3, 2, 5)
    assert main["written"] and not other["written"]
    assert json.loads((tmp_path / "model/results.json").read_text())["num_processes"] == 2


def test_two_machines_equal_one_process_with_the_same_total_batch(flags, tmp_path):
    options = ["--dropout", 0, "--input_dropout", 0, "--hidden_breaks_share", 0, "--single_section_share", 0]
    options += ["--num_train_epochs", 1, "--max_train_samples", 35]
    launch = [*LAUNCH, "--main_process_port", free_port(), "--num_machines", 2, "--machine_rank"]
    trainer = ["-m", "train_scripts.train_sector", *flags["sector"], *options, "--output_dir"]
    machines = [start([*launch, rank, *trainer, tmp_path / f"machine-{rank}"], env=ON_CPU) for rank in (0, 1)]
    try:
        for machine in machines:
            finish(machine)
    finally:
        for machine in machines:
            machine.terminate()
    assert not (tmp_path / "machine-1").exists()
    train("sector", flags, tmp_path / "alone", *options, "--per_device_train_batch_size", 8)
    torch.testing.assert_close(weights(tmp_path / "machine-0"), weights(tmp_path / "alone"), atol=1e-4, rtol=0)
