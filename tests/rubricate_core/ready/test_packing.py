"""Packing and the cache, with tiny models and a stand-in for the Hub."""

import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pytest
import safetensors.torch
import torch

import rubricate
from rubricate_core.ready import cache, manifests
from rubricate_core.ready.compact_tables import compress_table, expand_table
from tests.support import corpora
from tests.support.hub import hub_environment, serve_hub
from tests.support.processes import run_json
from train_scripts.ready import packing
from train_scripts.ready.folders import ready_model

pytestmark = pytest.mark.slow

TEXT = corpora.articles(1)[0]["text"]

ASK_FOR_GENERAL = """
import json, pathlib, sys, rubricate
from rubricate_core.ready import manifests

manifests.PACKED_DIR = pathlib.Path(sys.argv[1])
try:
    rubricate.pipeline(model="general", local_files_only=True)
except OSError as error:
    rubricate.pipeline(model="general", cache_dir=sys.argv[2], token="mine")
    print(json.dumps([str(error), str(rubricate.ready_model("general"))]))
"""


@pytest.fixture
def packed(improved_sector_model, encoders, tmp_path, monkeypatch):
    """A tiny model packed as `general`, on a copy of its encoder in `tmp_path / "encoder"`."""
    encoder = shutil.copytree(encoders["bert"], tmp_path / "encoder")
    packing.pack_model(improved_sector_model, str(encoder), tmp_path / "packed/general")
    monkeypatch.setattr(manifests, "PACKED_DIR", tmp_path / "packed")
    monkeypatch.setenv("RUBRICATE_CACHE", str(tmp_path / "cache"))
    return tmp_path / "packed/general"


def test_unpacking_gives_the_model_back_to_half_precision(any_model, encoders, tmp_path):
    counting = encoders["roberta"] if getattr(any_model.processor, "counting_tokenizer", None) else None
    packing.pack_model(any_model, encoders["bert"], tmp_path / "packed", counting_tokenizer=counting)
    stored = safetensors.torch.load_file(tmp_path / "packed" / packing.WEIGHTS_FILE)
    assert {weight.dtype for weight in stored.values()} == {torch.float16}
    assert not [name for name in stored if "encoder.embeddings" in name]
    packing.unpack_model(tmp_path / "packed", tmp_path / "model")
    model = rubricate.pipeline(model=tmp_path / "model").model
    torch.testing.assert_close(model.state_dict(), any_model.state_dict(), rtol=1e-3, atol=1e-6)
    assert model.processor.encode(TEXT) == any_model.processor.encode(TEXT)


def test_the_hub_is_needed_once_at_a_pinned_commit(packed, tmp_path):
    manifest, commit = json.loads((packed / "manifest.json").read_text()), "1" * 40
    manifest["sources"]["tokenizer"] |= {"model": "someone/encoder", "revision": commit}
    (packed / "manifest.json").write_text(json.dumps(manifest))
    with serve_hub() as hub:
        files = {file.name: file.read_bytes() for file in (tmp_path / "encoder").iterdir()}
        hub.repos["models", "someone/encoder"] = files
        refusal, folder = run_json(ASK_FOR_GENERAL, packed.parent, tmp_path / "own", env=hub_environment(hub, tmp_path))
    assert "needs someone/encoder from the Hugging Face Hub once" in refusal
    assert ready_model("general") == Path(folder) and list((tmp_path / "own").rglob("tokenizer.json"))
    assert {(path.split("/")[4], token) for path, token in hub.requests if "/resolve/" in path} == {
        (commit, "Bearer mine")
    }
    assert rubricate.pipeline("topic-segmentation")(TEXT)[0]["label"] in corpora.TOPICS


def test_changed_tokenizer_settings_are_refused(packed, tmp_path):
    settings = tmp_path / "encoder/tokenizer_config.json"
    settings.write_text(json.dumps({**json.loads(settings.read_text()), "do_lower_case": False}))
    with pytest.raises(OSError, match=r"tokenizer_config\.json .* its hash differs"):
        ready_model("general")


def test_a_compact_table_keeps_its_directions():
    table = torch.nn.functional.normalize(torch.randn(500, 32, generator=torch.Generator().manual_seed(0)))
    compact = compress_table(table.numpy())
    expanded = torch.from_numpy(expand_table(**compact)).float()
    assert compact["codes"].shape == (500, 16) and torch.cosine_similarity(expanded, table).mean() > 0.99


def test_the_cache_follows_hf_home_and_keeps_only_what_a_checkpoint_may_need(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HOME", str(tmp_path))

    def make(mark, version):
        def fill(folder):
            (folder / "config.json").write_text(json.dumps({"format_version": version}))

        return cache.cached_folder("general", [mark], fill)

    earlier_release, superseded, in_use = make(b"a", 1), make(b"b", 3), make(b"c", 3)
    for folder in (earlier_release, superseded):
        os.utime(folder, (0, 0))
    newest = make(b"d", 3)
    assert set((tmp_path / "rubricate").iterdir()) == {earlier_release, in_use, newest}


def test_a_full_disk_is_named(packed, tmp_path, monkeypatch):
    def fail(*_, **__):
        raise safetensors.SafetensorError("No space left on device")

    monkeypatch.setattr(packing.SectorModel, "save_pretrained", fail)
    with pytest.raises(OSError, match=r"Cannot write to .*No space left.*RUBRICATE_CACHE"):
        ready_model("general")
    assert list((tmp_path / "cache").iterdir()) == []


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
    weights = folder / "model.safetensors"
    assert weights.stat().st_mode & 0o044 == 0o044 and folder.stat().st_mode & 0o055 == 0o055
    content = weights.read_bytes()
    for damage in (
        weights.unlink,
        *(partial(weights.write_bytes, own) for own in (content[:99], content[:-99] + bytes(99))),
    ):
        damage()
        assert (ready_model("general") / weights.name).read_bytes() == content
