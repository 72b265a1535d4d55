import os
import shutil
import tempfile

# Before the Hugging Face libraries are imported: no test uses the network or the user's cache.
_HF_HOME = tempfile.mkdtemp(prefix="rubricate-tests-")
os.environ.update(
    HF_HOME=_HF_HOME,
    HF_HUB_OFFLINE="1",
    HF_HUB_DISABLE_TELEMETRY="1",
    HF_HUB_DISABLE_XET="1",
    HF_UPDATE_DOWNLOAD_COUNTS="0",
    OMP_NUM_THREADS="1",
    TOKENIZERS_PARALLELISM="false",
    RUBRICATE_CORPUS_MIRROR="http://127.0.0.1:9",
)
for _name in ("HF_TOKEN", "HF_HUB_CACHE", "HF_DATASETS_CACHE", "HF_MODULES_CACHE"):
    os.environ.pop(_name, None)

import pytest  # noqa: E402
from accelerate.state import AcceleratorState, GradientState  # noqa: E402
from hypothesis import HealthCheck, settings  # noqa: E402

from tests.support import corpora, models  # noqa: E402
from tests.support.paths import SHARED  # noqa: E402

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_unconfigure():
    shutil.rmtree(_HF_HOME, ignore_errors=True)


@pytest.fixture(autouse=True)
def _fresh_accelerate():
    yield
    AcceleratorState._reset_state(reset_partial_state=True)
    GradientState._reset_state()


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        if os.environ.get("RUBRICATE_REQUIRE_SHARED"):
            pytest.fail(f"{SHARED} is missing")
        pytest.skip("the real corpora are not here")
    return SHARED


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


@pytest.fixture(scope="session", params=["intent", "sector"])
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
