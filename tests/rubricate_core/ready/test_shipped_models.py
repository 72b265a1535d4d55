"""The shipped files, with their frozen parts from the real Hub."""

import json
import shutil
from pathlib import Path

import pytest
import transformers

import rubricate
from benchmarks.ready import cards
from benchmarks.ready.measuring import score_roles, share_kept_whole, share_of_other, title_f1, with_top_headings
from benchmarks.store import Store
from modeling_common.tokenizing import tokenize
from rubricate.pipelines import load_model
from rubricate_core.ready.manifests import PACKED_DIR, READY_MODELS, read_manifest
from tests.support.paths import ROOT
from train_scripts.corpora.splits import Split
from train_scripts.ready.__main__ import read_recipe, stage_flags
from train_scripts.scoring.sector import document_pk, score_sector
from train_scripts.train_intent import IntentArguments
from train_scripts.train_sector import SectorArguments

ROLE_MODELS = pytest.mark.parametrize("name", ["abstracts", "abstracts-small"])


@pytest.fixture(scope="module")
def test_split(shared, ready):
    store = Store(shared / "data", *[ROOT / "unused"] * 3)
    return lambda corpus: store.splits(corpus)["test"]


def kept_scores(name):
    return json.loads((ROOT / f"benchmarks/results/ready-{name}.json").read_text())


def size_of(folder):
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


def test_they_are_small(ready):
    assert size_of(PACKED_DIR) < 53e6 and size_of(rubricate.ready_model("abstracts-small")) < 8e6
    for name in ("abstracts-small", "general"):
        assert all("model.safetensors" not in source["sha256"] for source in read_manifest(name)["sources"].values())


def test_generals_quick_way_to_cut_words_gives_its_tokenizers_pieces(test_split):
    tokenizer = load_model("general").processor.tokenizer
    lines = [
        line
        for corpus in ("guides", "legal")
        for row in test_split(corpus).rows[::5]
        for line in row["text"].split("\n")
    ]
    lines = [" ".join(line.split()) for line in lines]
    expected = tokenizer(lines, add_special_tokens=False, split_special_tokens=True)["input_ids"]
    assert len(lines) > 100 and tokenize(tokenizer, lines) == expected


@pytest.mark.parametrize("name", READY_MODELS)
def test_each_has_pinned_sources_and_a_recipe_that_the_trainer_accepts(name):
    assert all(len(source["revision"]) == 40 for source in read_manifest(name)["sources"].values())
    recipe = read_recipe(name)
    parser = transformers.HfArgumentParser({"intent": IntentArguments, "sector": SectorArguments}[recipe["trainer"]])
    for stage in recipe["stages"]:
        (arguments,) = parser.parse_args_into_dataclasses(stage_flags(stage, Path("data"), Path("runs")))
        assert not arguments.do_predict


@pytest.mark.parametrize("name", READY_MODELS)
def test_each_card_has_the_scores_of_the_shipped_weights(name, tmp_path, monkeypatch):
    assert kept_scores(name)["weights"] == read_manifest(name)["trained_sha256"]
    (tmp_path / name).mkdir()
    copy = shutil.copy(PACKED_DIR / name / "README.md", tmp_path / name)
    monkeypatch.setattr(cards, "PACKED_DIR", tmp_path)
    cards.write_card(name, kept_scores(name))
    assert Path(copy).read_bytes() == (PACKED_DIR / name / "README.md").read_bytes()


@pytest.mark.parametrize(
    ("name", "floors"),
    [
        ("abstracts", {"biorc800": 0.865, "raamove": 0.77}),
        (
            "abstracts-small",
            {
                "biorc800": 0.85,
                "coda19": 0.76,
                "pubmed20k_sample": 0.87,
                "raamove": 0.75,
                "csabstruct": 0.8,
                "pmc_rct": 0.93,
            },
        ),
    ],
)
def test_roles_reach_their_floors(test_split, name, floors):
    """The large model would take minutes for all six. `benchmarks.ready` scores those, and the card has the results."""
    model = rubricate.pipeline(model=name).model
    scores = {corpus: score_roles(model, corpus, test_split(corpus))["micro_f1"] for corpus in floors}
    assert {corpus: score for corpus, score in scores.items() if score < floors[corpus]} == {}


