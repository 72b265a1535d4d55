import functools
import json
import os
import shutil
import subprocess
import sys
import tempfile

# Only the `ready` fixture uses these, and with them the network and the user's cache of Hub models.
# Parallel workers inherit them from the first process.
_HUB_SETTINGS = ("HF_HOME", "HF_HUB_CACHE", "HF_HUB_OFFLINE")
_USERS_HUB_SETTINGS = os.environ.setdefault(
    "RUBRICATE_TESTS_HUB", json.dumps({name: os.environ[name] for name in _HUB_SETTINGS if name in os.environ})
)

# Before the Hugging Face libraries are imported: no other test uses either.
_HF_HOME = tempfile.mkdtemp(prefix="rubricate-tests-")
os.environ.update(
    HF_HOME=_HF_HOME,
    HF_HUB_OFFLINE="1",
    HF_HUB_DISABLE_TELEMETRY="1",
    HF_HUB_DISABLE_XET="1",
    HF_UPDATE_DOWNLOAD_COUNTS="0",
    HAYSTACK_TELEMETRY_ENABLED="False",
    OMP_NUM_THREADS="1",
    TOKENIZERS_PARALLELISM="false",
    RUBRICATE_CORPUS_MIRROR="http://127.0.0.1:9",
)
for _name in ("HF_TOKEN", "HF_HUB_CACHE", "HF_DATASETS_CACHE", "HF_MODULES_CACHE", "RUBRICATE_CACHE"):
    os.environ.pop(_name, None)

import pytest  # noqa: E402
from accelerate.state import AcceleratorState, GradientState  # noqa: E402
from hypothesis import HealthCheck, settings  # noqa: E402

from tests.support import corpora, models  # noqa: E402
from tests.support.paths import ROOT, SHARED  # noqa: E402
from tests.support.training import train  # noqa: E402

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


_FETCH_READY_MODELS = """
import pathlib, sys
import huggingface_hub
import rubricate
from rubricate.labellers import open_labeller
from rubricate_core.ready.manifests import READY_MODELS, read_manifest

for name in READY_MODELS:
    open_labeller(None, name)
    rubricate.ready_model(name)
rubricate.sections("", max_tokens=9)
for label in ("text", "Überblick"):
    rubricate.sections("A text.", titles="generated", candidate_labels=[label])
from train_scripts.starting.pretrained import MINILM, load_encoder

load_encoder(MINILM)
# `fit`, the writer of titles and foreign names load these by name.
pathlib.Path(sys.argv[1]).mkdir(exist_ok=True)
for name in (MINILM, "google/flan-t5-small", read_manifest("general")["hub_model"]):
    folder = "models--" + name.replace("/", "--")
    pathlib.Path(sys.argv[1], folder).symlink_to(pathlib.Path(huggingface_hub.constants.HF_HUB_CACHE, folder))
"""


def pytest_unconfigure():
    shutil.rmtree(_HF_HOME, ignore_errors=True)


@pytest.fixture(autouse=True)
def _fresh_accelerate():
    yield
    AcceleratorState._reset_state(reset_partial_state=True)
    GradientState._reset_state()


