"""The shipped files, with their frozen parts from the real Hub."""

import json
import shutil
from itertools import permutations
from pathlib import Path

import pytest
import transformers

import rubricate
from benchmarks.ready import cards
from benchmarks.ready.__main__ import MEASURES, weights_hash
from benchmarks.ready.boundaries import measure_boundaries
from benchmarks.ready.general import document_pk, share_kept_whole, share_of_other
from benchmarks.ready.roles import LANGUAGES, in_language, score_roles, score_rows
from benchmarks.ready.titles import title_likeness, titled_sections
from benchmarks.ready.topics import character_shares, with_top_headings, without_unsure
from benchmarks.store import Store
from modeling_common.tokenizing import tokenize
from rubricate.loading import load_model
from rubricate_core.ready.manifests import PACKED_DIR, READY_MODELS, read_manifest
from tests.support.paths import ROOT
from train_scripts.corpora.splits import Split
from train_scripts.ready.__main__ import read_recipe, stage_flags
from train_scripts.ready.abstracts_corpus import under_our_labels
from train_scripts.scoring.sector import score_sector
from train_scripts.train_intent import IntentArguments
from train_scripts.train_sector import SectorArguments

pytestmark = pytest.mark.slow

ROLE_MODELS = pytest.mark.parametrize("name", ["abstracts", "abstracts-small", "abstracts-multilingual"])
HOW_TOS = [
    "Prune roses in late winter. Cut each dead cane down to the ground. Shorten the healthy canes to a bud that faces "
    "outwards. Clean the shears between bushes. Spread compost around the roses afterwards.",
    "A flat car battery can be started from another car. Clamp the red cable to both positive terminals. Clamp the "
    "black cable to bare metal on the engine. Start the engine of the working car. Then start yours and drive a while.",
    "Cook rice in twice as much water. Rinse the rice until the water runs clear. Bring the pot to the boil with some "
    "salt. Simmer the rice under a lid for twelve minutes. Fluff the rice with a fork before you serve it.",
]


@pytest.fixture(scope="module")
def test_split(shared, ready):
    store = Store(shared / "data", *[ROOT / "unused"] * 3)
    return lambda corpus: store.splits(corpus)["test"]


def kept_scores(name):
    return json.loads((ROOT / f"benchmarks/results/ready-{name}.json").read_text())


def on_the_card(score):
    """Another CPU may round a few near ties the other way."""
    return pytest.approx(score, abs=0.005)


def size_of(folder):
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


def test_they_are_small(ready):
    assert size_of(PACKED_DIR) < 60e6 and size_of(rubricate.ready_model("abstracts-small")) < 8e6
    for name in ("abstracts-small", "abstracts-multilingual", "general"):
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


@pytest.mark.parametrize("name", sorted(set(READY_MODELS) - {"contracts"}))  # which `fit` makes
def test_each_has_pinned_sources_and_a_recipe_that_the_trainer_accepts(name):
    assert all(len(source["revision"]) == 40 for source in read_manifest(name)["sources"].values())
    recipe = read_recipe(name)
    parser = transformers.HfArgumentParser({"intent": IntentArguments, "sector": SectorArguments}[recipe["trainer"]])
    for stage in recipe["stages"]:
        (arguments,) = parser.parse_args_into_dataclasses(stage_flags(stage, Path("data"), Path("runs")))
        assert not arguments.do_predict


@pytest.mark.parametrize("name", MEASURES)
def test_each_card_has_the_scores_of_the_shipped_weights(name, tmp_path, monkeypatch):
    assert kept_scores(name)["weights"] == weights_hash(name)
    (tmp_path / name).mkdir()
    copy = shutil.copy(PACKED_DIR / name / "README.md", tmp_path / name)
    monkeypatch.setattr(cards, "PACKED_DIR", tmp_path)
    cards.write_card(name, kept_scores(name))
    assert Path(copy).read_bytes() == (PACKED_DIR / name / "README.md").read_bytes()


