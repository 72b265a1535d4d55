"""`find`, with the ready encoders."""

import csv
import json
import os
import shutil
from pathlib import Path

import openpyxl
import pyarrow.parquet
import pytest
import transformers

import rubricate
from benchmarks.finding.cells import COMMON_KINDS
from rubricate.cli import main
from rubricate_core.finding.example_files import read_examples
from rubricate_core.matching.meanings import meanings
from rubricate_core.ready.sources import HubOptions
from tests.support.documents import DOCUMENTS, WIND, subtitles
from tests.support.hub import hub_environment, serve_hub
from tests.support.paths import ROOT
from tests.support.processes import run_json
from train_scripts.ready.clause_kinds import CLAUSE_KINDS

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("ready")]

CLEANING, SOFTWARE = ((ROOT / f"examples/contracts/{name}.md").read_text() for name in ("cleaning", "software"))
LABELS = ["governing law", "insurance", "source code escrow"]
KEYS = "The Supplier shall keep the Customer's keys safe"


def statuses(findings):
    return [finding["status"] for finding in findings]


def example(number):
    """Nothing in the clause says "K7"."""
    clause = (
        f"The dog {['Rex', 'Bob', 'Ida', 'Max', 'Pip', 'Sam'][number]} may walk on the pier if it is kept on a lead."
    )
    text = (
        SOFTWARE.replace("## 3.", f"## 2a. Animals\n\n{clause}\n\n## 3.")
        if number % 3
        else f"{CLEANING}\nCopy {number}."
    )
    start = text.find(clause)
    return {"text": text, "clauses": [{"label": "K7", "start": start, "end": start + len(clause)}] * (start > 0)}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return shutil.copytree(ROOT / "examples/contracts", Path("contracts"))


def test_a_name_is_found_with_its_words_and_place_or_is_absent():
    findings = rubricate.find(SOFTWARE, LABELS, top_k=2)
    assert [finding["label"] for finding in findings] == LABELS and statuses(findings)[::2] == ["found", "absent"]
    first = findings[0]["passages"][0]
    assert "State of Oregon" in first["text"] and first["path"][-1] == "6. Governing law"
    for finding in findings:
        scores = [passage["score"] for passage in finding["passages"]]
        assert len(scores) == 2 and 1 > finding["score"] == scores[0] >= scores[1] > 0
        assert all(SOFTWARE[one["start"] : one["end"]] == one["text"] for one in finding["passages"])


def test_no_answer_depends_on_other_documents_or_labels():
    both = rubricate.find([CLEANING, SOFTWARE], [*LABELS, "Kündigung"])
    assert both[1] == rubricate.find(SOFTWARE, [*LABELS, "Kündigung"])
    (alone,) = rubricate.find(SOFTWARE, LABELS[1:2])
    assert alone["score"] == pytest.approx(both[1][1]["score"], abs=1e-4)
    assert rubricate.pipeline("passage-finding")([CLEANING, SOFTWARE], [*LABELS, "Kündigung"]) == both


def test_one_passage_answers_two_labels_and_the_model_knows_its_own():
    findings = {finding["label"]: finding for finding in rubricate.find(CLEANING, model="contracts")}
    law, assignment = (findings[label]["passages"][0] for label in ("governing law", "anti-assignment"))
    assert len(findings) == 26 and law["text"] == assignment["text"] and findings["insurance"]["status"] == "found"
    (same,) = rubricate.pipeline(model="contracts")(CLEANING, labels="Insurance")
    assert same["label"] == "Insurance" and same["score"] == pytest.approx(findings["insurance"]["score"], abs=1e-3)


def test_a_passage_has_its_page_or_time(tmp_path):
    (tmp_path / "paper.pdf").write_bytes(DOCUMENTS["pdf"])
    (tmp_path / "talk.srt").write_text(subtitles(30))
    (paper,), (talk,) = rubricate.find([tmp_path / "paper.pdf", tmp_path / "talk.srt"], [WIND.replace(",", "")])
    assert paper["passages"][0]["pages"][1] == 2 and "seconds" in talk["passages"][0]


@pytest.mark.parametrize(
    "text", ["", "7", "# Only a heading", "潮が満ちる。", "a \ud800 b", "| a | b |\n|---|---|\n| 1 | 2 |"]
)
def test_an_odd_document_has_an_item_for_each_label_and_nothing_is_found(text):
    assert "found" not in statuses(findings := rubricate.find(text, [*LABELS, "the"])[:3]) and len(findings) == 3
    assert text or statuses(findings) == ["unsure"] * 3


