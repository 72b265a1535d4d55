import gzip
import json

import datasets
import pytest
from huggingface_hub import DatasetCard

from dataset_scripts import CorpusError, export_corpus, label_names, load_corpus
from tests.support import corpora, documents

CSV = 'id,sentence,label\na,"Tides, we found, rose.",result\na,A café sailed.,method\nb,"He said ""go"".",method\n'
DOCUMENTS = [
    {"id": "a", "sentences": ["Tides, we found, rose.", "A café sailed."], "labels": ["result", "method"]},
    {"id": "b", "sentences": ['He said "go".'], "labels": ["method"]},
]
JSONL = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in DOCUMENTS)
SENTENCE_ROWS = [
    {"doc_id": row["id"], "text": text, "label": label}
    for row in DOCUMENTS
    for text, label in zip(row["sentences"], row["labels"], strict=True)
]
MARKDOWN = """---
author: Ada
---
# Sailing

A lead.

## Boats *and* `rigs`
Hulls float.
```
# not a heading
```
### Sails
They pull.

Weather
-------
Wind blows.
"""


def load(tmp_path, name, content):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_corpus(tmp_path / name, fill_splits=False)["train"]


def named(dataset):
    names = label_names(dataset)
    return [{**row, "labels": [names[id_] for id_ in row["labels"]]} for row in dataset]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("plain.csv", CSV),
        ("bom.csv", CSV.encode("utf-8-sig")),
        ("utf16.csv", CSV.encode("utf-16")),
        ("windows.csv", CSV.replace("\n", "\r\n").encode("cp1252")),
        ("zipped.csv.gz", gzip.compress(CSV.encode())),
        ("titled.csv", "My labels\n,,\n" + CSV.replace("id,sentence,label", "Abstract ID, Sentence ,LABEL") + ",,\n\n"),
        (
            "semicolons.csv",
            'sep=;\nlabel;id;text\nresult;a;Tides, we found, rose.\nmethod;a;A café sailed.\nmethod;b;He said "go".',
        ),
        ("tabs.txt", "id\ttext\tlabel\n" + "".join("\t".join(row.values()) + "\n" for row in SENTENCE_ROWS)),
        ("documents.jsonl", JSONL),
        ("spaced.jsonl", ("\n" + JSONL.replace("\n", "\r\n\r\n")).encode("utf-8-sig")),
        ("list.json", json.dumps(DOCUMENTS, indent=2)),
        ("sentences.jsonl", "\n".join(map(json.dumps, SENTENCE_ROWS))),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
def test_files_as_people_save_them(tmp_path, name, content):
    assert named(load(tmp_path, name, content)) == DOCUMENTS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", JSONL + "{oops\n", "line 3: not valid JSON"),
        ("a.jsonl", JSONL + '{"sentences": ["A.", "B."], "labels": ["x"]}', "line 3: 2 sentences, but 1 labels"),
        ("a.jsonl", JSONL + '{"sentences": ["A."]}', "line 3: no 'labels'"),
        ("a.jsonl", JSONL + '{"sentences": [" "], "labels": ["x"]}', "line 3: a sentence must be"),
        ("a.jsonl", JSONL + '{"sentences": ["A."], "labels": [null]}', "line 3.*the label is empty"),
        ("a.jsonl", JSONL + "[1]", "line 3: expected a JSON object"),
        ("a.json", json.dumps(DOCUMENTS)[:-1], "line 1: the file ends before its JSON list does"),
        ("a.jsonl", "\n", "line 1: the file is empty"),
        ("a.json", "[]", "is empty"),
        ("a.txt", "###1\nx\tA.\tchecked\n", "line 2: .*no further column"),
        ("a.csv", "id,sentence,label\n", "is empty"),
        ("a.csv", "sentence,lable\nA.,x\n", "line 1: expected a header with"),
        ("a.csv", CSV + 'c,"Open quote.,x\nc,More.,x\n', "line 5: a quote is not closed"),
        ("a.csv", CSV + 'c,"Open quote.,x\nc,It is 5",x\n', "line 5: a quote is not closed"),
        ("a.csv", CSV + "c,One, two.,x\n", "line 5: 4 cells"),
        ("a.csv", CSV + "c,Unlabelled.,\n", "line 5.*the label is empty"),
        ("a.csv", CSV + ",No id.,x\n", "line 5: the document id is empty"),
        ("a.csv", b"PK\x03\x04\x00\x81binary", "is a zip archive"),
        (
            "a.json",
            '[\n{"text": "Short.", "annotations": [{"begin": 0, "length": 9}]}]',
            "line 2: a section runs from 0 to 9",
        ),
    ],
    ids=lambda value: value if len(value) < 30 else "",
)
def test_errors_name_file_and_line(tmp_path, name, content, message):
    with pytest.raises(CorpusError, match=f"{name}.*{message}"):
        load(tmp_path, name, content)


def test_spellings_of_one_label_are_one_class(tmp_path, caplog):
    dataset = load(tmp_path, "a.csv", CSV + "c,One.,Method\nc,Two.,METHOD.\n")
    assert label_names(dataset) == ["method", "result"]
    assert named(dataset)[2]["labels"] == ["method", "method"]
    assert "Reading the label 'METHOD.' as 'method'" in caplog.text


def test_a_number_is_one_class_however_it_is_written(tmp_path):
    assert label_names(load(tmp_path, "a.csv", "id,sentence,label\na,One.,1\na,Two.,1.0\na,Three.,2.0\n")) == ["1", "2"]


