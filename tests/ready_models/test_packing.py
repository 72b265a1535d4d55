"""Packing and the cache, with tiny models and a stand-in for the Hub."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import safetensors.torch
import torch

import rubricate
from ready_models import cache, packing, ready_model
from tests.support import corpora
from tests.support.hub import hub_environment, serve_hub
from tests.support.processes import run_json

TEXT = corpora.articles(1)[0]["text"]

ASK_FOR_GENERAL = """
import json, pathlib, sys
from ready_models import cache

cache.PACKED_DIR = pathlib.Path(sys.argv[1])
try:
    print(json.dumps(str(cache.ready_model("general"))))
except OSError as error:
    print(json.dumps(str(error)))
"""


@pytest.fixture
def packed(improved_sector_model, encoders, tmp_path, monkeypatch):
    """A tiny model packed as `general`, on a copy of its encoder in `tmp_path / "encoder"`."""
    encoder = shutil.copytree(encoders["bert"], tmp_path / "encoder")
    packing.pack_model(improved_sector_model, str(encoder), tmp_path / "packed/general")
    monkeypatch.setattr(cache, "PACKED_DIR", tmp_path / "packed")
    monkeypatch.setenv("RUBRICATE_CACHE", str(tmp_path / "cache"))
    return tmp_path / "packed/general"


def test_unpacking_gives_the_model_back_to_half_precision(any_model, encoders, tmp_path):
    packing.pack_model(any_model, encoders["bert"], tmp_path / "packed")
    stored = safetensors.torch.load_file(tmp_path / "packed" / packing.WEIGHTS_FILE)
    assert {weight.dtype for weight in stored.values()} == {torch.float16}
    assert not [name for name in stored if "encoder.embeddings" in name or name.endswith(".table")]
    packing.unpack_model(tmp_path / "packed", tmp_path / "model")
    model = rubricate.pipeline(model=tmp_path / "model").model
    torch.testing.assert_close(model.state_dict(), any_model.state_dict(), rtol=1e-3, atol=1e-6)
    assert model.processor.encode(TEXT) == any_model.processor.encode(TEXT)


def test_the_hub_is_needed_once(packed, tmp_path):
    manifest = json.loads((packed / "manifest.json").read_text())
    (packed / "manifest.json").write_text(json.dumps({**manifest, "hub_model": "someone/encoder"}))
    with serve_hub() as hub:
        hub.repos["models", "someone/encoder"] = {
            file.name: file.read_bytes() for file in (tmp_path / "encoder").iterdir()
        }
        offline = {**hub_environment(hub, tmp_path / "empty"), "HF_HUB_OFFLINE": "1"}
        assert "needs someone/encoder from the Hugging Face Hub once" in run_json(
            ASK_FOR_GENERAL, packed.parent, env=offline
        )
        assert list((tmp_path / "cache").iterdir()) == []
        folder = run_json(ASK_FOR_GENERAL, packed.parent, env=hub_environment(hub, tmp_path / "hub"))
    assert ready_model("general") == Path(folder)
    assert rubricate.pipeline("topic-segmentation")(TEXT)[0]["label"] in corpora.TOPICS


def test_changed_frozen_weights_are_refused(packed, tmp_path):
    weights = safetensors.torch.load_file(tmp_path / "encoder/model.safetensors")
    weights = {**weights, "embeddings.word_embeddings.weight": weights["embeddings.word_embeddings.weight"] + 1e-3}
    (tmp_path / "encoder/model.safetensors").write_bytes(safetensors.torch.save(weights))
    with pytest.raises(OSError, match="its hash differs"):
        ready_model("general")
    assert list((tmp_path / "cache").iterdir()) == []


def test_damaged_shipped_weights_are_refused(packed):
    (packed / packing.WEIGHTS_FILE).write_bytes(b"half")
    with pytest.raises(OSError, match="is damaged"):
        ready_model("general")


def test_callers_at_once_get_one_whole_folder_which_is_mended_if_damaged(packed, tmp_path):
    with ThreadPoolExecutor(3) as pool:
        (folder,) = set(pool.map(ready_model, ["general"] * 3))
    assert list((tmp_path / "cache").iterdir()) == [folder]
    (folder / "model.safetensors").unlink()
    assert rubricate.pipeline(model="general")(TEXT)
