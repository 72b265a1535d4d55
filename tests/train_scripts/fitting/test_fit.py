"""`rubricate fit`, from the files that people have to a model that everything takes."""

import csv
import json
import random
from collections import Counter

import openpyxl
import pandas
import pytest
import torch
import transformers

import rubricate
from dataset_scripts import CorpusError
from rubricate.cli import main
from rubricate.loading import load_model
from tests.support import corpora
from tests.support.exports import workbook
from tests.support.training import train
from train_scripts.fitting.labelled_documents import read_examples

pytestmark = pytest.mark.slow

ROWS = [
    (row["id"], *pair) for row in corpora.abstracts(12) for pair in zip(row["sentences"], row["labels"], strict=True)
]


@pytest.fixture
def fit(encoders, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda examples, **options: rubricate.fit(examples, "model", encoder=encoders["bert"], quiet=True, **options)


def table(path, rows, header=("id", "sentence", "label"), delimiter=","):
    if path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        for row in (["My labels"], header, *rows):
            book.active.append(list(row))
        for cell in (own for row in book.active for own in row if own.data_type == "f"):
            cell.data_type = "s"
        book.save(path)
    else:
        with path.open("w", newline="", encoding="utf-8-sig") as file:
            csv.writer(file, delimiter=delimiter).writerows([header, *rows])
    return path


def pairs(path, task=None):
    return [
        pair for own in read_examples(path, task)[1] for pair in zip(own.document.sentences, own.labels, strict=True)
    ]


def test_both_kinds_learn_their_labels(fitted_folders):
    rows, (article,) = corpora.abstracts(20, seed=9), corpora.articles(1, seed=9)
    found = [own["label"] for result in rubricate.roles(rows, model=fitted_folders["roles"]) for own in result]
    assert sum(map(str.__eq__, found, (label for row in rows for label in row["labels"]))) > 0.85 * len(found)
    sections = rubricate.sections(article["text"], model=fitted_folders["sections"])
    assert [(section["start"], section["label"]) for section in sections] == [
        (section["start"], corpora.TOPICS[section["label"]]) for section in article["sections"]
    ]
    headed = rubricate.sections("# Sky\n\nWave tide reef.\n\n# Sea\n\nMoon star.", model=fitted_folders["sections"])
    assert [own["label"] for own in headed] == ["sky", "sea"]


@pytest.mark.parametrize("task", ["roles", "sections"])
def test_a_document_gets_the_same_answer_in_any_batch(fitted_folders, task):
    texts = [corpora.articles(1)[0]["text"], "Wave.", "Moon star.\nWheat barn. Rose fell."]
    pipeline = rubricate.pipeline(model=fitted_folders[task])
    for text, together in zip(texts, pipeline(texts), strict=True):
        assert [own["score"] for own in together] == pytest.approx([own["score"] for own in pipeline(text)], abs=1e-4)


@pytest.mark.parametrize(("task", "kind"), [("roles", "intent"), ("sections", "sector")])
def test_the_trainers_go_on_from_it(fitted_folders, corpus_files, tmp_path, task, kind):
    flags = ["--dataset", corpus_files[kind], "--model_name_or_path", fitted_folders[task], "--num_train_epochs", 1]
    scores = train(kind, {kind: flags}, tmp_path)["test"]
    assert scores["micro_f1" if kind == "intent" else "sentence_accuracy"] > 0.8


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.xlsx", "a.jsonl"])
def test_rows_without_a_label_are_context(tmp_path, name):
    rows = [(id_, text, label if index % 3 else "") for index, (id_, text, label) in enumerate(ROWS)]
    if name == "a.jsonl":
        path = corpora.write_jsonl(tmp_path / name, ({"id": a, "text": b, "label": c or None} for a, b, c in rows))
    else:
        path = table(tmp_path / name, rows, delimiter="\t" if name == "a.tsv" else ";")
    assert pairs(path) == [(text, label or None) for _, text, label in rows]
    with pytest.raises(CorpusError, match=r"(line|row) \d: the label is empty"):
        rubricate.load_corpus(path)


@pytest.mark.parametrize("suffix", ["xlsx", "csv"])
@pytest.mark.parametrize("task", ["roles", "sections"])
def test_our_own_table_is_read_back_after_sorting_and_correcting(model_folders, tmp_path, task, suffix):
    texts = [
        "=Wave tide. Moon star.\n\n# Farm\n\n-Wheat barn.",
        "",
        "Reef salt. " * (4000 if task == "sections" else 2),
    ]
    source = corpora.write_jsonl(tmp_path / "in.jsonl", ({"id": f"d{n}", "text": own} for n, own in enumerate(texts)))
    count = ["--num-sections", "1", "--no-split-at-headings"] * (task == "sections")
    main([task, str(source), "--model", model_folders[task], "-o", str(path := tmp_path / f"out.{suffix}"), *count])
    if suffix == "xlsx":
        header, *rows = map(list, (sheet := openpyxl.load_workbook(path).active).values)
        (validation,) = sheet.data_validations.dataValidation
        assert "C2" in validation.sqref and set(validation.formula1.strip('"').split(",")) <= {
            *corpora.ROLES,
            *corpora.TOPICS,
        }
    else:
        header, *rows = csv.reader(path.open(encoding="utf-8-sig", newline=""))
    rows[0][header.index("label")] = "mine"
    if task == "roles":
        random.Random(0).shuffle(rows)
    found, documents, _ = read_examples(table(path, rows, header), None)
    by_id = {document.row["id"]: document for document in documents}
    assert found == task and by_id["d0"].labels[0] == "mine"
    assert {id_: own.document.text.split() for id_, own in by_id.items()} == {
        "d0": texts[0].split(),
        "d2": texts[2].split(),
    }


@pytest.mark.parametrize("slip", ["Methods", "metod", "mehtod", "methud"])
def test_a_misspelt_label_is_named_with_its_row(fit, tmp_path, slip):
    with pytest.raises(CorpusError, match=f"row 6: the label '{slip}' .* misspelling of 'method'"):
        fit(table(tmp_path / "a.xlsx", [*ROWS[:3], (ROWS[3][0], "Wave.", slip), *ROWS[3:]]))


def test_labels_that_only_resemble_each_other_stay(tmp_path):
    rows = [
        ("a", f"Wave of {label}.", label)
        for label in ["phase I"] * 9 + ["phase II", "arm A"] + ["arm B", "inclusion"] * 9 + ["exclusion"]
    ]
    assert len({label for _, label in pairs(table(tmp_path / "a.csv", rows))}) == 6


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([], "has no rows"),
        ([("a", "Wave.", "")], "has no labels"),
        (
            [("a", "Wave.", ""), ("a", "Moon.", "sea"), ("b", "Star.", "Sea")],
            "line 3: this and every other label is 'sea'",
        ),
        ([("a", "Wave. Tide. Reef.", "sea"), ("a", "Moon. Star. Comet.", "sky")], "--task roles or --task sections"),
    ],
)
def test_what_teaches_nothing_gets_a_message(tmp_path, rows, message):
    with pytest.raises(SystemExit, match=message):
        main(["fit", str(table(tmp_path / "a.csv", rows)), "--output", str(tmp_path / "model")])
    assert not (tmp_path / "model").exists()