def test_a_trades_english_terms_are_not_taken_for_foreign():
    english = [
        "exclusivity",
        "indemnification",
        "pathophysiology",
        "non compete",
        "Is a party's die cast?",
        *CLAUSE_KINDS,
    ]
    foreign = ["Haftung", "Datenschutz", "résiliation", "Wer haftet und wann ist das?"]
    assert [
        name for name in (*english, *foreign) if meanings(HubOptions()).language(SOFTWARE, [name]) != "english"
    ] == foreign


def test_between_languages_a_name_is_never_absent():
    (law, escrow) = rubricate.find(SOFTWARE, ["anwendbares Recht", "Hinterlegung des Quellcodes"])
    assert "Oregon" in law["passages"][0]["text"] and escrow["status"] == "unsure"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Say what to find"),
        ({"labels": ["law"], "top_k": 0}, "top_k"),
        ({"labels": ["law"], "model": "general"}, "topic-segmentation"),
        (
            {"examples": [{"text": "A.", "clauses": [{"label": "x", "start": 0, "end": 9}]}]},
            "Example 1.*has 2 characters",
        ),
        ({"examples": [{"text": "A."}]}, "Example 1: expected"),
        ({"examples": []}, "nothing to learn"),
    ],
)
def test_a_bad_call_says_why(options, message):
    with pytest.raises(ValueError, match=message):
        rubricate.find("A text.", **options)


def test_examples_teach_a_label_and_fit_keeps_it(tmp_path):
    examples, new = list(map(example, range(6))), CLEANING + "\n## 7. Pets\n\nA dog must be kept on a lead on the pier."
    (taught,) = rubricate.find(new, examples=examples)
    assert "A dog must" in taught["passages"][0]["text"]
    report = rubricate.fit(examples, tmp_path / "model", task="find", quiet=True)
    assert report.scores["per_label"]["K7"]["present"] == 4 and "wrong blanks" in str(report)
    assert rubricate.find(new, model=tmp_path / "model") == [taught]
    rubricate.register()
    transformers.AutoModel.from_pretrained(tmp_path / "model").save_pretrained(tmp_path / "copy")
    assert transformers.pipeline(model=str(tmp_path / "copy"))(new) == [taught]
    assert not [file for file in (tmp_path / "model").iterdir() if b"on a lead" in file.read_bytes()]
    (tmp_path / "copy/model.safetensors").write_bytes(b"cut")
    with pytest.raises(OSError, match="damaged"):
        rubricate.find(new, model=tmp_path / "copy")


PUSH_AND_LOAD = """
import json, sys, rubricate, transformers
model = transformers.AutoModel.from_pretrained(rubricate.ready_model("contracts"), trust_remote_code=True)
model.push_to_hub("someone/clauses")
remote = transformers.pipeline(model="someone/clauses", trust_remote_code=True)
print(json.dumps([remote(sys.argv[1], "insurance"), rubricate.find(sys.argv[1], "insurance", model="someone/clauses")]))
"""


def test_a_finder_is_pushed_and_loaded_by_its_id():
    with serve_hub() as hub:
        found = run_json(PUSH_AND_LOAD, CLEANING, env=hub_environment(hub, os.environ["HF_HOME"]))
    assert found == [rubricate.find(CLEANING, "insurance", model="contracts")] * 2 and hub.private["someone/clauses"]


def test_examples_add_to_a_model(caplog):
    labels = ["K7", "insurance", "mooring"]
    findings = rubricate.find(CLEANING, labels, examples=list(map(example, range(3))), model="contracts")
    assert findings[1] == rubricate.find(CLEANING, labels, model="contracts")[1] and "alone: mooring" in caplog.text


def test_it_needs_no_torch():
    code = "import sys, rubricate; rubricate.find('Ohio law.', model='contracts'); print(int('torch' in sys.modules))"
    assert run_json(code) == 0