@ROLE_MODELS
def test_roles_score_what_their_card_says(test_split, name):
    found = score_rows(name, under_our_labels("raamove", test_split("raamove")))["micro_f1"]
    assert found == on_the_card(kept_scores(name)["raamove"]["micro_f1"]) and found > 0.79


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_default_for_roles_reads_other_languages(test_split, language):
    found = score_rows("abstracts-multilingual", in_language(test_split("other_languages"), language))
    assert found["micro_f1"] == on_the_card(kept_scores("abstracts-multilingual")[language]["micro_f1"])
    assert found["sure_right"] >= 0.85


@pytest.mark.parametrize(
    "text",
    [
        "目的：评价夜灯。方法：共二十四家。结果：少了三成。结论：可用。",
        "Objetivo: Luces. Métodos: Casas. Resultados: Menos. Conclusiones: Sirve.",
    ],
)
def test_structured_labels_count_in_other_languages(ready, text):
    assert [sentence["label"] for sentence in rubricate.roles(text)] == [
        "objective",
        "methods",
        "results",
        "conclusions",
    ]


@pytest.mark.parametrize(
    ("name", "text"), [("abstracts-small", "我们评价了夜灯。"), ("abstracts-multilingual", "ሙከራ አደረግን።")]
)
def test_no_model_guesses_at_a_script_that_it_has_not_learnt(ready, name, text):
    with pytest.raises(ValueError, match="cannot read this text"):
        rubricate.roles(text, name)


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
    assert [sentence["label"] for sentence in rubricate.roles(" ".join(parts.values()), name)] == list(parts)


@ROLE_MODELS
def test_they_know_what_they_were_trained_on(shared, ready, name):
    rows = rubricate.load_corpus("csabstruct", shared / "data/csabstruct")["train"]
    assert score_roles(rubricate.pipeline(model=name).model, "csabstruct", Split.of(rows, 5))["seen_documents"] == 5


def test_general_reaches_its_floors(test_split):
    for corpus, floor in {"wiki_general": 0.265, "podcasts": 0.2, "talks": 0.385}.items():
        found = document_pk(test_split(corpus))
        assert found == on_the_card(kept_scores("general")[corpus]["pk"]) and found <= floor, corpus
    assert share_kept_whole(test_split("wiki_general")) >= 0.732
    assert share_of_other(test_split("legal")) >= 0.95
    assert {"Early life", "History", "Other"} <= set(load_model("general").config.labels)


def test_general_scores_what_its_card_says_in_other_languages(test_split):
    assert document_pk(test_split("guides")) == on_the_card(kept_scores("general")["guides"]["pk"])


@pytest.mark.parametrize("corpus", ["videos", "health_pages"])
def test_generals_boundaries_score_what_its_card_says(test_split, corpus):
    found = measure_boundaries(corpus, test_split(corpus))
    assert found == on_the_card(kept_scores("general")["seen"][corpus]) and found["count"] >= 0.7


def test_the_demo_article_gets_its_six_sections(ready):
    sections = rubricate.sections(ROOT / "examples/article.txt")
    openings = ["Harwick Sound", "The town lies", "At the 2020", "Fishing and", "The town has", "A coastal"]
    assert all(section["text"].startswith(words) for section, words in zip(sections, openings, strict=True))
    assert [section["label"] for section in sections[:3]] == ["History", "Geography", "Demographics"]


def test_a_list_of_functions_has_no_topic(ready):
    lines = [
        f"- `Boat.{verb}_{noun}` ({1990 + index})" for index, verb in enumerate(["get", "set"] * 6) for noun in "ab"
    ]
    assert {section["label"] for section in rubricate.sections("\n".join(lines))} == {"Other"}


@pytest.mark.parametrize("order", list(permutations(HOW_TOS)))
def test_unrelated_texts_come_apart_in_any_order(ready, order):
    assert tuple(section["text"] for section in rubricate.sections("\n".join(order))) == order