def test_it_ends_with_scores_and_says_what_is_lacking(encoders, tmp_path, capsys):
    path = table(tmp_path / "a.csv", [*ROWS, (ROWS[0][0], "Sail salt.", "funding")])
    main(["fit", str(path), "--output", str(tmp_path / "model"), "--encoder", encoders["bert"]])
    printed, scores = capsys.readouterr().out, json.loads((tmp_path / "model/results.json").read_text())
    assert (
        f"{scores['accuracy']:.1%} right" in printed
        and scores["majority_accuracy"] < 0.5 < 0.8 < scores["accuracy"] < 1
    )
    assert "These need more examples: funding." in printed and scores["per_label"]["funding"]["f1"] == 0
    assert "| funding | 1 | 1 |" in (tmp_path / "model/README.md").read_text()


def test_it_holds_no_sentence_and_no_rare_word(fit, tmp_path):
    rare = [(ROWS[0][0], "Xq zj xq.", "method")] * 9
    fit(table(tmp_path / "secret-name.csv", [*ROWS, *rare]))
    stored = b"".join(file.read_bytes() for file in (tmp_path / "model").iterdir() if "tokenizer" not in file.name)
    assert not [own for own in (ROWS[0][1], "Xq zj", "secret-name", str(tmp_path.parent)) if own.encode() in stored]
    model = transformers.AutoModel.from_pretrained("model")
    batch = model.processor("xq zj")
    inputs = model.probe_inputs(
        batch["input_ids"], batch["sentence_ids"], batch["sentence_mask"], torch.zeros(1, 1, 32)
    )
    # Only the closing separator is known.
    assert model.probe.by_label["words"].weight[:, inputs.keys].any(0).sum() == 1


