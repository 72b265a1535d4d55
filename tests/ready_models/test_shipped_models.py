"""The shipped files, with their frozen parts from the real Hub."""

import json
import shutil

import pytest

import rubricate
from benchmarks.ready import cards
from benchmarks.ready.__main__ import shipped_weights_hash
from benchmarks.ready.measuring import LABEL_MAPS, score_lone_sections
from benchmarks.store import Store
from ready_models import READY_MODELS
from ready_models.cache import PACKED_DIR
from tests.support.paths import ROOT
from train_scripts.corpora.splits import Split
from train_scripts.scoring.intent import score_intent
from train_scripts.scoring.sector import score_sector


@pytest.fixture(scope="module")
def splits(shared, ready):
    return Store(shared / "data", *[ROOT / "unused"] * 3).splits


def test_all_three_fit_in_40_megabytes():
    assert sum(file.stat().st_size for file in PACKED_DIR.glob("*/*")) < 40e6


@pytest.mark.parametrize("name", READY_MODELS)
def test_each_card_has_the_scores_of_the_shipped_weights(name, tmp_path, monkeypatch):
    kept = json.loads((ROOT / f"benchmarks/results/ready-{name}.json").read_text())
    assert kept["weights"] == shipped_weights_hash(name)
    (tmp_path / name).mkdir()
    copy = shutil.copy(PACKED_DIR / name / "README.md", tmp_path / name)
    monkeypatch.setattr(cards, "PACKED_DIR", tmp_path)
    cards.write_card(name, kept)
    with open(copy, encoding="utf-8") as file:
        assert file.read() == (PACKED_DIR / name / "README.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(("corpus", "floor"), [("pmc_rct", 0.93), ("csabstruct", 0.81), ("biorc800", 0.83)])
def test_abstracts_reaches_its_floors(splits, corpus, floor):
    model = rubricate.pipeline(model="abstracts").model
    assert (
        score_intent(model, splits(corpus)["test"], topics=False, label_map=LABEL_MAPS.get(corpus))["micro_f1"] >= floor
    )


def test_abstracts_copes_with_headings_and_copyright_lines(ready):
    parts = {
        "background": "BACKGROUND: Dry eyes are common among office workers.",
        "methods": "METHODS: Eighty clerks were given a humidifier or none.",
        "results": "RESULTS: Symptom scores fell by 4.1 points (p = 0.01).",
        "conclusions": "CONCLUSIONS: Humidifiers may ease dry eyes.",
        "other": "Copyright © 2021 Northgate Press.",
    }
    assert [sentence["label"] for sentence in rubricate.pipeline(model="abstracts")(" ".join(parts.values()))] == list(
        parts
    )


def test_general_reaches_its_floors(splits):
    pipeline, corpus = rubricate.pipeline(model="general"), splits("wiki_general")
    assert score_sector(pipeline.model, corpus["test"], headings=False)["pk"] <= 0.285
    assert score_sector(pipeline.model, corpus["test"].without_line_breaks(), headings=False)["pk"] <= 0.32
    alone = score_lone_sections(pipeline, corpus["train"], corpus["test"])
    assert alone["whole"] >= 0.6 and alone["heading_accuracy"] >= 2 * alone["commonest_heading_accuracy"]
    assert "Early life" in pipeline.model.config.labels


def test_diseases_keeps_its_scores_on_a_sample(splits):
    """The whole test split takes minutes. `benchmarks.ready` scores that, and the card has the result."""
    test = splits("wiki_disease")["test"]
    scores = score_sector(
        rubricate.pipeline(model="diseases").model, Split(test.rows[::10], test.labels), headings=False
    )
    assert (scores["pk"], scores["sentence_accuracy"]) == pytest.approx((0.185, 0.683), abs=0.005)