def test_any_readable_documents_teach_their_headings(tmp_path, caplog):
    for name in ("pdf", "docx", "html", "rst"):
        (tmp_path / f"guide.{name}").write_bytes(documents.DOCUMENTS[name])
    (tmp_path / "logo.png").write_bytes(b"\x89PNG")
    rows = load_corpus(tmp_path, fill_splits=False)["train"]
    assert [[part["heading"] for part in row["sections"]] for row in rows] == [
        ["Boats", "Boats | Sails", "Weather"]
    ] * 4
    assert "logo.png is a PNG image" in caplog.text


def test_markdown_headings_leave_the_text(tmp_path):
    (row,) = load(tmp_path, "boats.md", MARKDOWN.replace("\n", "\r\n"))
    assert row["title"] == "Sailing"
    assert [(part["heading"], row["text"][part["start"] : part["end"]].strip()) for part in row["sections"]] == [
        ("", "A lead."),
        ("Boats and rigs", "Hulls float.\n```\n# not a heading\n```"),
        ("Boats and rigs | Sails", "They pull."),
        ("Weather", "Wind blows."),
    ]


def test_java_offsets_are_converted(tmp_path):
    annotations = [{"begin": 0, "length": 6, "sectionHeading": "A"}, {"begin": 6.0, "length": 4, "sectionHeading": "B"}]
    (row,) = load(tmp_path, "a.json", json.dumps({"text": "🧪🧪. Sea.", "annotations": annotations}))
    assert [row["text"][part["start"] : part["end"]] for part in row["sections"]] == ["🧪🧪. ", "Sea."]


def test_missing_splits_follow_the_seed(corpus_files):
    first, again, other = (load_corpus(corpus_files["intent"], seed=seed) for seed in (1, 1, 2))
    assert first.num_rows == {"train": 40, "validation": 5, "test": 5}
    assert len({id_ for split in first.values() for id_ in split["id"]}) == 50
    assert first["test"].to_list() == again["test"].to_list() != other["test"].to_list()


def test_file_names_give_splits_and_only_the_missing_one_is_made(tmp_path):
    rows = corpora.abstracts(13)
    corpora.write_jsonl(tmp_path / "latest_train.jsonl", rows[:10])
    corpora.write_jsonl(tmp_path / "Test.jsonl", rows[10:])
    (tmp_path / "README.md").write_text("# About\nMy labels.")
    corpus = load_corpus(tmp_path)
    assert corpus.num_rows == {"train": 9, "validation": 1, "test": 3}
    assert named(corpus["test"]) == rows[10:]


def test_a_folder_of_markdown(tmp_path):
    for name in ("a.md", "test-results.md", "more/b.markdown", "test/c.md", ".git/d.md"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(MARKDOWN)
    (tmp_path / "package.json").write_text("{}")
    corpus = load_corpus(tmp_path)
    assert corpus.num_rows == {"train": 2, "validation": 1, "test": 1}
    assert corpus["test"][0]["id"] == "test/c.md"


def test_too_few_documents_to_split(tmp_path):
    (tmp_path / "a.csv").write_text(CSV, encoding="utf-8")
    with pytest.raises(CorpusError, match="at least 3 documents; there are 2"):
        load_corpus(tmp_path / "a.csv")


def test_a_table_with_class_labels_keeps_their_names(tmp_path):
    table = datasets.Dataset.from_list(SENTENCE_ROWS).class_encode_column("label")
    table.to_parquet(tmp_path / "rows.parquet")
    assert named(load_corpus(tmp_path / "rows.parquet", fill_splits=False)["train"]) == DOCUMENTS


def test_exports_with_the_same_name_are_not_confused(corpus_files, tmp_path):
    for seed in (1, 2):
        corpus = load_corpus(corpus_files["intent"], seed=seed)
        folder = export_corpus(corpus, tmp_path / str(seed) / "export")
        assert datasets.load_dataset(str(folder))["test"].to_list() == corpus["test"].to_list()


@pytest.mark.parametrize("kind", ["intent", "sector"])
def test_an_export_opens_with_plain_datasets(corpus_files, tmp_path, kind):
    corpus = load_corpus(corpus_files[kind])
    folder = export_corpus(corpus, tmp_path / "export", "mine")
    assert DatasetCard.load(folder / "README.md").data.pretty_name == "mine"
    for loaded in (datasets.load_dataset(str(folder)), load_corpus(folder)):
        for split in corpus:
            assert loaded[split].features == corpus[split].features
            assert loaded[split].to_list() == corpus[split].to_list()
    with pytest.raises(CorpusError, match="not an empty folder"):
        export_corpus(corpus, folder)


@pytest.mark.parametrize(
    ("name", "header", "row"), [("train.txt", "###1", "{}\t{}"), ("train.csv", "id,label,sentence", "1,{},{}")]
)
def test_swapped_labels_and_sentences_are_refused(tmp_path, name, header, row):
    pairs = [("Falls are common.", "why"), ("They hurt.", "why"), ("We lit the floors.", "how")]
    (tmp_path / name).write_text("\n".join([header, *(row.format(*pair) for pair in pairs)]))
    with pytest.raises(CorpusError, match=r"swapped: it has 3 labels, such as 'Falls are common\.'"):
        load_corpus(tmp_path / name, fill_splits=False)
