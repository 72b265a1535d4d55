"""Pushing and loading by id, with the real client and a stand-in for the Hub."""

import json
import re

import pytest

import rubricate
from tests.support import corpora
from tests.support.hub import hub_environment, serve_hub
from tests.support.processes import WITHOUT_OUR_PACKAGES, run_json
from tests.support.results import assert_same

pytestmark = pytest.mark.slow

TEXT = corpora.articles(1, seed=6)[0]["text"]
WAYS = ("model", "pipeline", "flag", "trainer")

PUSH = """
import importlib, json, sys
import rubricate

failures = {}
for name, flags in json.loads(sys.argv[1]).items():
    trainer = importlib.import_module(f"train_scripts.train_{name}")
    flags += ["--output_dir", name, "--push_to_hub", "--hub_model_id"]
    try:
        trainer.main([*flags, "full/model"])
    except SystemExit as error:
        failures[name] = str(error)
    trainer.main([*flags, f"lab/{name}-trainer", "--resume_from_checkpoint"])
    pipe = rubricate.pipeline(model=f"lab/{name}-trainer")
    pipe.model.push_to_hub(f"lab/{name}-model")
    pipe.push_to_hub(f"lab/{name}-pipeline")
    pipe.push_to_hub(f"lab/{name}-public", private=False)
    pipe.model.save_pretrained(f"{name}-again", push_to_hub=True, repo_id=f"lab/{name}-flag")
print(json.dumps(failures))
"""

LOAD = """
import json, sys
from transformers import AutoModel, pipeline

results = {}
for repo in sys.argv[2:]:
    results[repo] = pipeline(model=repo, trust_remote_code=True)(sys.argv[1])
    if repo.endswith("trainer"):
        AutoModel.from_pretrained(repo, trust_remote_code=True).push_to_hub(repo + "-remote")
        results[repo + "-remote"] = pipeline(model=repo + "-remote", trust_remote_code=True)(sys.argv[1])
print(json.dumps(results))
"""

# Without the Parquet export, `datasets` asks no host but the stand-in.
DATASETS_ON_LOOPBACK = "import datasets, json, sys; datasets.config.USE_PARQUET_EXPORT = False\n"

PUSH_CORPUS = """
from dataset_scripts import CorpusError, load_corpus
from rubricate.cli import main

rows = {}
for name, path in json.loads(sys.argv[1]).items():
    main(["export-corpus", path, "--output", name, "--push-to-hub", f"lab/{name}"])
    plain, ours, local = datasets.load_dataset(f"lab/{name}"), load_corpus(f"lab/{name}"), load_corpus(path)
    assert plain["test"].features == ours["test"].features == local["test"].features
    rows[name] = [{split: corpus[split].to_list() for split in corpus} for corpus in (plain, ours, local)]
try:
    load_corpus("lab/absent")
except CorpusError as error:
    print(json.dumps([rows, str(error)]))
"""


@pytest.fixture
def hub():
    with serve_hub() as server:
        yield server


def test_models_pushed_in_any_way_load_without_the_package(hub, flags, tmp_path):
    failures = run_json(PUSH, json.dumps(flags), env=hub_environment(hub, tmp_path / "pusher"), cwd=tmp_path)
    for name in flags:
        assert re.search(f"complete in {name}, but pushing it to full/model failed", failures[name])
        assert set(hub.repos["models", f"lab/{name}-trainer"]) == {file.name for file in (tmp_path / name).iterdir()}

    repos = [f"lab/{name}-{way}" for name in flags for way in WAYS]
    assert all(hub.private[repo] for repo in repos) and not hub.private["lab/intent-public"]
    env = hub_environment(hub, tmp_path / "stranger")
    results = run_json(WITHOUT_OUR_PACKAGES + LOAD, TEXT, *repos, env=env, cwd=tmp_path)
    for name in flags:
        expected = rubricate.pipeline(model=tmp_path / name)(TEXT)
        for way in (*WAYS, "trainer-remote"):
            assert_same(results[f"lab/{name}-{way}"], expected)


def test_exported_corpora_load_by_id(hub, corpus_files, tmp_path):
    env = hub_environment(hub, tmp_path / "cache")
    rows, error = run_json(DATASETS_ON_LOOPBACK + PUSH_CORPUS, json.dumps(corpus_files), env=env, cwd=tmp_path)
    for plain, ours, local in rows.values():
        assert plain == ours == local
        assert len(local["train"]) == 40
    assert hub.private["lab/intent"] and hub.private["lab/sector"]
    assert "lab/absent is no local path, and cannot be loaded from the Hub" in error
