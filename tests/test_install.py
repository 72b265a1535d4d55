"""What pip installs is enough to train and run both models, away from the checkout."""

import json
import shutil
import subprocess

import pytest

from tests.support.paths import PACKAGES, ROOT
from tests.support.processes import run, run_json

pytestmark = pytest.mark.slow

TRAIN_AND_RUN = """
import importlib, json, sys
import evaluate, metric_scripts, rubricate

spans = []
for name, flags in json.loads(sys.argv[1]).items():
    importlib.import_module(f"train_scripts.train_{name}").main([*flags, "--output_dir", name])
    spans.append(rubricate.pipeline(model=name)("Wave tide.")[0]["text"])
evaluate.load(metric_scripts.metric_path("npmi"))
print(json.dumps({"spans": spans, "files": [sys.modules[name].__file__ for name in sys.argv[2:]]}))
"""


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_copy_trains_and_runs_both_models(flags, tmp_path, route):
    source, site, work = tmp_path / "source", tmp_path / "site", tmp_path / "work"
    for package in PACKAGES:
        shutil.copytree(ROOT / package, source / package, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, source)
    offline = ["--no-deps", "--no-build-isolation", "--no-index", "--no-cache-dir"]
    if route == "wheel":
        run(["-m", "pip", "wheel", *offline, "--wheel-dir", tmp_path, source])
        (requirement,) = tmp_path.glob("rubricate-*.whl")
    else:
        git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
        for command in (["init"], ["add", "."], ["commit", "--message", "Source"]):
            subprocess.run([*git, *command], cwd=source, check=True, capture_output=True)
        requirement = f"git+{source.as_uri()}"
    run(["-m", "pip", "install", *offline, "--target", site, requirement])
    shutil.rmtree(source)

    work.mkdir()
    env = {"PYTHONPATH": str(site)}
    result = run_json(TRAIN_AND_RUN, json.dumps(flags), *PACKAGES, env=env, cwd=work)
    assert result["spans"] == ["Wave tide."] * 2
    assert all(file.startswith(str(site)) for file in result["files"])
    assert (site / "metric_scripts/npmi/README.md").exists()
    assert "evaluate" in run([site / "bin/rubricate", "--help"], env=env, cwd=work)