def test_a_folder_is_replaced_only_if_it_is_a_models_and_only_when_asked(fit, tmp_path):
    path = table(tmp_path / "a.csv", ROWS[:4] + ROWS[-4:])
    fit(path)
    with pytest.raises(FileExistsError, match="--overwrite"):
        fit(path)
    assert rubricate.roles("Wave.", model=fit(path, overwrite=True))
    mine = [tmp_path / "model" / name for name in ("thesis.docx", "analysis.py", ".env", ".notes/a")]
    mine[-1].parent.mkdir()
    for file in mine:
        file.write_text("mine")
    fit(path, overwrite=True)
    assert [file.read_text() for file in mine] == ["mine"] * 4
    (tmp_path / "model/README.md").write_text("mine")
    with pytest.raises(FileExistsError, match="not written by rubricate"):
        fit(path, overwrite=True)
    with pytest.raises(FileExistsError, match="other files"):
        rubricate.fit(path, tmp_path)


def test_a_planted_name_cannot_be_read_back(fit):
    def traces(name):
        """Of a sentence that two of five documents share: which words have a weight, and what each counts for."""
        texts = ["Wave rose.", "Tide fell."]
        rows = [
            {"id": id_, "sentence": text, "label": text[0]}
            for id_ in range(5)
            for text in (*texts, "Sail." + " Salt." * id_, *[name] * (id_ < 2))
        ]
        probe = load_model(
            fit([{**row, "label": "a" if row["label"] == "W" else "b"} for row in rows], overwrite=True)
        ).probe
        return probe.by_label["words"].weight.abs().sum(0), probe.rarities

    (sizes, rarities), (other_sizes, other_rarities) = traces("Comet barn doubled."), traces("Planet soil differed.")
    assert sizes.any() and torch.equal(sizes > 0, other_sizes > 0) and torch.equal(rarities, other_rarities)
    # Even a word that all documents have shares its weight with fifteen others.
    assert sizes.unique(return_counts=True)[1].min() > 15


@pytest.mark.parametrize("as_frame", [False, True])
def test_a_table_of_texts_and_labels_needs_no_ids(fit, tmp_path, as_frame):
    path = table(tmp_path / "a.csv", [row[1:] for row in ROWS], ("text", "label"))
    report = fit(pandas.read_csv(path, encoding="utf-8-sig") if as_frame else path)
    assert report.scores["documents"] == len(ROWS) and report.scores["accuracy"] > report.scores["majority_accuracy"]
    assert not load_model(report).probe.transitions.any()


def test_a_cell_with_two_labels_counts_as_both(fit, tmp_path):
    first, second = ROWS[0][2], ROWS[-1][2]
    counts = fit(table(tmp_path / "a.csv", [*ROWS, (ROWS[-1][0], "Tide and star.", f"{first}, {second}")])).scores[
        "per_label"
    ]
    expected = Counter([*(row[2] for row in ROWS), first, second])
    assert {label: scores["sentences"] for label, scores in counts.items()} == expected


def test_no_labels_vanish_in_silence(fit, tmp_path):
    with pytest.raises(CorpusError, match="label"):
        fit(table(tmp_path / "a.csv", [(*row, "late") for row in ROWS], ("id", "sentence", "label", "label")))
    for sheet, fault in (
        ([("id", "sentence", "lable"), ROWS[0]], "header"),
        ([("id", "sentence", "label"), ("x", "A.", "=B2")], "formula"),
    ):
        (tmp_path / "a.xlsx").write_bytes(workbook([("id", "sentence", "label"), *ROWS], sheet))
        with pytest.raises(CorpusError, match=fault):
            fit(tmp_path / "a.xlsx")


def test_documents_with_headings_need_no_labels(fit, tmp_path):
    corpora.write_markdown(tmp_path / "notes", corpora.articles(4))
    assert set(fit(tmp_path / "notes").scores["per_label"]) == {"The Ocean", "Space", "Crops and animals"}
