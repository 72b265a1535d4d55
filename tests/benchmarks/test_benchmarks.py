import json

import pytest

from benchmarks import improvements, intent, language_model, scaling, sector, sector_baselines, web_pages
from benchmarks.finding import __main__ as finding
from benchmarks.intent_baselines import tfidf_micro_f1
from benchmarks.own_labels import __main__ as own_labels
from benchmarks.retrieval import __main__ as retrieval
from benchmarks.retrieval.recall import Chunk, bm25_scores, recalls
from benchmarks.speed import __main__ as speed
from benchmarks.store import Store
from modeling_sector import SectorModel
from rubricate_core.text.split_document import as_document
from tests.support import corpora
from tests.support.paths import ROOT
from train_scripts.corpora.splits import Split
from train_scripts.scoring.sector import score_sector

pytestmark = pytest.mark.slow


@pytest.fixture
def data_dir(tmp_path):
    for name in ("pmc_rct", "wiki_disease"):
        (tmp_path / "data" / name).mkdir(parents=True)
    for seed, (text_name, json_name) in enumerate([("train", "train"), ("dev", "validation"), ("test", "test")]):
        lines = []
        for row in corpora.abstracts(20, seed):
            names = [{"method": "METHODS", "result": "RESULTS"}.get(label, "BACKGROUND") for label in row["labels"]]
            lines += [f"###{row['id']}", *map("\t".join, zip(names, row["sentences"], strict=True))]
        (tmp_path / f"data/pmc_rct/{text_name}.txt").write_text("\n".join(lines))
        articles = map(corpora.as_wikisection, corpora.articles(8, seed))
        corpora.write_jsonl(tmp_path / f"data/wiki_disease/{json_name}.json", articles)
    return tmp_path / "data"


def places(folder):
    return [f"--{name}={folder / name}" for name in ("runs_dir", "results_dir", "page")]


def row_of(folder, start):
    line = next(line for line in (folder / "page").read_text(encoding="utf-8").split("\n") if line.startswith(start))
    return line.strip("| ").split(" | ")


def test_intent_command_measures_once_and_marks_the_rest(data_dir, encoders, tmp_path, monkeypatch):
    name = intent.Run("pmc_rct").name
    (tmp_path / "page").write_text("Prose stays.\n<!-- intent labels -->\nold\n<!-- /intent labels -->\n")
    command = [f"--data_dir={data_dir}", *places(tmp_path), "--only", name, "intent-baselines-pmc_rct"]
    intent.main([*command, "--trainer_flags", "--encoder", encoders["bert"], "--topic_warmup_steps", "2"])
    measured = json.loads((tmp_path / "runs_dir" / name / "results.json").read_text())["test"]["micro_f1"]
    _, _, ours, _, tfidf = row_of(tmp_path, "| `pmc_rct`")
    assert ours == f"{100 * measured:.1f}"
    assert float(tfidf) > 90  # the planted role words give it away
    assert row_of(tmp_path, "| `chemical`")[2] == "not run"

    page = (tmp_path / "page").read_text(encoding="utf-8")
    assert page.startswith("Prose stays.\n<!-- intent labels -->\n| Corpus")
    monkeypatch.delattr(Store, "train")
    intent.main(command)
    assert (tmp_path / "page").read_text(encoding="utf-8") == page


def test_the_tfidf_baseline_is_right_with_any_accepted_label():
    row = {"sentences": ["Bees dance.", "We counted hives."], "labels": [0, 1]}
    taught = Split([row], ["background", "methods"])

    def score(**changes):
        return tfidf_micro_f1({"train": taught, "validation": taught, "test": Split([row | changes], taught.labels)})

    assert score(labels=[1, 1]) == 0.5
    assert score(labels=[1, 1], accepted_labels=[[1, 0], [1]]) == 1


def test_sector_command_scores_every_method_and_baseline(data_dir, tmp_path):
    names = ["sector-wiki_disease-bloom-seed42", "sector-baselines-wiki_disease"]
    sector.main([f"--data_dir={data_dir}", *places(tmp_path), "--only", *names, "--trainer_flags", "--lstm_size", "8"])
    model = SectorModel.from_pretrained(tmp_path / "runs_dir" / names[0])
    test = Store(data_dir, *[tmp_path] * 3).splits("wiki_disease")["test"]
    expected = {name: f"{100 * score_sector(model, test, **own)['pk']:.1f}" for name, own in sector.METHODS.items()}
    assert {name: row_of(tmp_path, f"| `bloom`, {name} |")[1] for name in expected} == expected
    assert len(set(expected.values())) > 1
    # Each planted section is one paragraph.
    assert row_of(tmp_path, "| Every paragraph")[1] == row_of(tmp_path, "| Sentence classifier, `nl`")[1] == "0.0"
    assert not (tmp_path / "results_dir/sector-wiki_disease-bloom-seed43.json").exists()


@pytest.mark.parametrize(
    ("name", "benchmarks"),
    [
        ("results", [intent, sector, improvements]),
        ("speed", [speed]),
        ("chunking", [retrieval]),
        ("own-labels", [own_labels]),
        ("files", [web_pages]),
        ("finding", [finding]),
        ("scaling", [scaling]),
        ("language-models", [language_model]),
    ],
)
def test_each_page_shows_the_kept_scores(tmp_path, name, benchmarks):
    page = (ROOT / f"docs/{name}.md").read_text(encoding="utf-8")
    (tmp_path / "page").write_text(page, encoding="utf-8")
    for benchmark in benchmarks:
        benchmark.main(["--tables_only", f"--page={tmp_path / 'page'}"])
    assert (tmp_path / "page").read_text(encoding="utf-8") == page


def test_speed_command_writes_the_ratio_of_what_it_timed(ready, data_dir, tmp_path, monkeypatch):
    monkeypatch.setenv("RAYON_NUM_THREADS", "1")
    speed.main([f"--data_dir={data_dir}", *places(tmp_path), "--repeats=1", "--only", "speed-training"])
    seconds = json.loads((tmp_path / "results_dir/speed-training.json").read_text())["seconds"]
    assert row_of(tmp_path, "| an INTENT training step")[2] == f"{seconds['intent'] / seconds['linear']:.3g}x"
    assert row_of(tmp_path, "| `rubricate.sections`, speed")[2] == "not run"


def test_recall_counts_the_evidence_within_the_budget():
    chunks = [Chunk("a", 0, 1900, "tide"), Chunk("b", 1900, 2400, "reef"), Chunk("a", 1900, 2400, "moon moon tide")]
    questions = [{"corpus": "a", "evidence": [[1800, 2200]]}] * 3
    scores = bm25_scores(["tide", "moon", "reef"], chunks)
    # The budget cuts the second chunk after 100 characters, and another text's offsets count for nothing.
    assert recalls(questions, chunks, scores).tolist() == [0.5, 0.75, 0]


def test_text_tiling_finds_a_planted_boundary():
    paragraphs = [" ".join([corpora.sentence(corpora.TOPIC_WORDS[topic])] * 8) for topic in ["sea"] * 5 + ["sky"] * 5]
    assert 40 in sector_baselines.text_tiling(as_document("\n".join(paragraphs)))
