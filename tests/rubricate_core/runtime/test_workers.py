"""Workers follow the process that they serve, and nothing reports on it or downloads behind its back."""

import os
import pickle
import time
from pathlib import Path

import huggingface_hub
import pytest

import rubricate
from rubricate.labellers import open_labeller
from rubricate_core.runtime.workers import shared_map
from tests.support.processes import run, start

pytestmark = pytest.mark.slow

SHARING = """
import os, sys, time
from rubricate_core.runtime.workers import shared_map
def in_a_worker():
    return next(shared_map(eval, ["__import__('os').getpid()"], 1, bool))
"""


def test_workers_follow_the_folder_and_the_environment(tmp_path, monkeypatch):
    for name in ("first", "second"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "note").write_text(name)
        monkeypatch.chdir(tmp_path / name)
        assert set(shared_map(Path.read_text, [Path("note")] * 4, 1, bool)) == {name}
        monkeypatch.setenv("TIDE", name)
        assert set(shared_map(os.getenv, ["TIDE"] * 4, 1, bool)) == {name}


def test_a_forked_process_gets_workers_of_its_own():
    code = "first = in_a_worker()\nif not (child := os.fork()):\n    os._exit(in_a_worker() == first)\n"
    assert run(["-c", SHARING + code + "print(os.waitpid(child, 0)[1], in_a_worker() == first)"]).split() == [
        "0",
        "True",
    ]


@pytest.mark.skipif(not Path("/proc").is_dir(), reason="needs /proc")
def test_workers_end_with_a_killed_parent():
    process = start(["-c", SHARING + "print(in_a_worker(), flush=True)\ntime.sleep(600)"])
    status = Path(f"/proc/{process.stdout.readline().strip()}/status")
    process.kill()
    process.communicate(timeout=25)  # the worker holds the same pipes
    time.sleep(0.2)
    assert not status.exists() or "zombie" in status.read_text()


@pytest.mark.parametrize(("given", "expected"), [(None, "1"), ("0", "0")])
def test_onnx_runtimes_telemetry_is_off_before_it_loads(given, expected, monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    code = "import os, sys, rubricate_core.runtime\n"
    code += "print(os.environ['ORT_DISABLE_TELEMETRY'], 'onnxruntime' in sys.modules)"
    assert run(["-c", code], given and {"ORT_DISABLE_TELEMETRY": given}).split() == [expected, "False"]


@pytest.mark.parametrize(
    "open_model",
    [lambda **hub: open_labeller(None, "general", **hub)[0], lambda **hub: rubricate.pipeline(model="general", **hub)],
)
def test_the_hubs_options_reach_every_download(ready, open_model, monkeypatch):
    def download(*_, **options):
        asked.append(options)
        raise OSError("not cached")

    asked, labeller = [], open_model(local_files_only=True, token="hf_made_up")
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    with pytest.raises(OSError, match="not cached"):
        labeller("Die Frist endet im Mai.", candidate_labels=["Kündigung"])
    assert [(options["local_files_only"], options["token"]) for options in asked] == [(True, "hf_made_up")]
    assert b"hf_made_up" not in pickle.dumps(labeller.stages)