def test_each_format_shows_no_passage_for_an_absent_label(folder, capsys):
    (folder / "broken.pdf").write_bytes(b"%PDF-1.4 cut")
    for ending in ("jsonl", "csv", "xlsx", "md", "txt", "parquet"):
        with pytest.raises(SystemExit, match="1"):
            main(["find", "contracts", "--labels", ",".join(LABELS), "--output", f"out.{ending}"])
    broken, _, software = map(json.loads, Path("out.jsonl").read_text().splitlines())
    assert "broken.pdf" in broken["error"] and software["source"] == "contracts/software.md"
    assert [len(finding["passages"]) for finding in software["findings"]][::2] == [3, 0]
    rows = list(csv.DictReader(Path("out.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert [(row["status"], row["text"]) for row in rows if row["label"] == LABELS[2]] == [("absent", "")] * 2
    assert pyarrow.parquet.read_table("out.parquet").num_rows == len(rows)
    assert "source code escrow: absent\n" in Path("out.txt").read_text() and "Oregon" in Path("out.md").read_text()
    answers, passages, _ = openpyxl.load_workbook("out.xlsx")
    assert [cell.value for cell in answers[1]][2:5] == LABELS and passages.max_row == len(rows) + 1
    assert "Oregon" in answers["C4"].value and answers["E4"].value is None


def corrected(cells, labels="governing law,liability,source code escrow"):
    main(["find", "contracts", "--labels", labels, "--output", "review.xlsx"])
    book = openpyxl.load_workbook("review.xlsx")
    assert book.active["D2"].fill.fgColor.rgb.endswith("FFE699") and book.active["C3"].fill.fill_type is None
    for place, value in cells.items():
        book.active[place] = value
    book.save("review.xlsx")


def test_a_corrected_workbook_teaches_and_her_answers_stand(folder):
    corrected({"D2": KEYS.upper().replace("'", "’") + " (page 2)", "C2": "none"})
    (one,) = read_examples("review.xlsx").documents
    start = CLEANING.index(KEYS)
    assert one.confirmed == {"governing law": [], "liability": [(start, start + len(KEYS))]}
    assert list(one.unconfirmed) == ["source code escrow"] and one.document.text == CLEANING
    for source, target in (("review.xlsx", "second.xlsx"), ("second.xlsx", "third.xlsx")):
        main(["find", "contracts", "--examples", source, "--output", target])
        assert [cell.value for cell in openpyxl.load_workbook(target).active[2]][2:4] == [None, KEYS]
    main(["fit", "--task", "find", "review.xlsx", "--output", "model"])
    assert len(rubricate.find(SOFTWARE, model="model")) == 3


def test_a_checked_row_accepts_its_unsure_cells_and_a_new_column_is_a_label(folder):
    corrected({"H3": "x", "I1": "support", "I3": "answer each request"})
    (one,) = read_examples("review.xlsx").documents
    assert [len(spans) for spans in one.confirmed.values()] == [1, 1, 0, 1] and list(one.confirmed)[-1] == "support"


def test_words_that_the_document_lacks_name_their_cell(folder):
    corrected({"D2": "They look after the keys"}, "governing law,liability")
    with pytest.raises(SystemExit, match="row 2, column liability: the document does not say"):
        main(["find", "contracts", "--examples", "review.xlsx"])
    with pytest.raises(SystemExit, match="would overwrite the input"):
        main(["find", "contracts", "--examples", "review.xlsx", "--output", "review.xlsx", "--overwrite"])


def test_on_real_contracts_the_ready_model_is_right_where_it_decides(shared):
    examples = read_examples(shared / "data/contracts/validation.jsonl.gz").documents[:8]
    results = rubricate.find([one.document.text for one in examples], COMMON_KINDS, model="contracts", quiet=True)
    cells = [
        (cell["status"], bool(one.answers[cell["label"]]))
        for one, own in zip(examples, results, strict=True)
        for cell in own
    ]
    decided = [(status == "found") == is_present for status, is_present in cells if status != "unsure"]
    assert len(decided) > 0.7 * len(cells) and sum(decided) > 0.9 * len(decided)


def study(number, is_funded):
    thanks = f"This work was supported by the {['Alder', 'Birch', 'Cedar', 'Elm'][number % 4]} Trust's scholarship."
    text = (ROOT / "examples/article.txt").read_text(encoding="utf-8") + f"\n\nWe counted {number} times."
    clauses = [{"label": "funding", "start": len(text) + 2, "end": len(text) + 2 + len(thanks)}]
    return {"text": f"{text}\n\n{thanks}", "clauses": clauses} if is_funded else {"text": text, "clauses": []}


def test_outside_agreements_a_name_alone_is_never_absent():
    assert statuses(rubricate.find(study(1, True)["text"], ["funding", "Who paid for it?"])) == ["unsure"] * 2


@pytest.mark.parametrize(
    ("funded", "count", "expected"),
    [(2, 3, ["unsure", "unsure"]), (8, 12, ["found", "unsure"]), (4, 16, ["found", "absent"])],
)
def test_outside_agreements_a_label_is_decided_once_its_examples_bear_that_out(funded, count, expected):
    examples = [study(number, number < funded) for number in range(count)]
    results = rubricate.find([study(41, True)["text"], study(42, False)["text"]], examples=examples)
    assert [findings[0]["status"] for findings in results] == expected


def test_evaluate_says_that_it_takes_no_finder(tmp_path):
    row = {"text": "A. B.", "sections": [{"start": 0, "end": 5, "label": "x"}]}
    (corpus := tmp_path / "corpus.jsonl").write_text(json.dumps(row))
    with pytest.raises(SystemExit, match="not scored on a corpus"):
        main(["evaluate", "contracts", "--dataset", str(corpus), "--split", "all"])