def do_without(reason):
    """CI must have all that any test needs."""
    (pytest.fail if os.environ.get("RUBRICATE_REQUIRE_SHARED") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        do_without(f"the real corpora are not in {SHARED}")
    return SHARED


@pytest.fixture(scope="session")
def ready():
    """Puts the ready models together in the tests' own cache, from which they then load offline."""
    env = {name: value for name, value in os.environ.items() if name not in _HUB_SETTINGS}
    env |= {**json.loads(_USERS_HUB_SETTINGS), "RUBRICATE_CACHE": os.path.join(_HF_HOME, "rubricate")}
    arguments = ["-c", _FETCH_READY_MODELS, os.path.join(_HF_HOME, "hub")]
    done = subprocess.run([sys.executable, *arguments], env=env, cwd=ROOT, capture_output=True, text=True)
    if "could not be fetched" in done.stderr:
        do_without("the Hugging Face Hub cannot be reached")
    assert done.returncode == 0, done.stderr


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        do_without("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture(scope="session")
def encoders(tmp_path_factory):
    """Folders with a tiny pretrained encoder of each family."""
    root = tmp_path_factory.mktemp("encoders")
    return {family: str(models.save_encoder(family, root / family)) for family in models.FAMILIES}


@pytest.fixture(scope="session")
def intent_model(encoders):
    return models.intent_model(encoders["bert"])


@pytest.fixture(scope="session")
def sector_model(encoders):
    return models.sector_model("emb", encoders["bert"])


@pytest.fixture(scope="session")
def improved_intent_model(encoders):
    return models.intent_model(encoders["bert"], sentence_pooling="mean", context_size=8, use_crf=True)


@pytest.fixture(scope="session")
def light_intent_model(encoders):
    options = {"convolution_widths": [3, 2], "convolution_size": 12, "piece_size": 8, "sentence_pooling": "mean_max"}
    return models.intent_model(encoders["bert"], context_size=8, max_length=models.WINDOW, **options)


@pytest.fixture(scope="session")
def improved_sector_model(encoders):
    return models.sector_model("transformer", encoders["bert"], **models.LEARNED_BOUNDARIES)


@pytest.fixture(scope="session")
def cohesive_sector_model(encoders):
    options = {"word_vector_size": 12, "counting_tokenizer": encoders["roberta"], **models.COHESION}
    return models.sector_model("emb", encoders["bert"], **options)


@pytest.fixture(scope="session")
def fitted_folders(encoders, tmp_path_factory):
    """For each task, a model from `rubricate fit`."""
    import rubricate

    root = tmp_path_factory.mktemp("fitted")
    for task, rows in (("roles", corpora.abstracts(8)), ("sections", map(corpora.as_wikisection, corpora.articles(8)))):
        rubricate.fit(
            corpora.write_jsonl(root / f"{task}.jsonl", rows), root / task, encoder=encoders["bert"], quiet=True
        )
    return {task: root / task for task in ("roles", "sections")}


@pytest.fixture(scope="session")
def model_folders(improved_intent_model, improved_sector_model, tmp_path_factory):
    """For each command that labels files, a saved model."""
    root = tmp_path_factory.mktemp("models")
    improved_intent_model.save_pretrained(root / "roles")
    improved_sector_model.save_pretrained(root / "sections")
    return {name: str(root / name) for name in ("roles", "sections")}


@pytest.fixture(
    scope="session",
    params=["intent", "sector", "improved_intent", "light_intent", "improved_sector", "cohesive_sector"],
)
def any_model(request):
    return request.getfixturevalue(f"{request.param}_model")


@pytest.fixture(scope="session")
def corpus_files(tmp_path_factory):
    root = tmp_path_factory.mktemp("corpora")
    return {
        "intent": str(corpora.write_jsonl(root / "abstracts.jsonl", corpora.abstracts(50))),
        "sector": str(corpora.write_jsonl(root / "articles.json", map(corpora.as_wikisection, corpora.articles(50)))),
    }


@pytest.fixture(scope="session")
def flags(encoders, corpus_files):
    """The flags of a short run, for each trainer."""
    common = ["--encoder", encoders["bert"], "--num_train_epochs", "2", "--per_device_train_batch_size", "4"]
    return {
        "intent": [*common, "--dataset", corpus_files["intent"], "--num_topics", "3", "--topic_warmup_steps", "5"],
        "sector": [*common, "--dataset", corpus_files["sector"], "--lstm_size", "16", "--embedding_size", "8"],
    }


@pytest.fixture(scope="session")
def baseline(flags, tmp_path_factory):
    """Gives the folder and the results of a run with `flags` alone. Each is trained once, so change neither."""

    @functools.cache
    def trained(kind):
        folder = tmp_path_factory.mktemp(kind)
        return folder, train(kind, flags, folder)

    return trained