def test_phrase_titles_score_what_their_card_says(test_split):
    found = title_likeness(titled_sections(test_split("legal")))
    assert found == on_the_card(kept_scores("titles")["phrases"]["legal"]["cosine"])


def test_titles_are_generated_for_english_alone(ready):
    german = "Die Elternzeit beginnt mit der Geburt. Wer Elternzeit nimmt, muss sie sieben Wochen vorher anmelden."
    phrases, generated = (
        [own["title"] for result in rubricate.sections([*HOW_TOS, german], titles=kind) for own in result]
        for kind in ("phrases", "generated")
    )
    assert generated[-1] == phrases[-1] and generated[:-1] != phrases[:-1]
    assert all(word in title.lower() for word, title in zip(("rose", "ca", "rice"), generated, strict=False))


def test_papers_reaches_its_floors_and_finds_the_methods_in_jats(shared, test_split):
    pipeline, test = rubricate.pipeline(model="papers"), test_split("papers")
    sure = without_unsure(test, pipeline.model.config.heading_topics)
    for form, split in {"test": sure, "headed": with_top_headings(sure)}.items():
        found = score_sector(pipeline.model, split, headings=False)["sentence_accuracy"]
        assert found == on_the_card(kept_scores("papers")[form]["sentence_accuracy"]) and found >= 0.88
    # The corpus calls a part with a name of its own `other`, which the model is not to do.
    named = [
        {**row, "sections": [section for section in row["sections"] if test.labels[section["label"]] != "other"]}
        for row in with_top_headings(test).rows
    ]
    assert character_shares(Split(named, test.labels))["right"] >= 0.96
    found = character_shares(test_split("computing_papers"))
    assert found == on_the_card(kept_scores("papers")["computing_papers"]["test"]) and min(found.values()) >= 0.65
    for record in rubricate.read_records(sorted(shared.glob("data/exports/*.nxml")), rubricate.ReadOptions(True)):
        found, wanted = set(), set()
        for own in pipeline(record):
            found.update(range(own["start"], own["end"]) if own["label"] == "methods" else ())
            wanted.update(range(own["start"], own["end"]) if "method" in "".join(own["path"][:1]).lower() else ())
        assert len(found & wanted) > 0.9 * len(found | wanted)


def test_papers_finds_the_methods_of_real_pdfs(shared, ready):
    for path in shared.glob("data/documents/acl_*.pdf"):
        sections = rubricate.sections(path, "papers")
        assert sum(len(section["text"]) for section in sections if section["label"] == "methods") > 2000, path.name
        assert sections[-1]["label"] == "other", path.name


@pytest.mark.parametrize("heading", ["Supplementary Material", "Availability of data and materials", "Appendix A"])
def test_papers_does_not_take_back_matter_for_methods(ready, heading):
    body = "Samples were stored at 4 degrees and weighed twice."
    sections = rubricate.pipeline(model="papers")(f"## Methods\n\n{body}\n\n## {heading}\n\n{body}\n")
    assert [section["label"] for section in sections] == ["methods", "other"]


def test_diseases_keeps_its_scores_on_a_sample(test_split):
    """The whole test split takes minutes. `benchmarks.ready` scores that, and the card has the result."""
    test = test_split("wiki_disease")
    scores = score_sector(
        rubricate.pipeline(model="diseases").model, Split(test.rows[::10], test.labels), headings=False
    )
    assert (scores["pk"], scores["sentence_accuracy"]) == pytest.approx((0.185, 0.683), abs=0.005)


def test_papers_knows_a_heading_in_the_plural(ready):
    body = "Samples were stored at 4 degrees and weighed twice."
    sections = rubricate.sections(f"## Methods\n\n{body}\n\n## Results and discussions\n\n{body}\n", "papers")
    assert [section["label"] for section in sections] == ["methods", "results"]