@ROLE_MODELS
@pytest.mark.parametrize(
    "last",
    [
        "Copyright © 2021 Northgate Press.",
        "Trial registration: ISRCTN40211873.",
        "The study was funded by the Northgate Eye Trust.",
        "Keywords: dry eye; humidity; offices",
    ],
)
def test_an_aim_is_an_objective_and_back_matter_is_other(ready, name, last):
    parts = {
        "background": "Dry eyes are common among office workers.",
        "objective": "We aimed to find out whether damp air helps.",
        "methods": "Eighty clerks were randomly assigned to a desk humidifier or to none for six weeks.",
        "results": "Symptom scores fell by 4.1 points (p = 0.01).",
        "conclusions": "These findings suggest that humidifiers may ease dry eyes at work.",
        "other": last,
    }
    assert [own["label"] for own in rubricate.pipeline(model=name)(" ".join(parts.values()))] == list(parts)


@ROLE_MODELS
def test_they_know_what_they_were_trained_on(shared, ready, name):
    rows = rubricate.load_corpus("csabstruct", shared / "data/csabstruct")["train"]
    assert score_roles(rubricate.pipeline(model=name).model, "csabstruct", Split.of(rows, 5))["seen_documents"] == 5


def test_general_reaches_its_floors(test_split):
    pipeline = rubricate.pipeline(model="general")
    for corpus, floor in {"wiki_general": 0.265, "talks": 0.39, "guides": 0.35}.items():
        assert document_pk(pipeline.model, test_split(corpus)) <= floor, corpus
    assert share_kept_whole(pipeline, test_split("wiki_general")) >= 0.55
    assert share_of_other(pipeline, test_split("legal")) >= 0.95
    assert title_f1(test_split("legal")) == pytest.approx(kept_scores("general")["legal"]["titles"], abs=0.005)
    assert {"Early life", "History", "Other"} <= set(pipeline.model.config.labels)


def test_papers_reaches_its_floors_and_finds_the_methods_in_jats(shared, test_split):
    pipeline, test = rubricate.pipeline(model="papers"), test_split("papers")
    for split, floor in ((test, 0.86), (with_top_headings(test), 0.96)):
        assert score_sector(pipeline.model, split, headings=False)["sentence_accuracy"] >= floor
    for record in rubricate.read_records(sorted(shared.glob("data/exports/*.nxml")), rubricate.ReadOptions(True)):
        found, wanted = set(), set()
        for own in pipeline(record):
            found.update(range(own["start"], own["end"]) if own["label"] == "methods" else ())
            wanted.update(range(own["start"], own["end"]) if "method" in "".join(own["path"][:1]).lower() else ())
        assert len(found & wanted) > 0.9 * len(found | wanted)


@pytest.mark.parametrize("heading", ["Supplementary Material", "Availability of data and materials", "Appendix A"])
def test_papers_does_not_take_back_matter_for_methods(ready, heading):
    body = "Samples were stored at 4 degrees and weighed twice."
    sections = rubricate.pipeline(model="papers")(f"## Methods\n\n{body}\n\n## {heading}\n\n{body}\n")
    assert [own["label"] for own in sections] == ["methods", "other"]


def test_diseases_keeps_its_scores_on_a_sample(test_split):
    """The whole test split takes minutes. `benchmarks.ready` scores that, and the card has the result."""
    test = test_split("wiki_disease")
    scores = score_sector(
        rubricate.pipeline(model="diseases").model, Split(test.rows[::10], test.labels), headings=False
    )
    assert (scores["pk"], scores["sentence_accuracy"]) == pytest.approx((0.185, 0.683), abs=0.005)
