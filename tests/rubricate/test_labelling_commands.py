"""`rubricate roles`, `sections` and `topics`, from files to results."""

import csv
import io
import json
import sys

import pytest

import rubricate
from rubricate.cli import main
from tests.support import corpora
from tests.support.exports import FORMATS, REFERENCES
from tests.support.processes import finish, start
from tests.support.results import assert_same


@pytest.fixture
def command(model_folders, tmp_path, monkeypatch, capsys):
    """Runs in a folder with `export.ris`, and returns what was printed."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "export.ris").write_bytes(FORMATS["ris"])

    def run(name, *arguments):
        main([name, "--model", model_folders[name], *arguments])
        return capsys.readouterr()

    return run


@pytest.mark.parametrize(("name", "key"), [("roles", "sentences"), ("sections", "sections")])
def test_each_record_gets_the_pipelines_result(command, model_folders, name, key):
    printed = command(name, "export.ris", "--format", "jsonl")
    pipeline = rubricate.pipeline(model=model_folders[name])
    for line, (id_, title, text) in zip(printed.out.splitlines(), REFERENCES, strict=True):
        record = json.loads(line)
        assert_same(record.pop(key), pipeline(text))
        assert record == {"id": id_, "title": title, "source": "export.ris"}
    assert printed.err.endswith("3 records: 2 labelled, 1 without text, 0 broken.\n")


def test_a_broken_record_is_written_and_sets_the_exit_status(command, tmp_path, capsys):
    (tmp_path / "in").write_text('{"id": "a", "text": "Wave."}\n{"id": \n{"id": "c", "text": "Moon."}\n')
    with pytest.raises(SystemExit) as ended:
        command("roles", "in", "--output", "out.json")
    assert ended.value.code == 1
    records = json.loads((tmp_path / "out.json").read_text())
    assert [(record["id"], "error" in record) for record in records] == [("a", False), ("2", True), ("c", False)]
    assert "in, line 2: not valid JSON" in capsys.readouterr().err
    assert {path.name for path in tmp_path.iterdir()} == {"export.ris", "in", "out.json"}


def test_a_reviewers_table_opens_in_a_spreadsheet(command, tmp_path):
    command("roles", "export.ris", "--wide", "--only", "RESULT,method", "-o", "out.csv")
    content = (tmp_path / "out.csv").read_bytes()
    assert content.startswith(b"\xef\xbb\xbf")
    header, *rows = csv.reader(io.StringIO(content.decode("utf-8-sig")))
    assert header == ["id", "title", "method", "result", "error", "year", "authors", "journal", "doi", "source"]
    assert [row[0] for row in rows] == ["101", "102", "103"]


def test_sections_for_search_from_standard_input(command, monkeypatch):
    text = corpora.articles(1)[0]["text"]
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    sections = json.loads(command("sections", "--min-chars", "60", "--max-chars", "150", "--embeddings").out)[
        "sections"
    ]
    assert " ".join(section["text"] for section in sections).split() == text.split()
    assert all(60 <= len(section["text"]) <= 150 and len(section["embedding"]) == 20 for section in sections)


@pytest.mark.parametrize("output_format", ["text", "csv", "markdown", "html"])
@pytest.mark.parametrize("name", ["roles", "sections"])
def test_every_format_shows_every_record(command, name, output_format):
    printed = command(name, "export.ris", "--format", output_format).out
    assert all(title in printed for _, title, _ in REFERENCES) and "Reefs are at risk" in printed
    assert "\x1b" not in printed


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["roles", "absent.ris"], "Cannot read absent.ris: No such file"),
        (["roles", "export.ris", "--only", "aims"], "no label 'aims'. It has: background, method, result"),
        (["roles", "export.ris", "-o", "export.ris", "--format", "csv"], "would overwrite the input"),
        (["roles", "export.ris", "-o", "absent/out.csv"], "there is no folder"),
        (["roles", "export.ris", "-o", "out.xls"], "Cannot write a .xls file"),
        (["roles", "export.ris", "--wide", "--format", "html"], "--wide needs"),
        (["roles", "export.ris", "--explain", "--format", "csv"], "--explain needs"),
        (["roles", "export.ris", "--resume"], "--resume needs --output"),
        (["roles", "export.ris", "--model", "abstract"], "none of the ready models"),
        (["roles", "export.ris", "--device", "abacus"], "on abacus"),
        (["sections", "export.ris", "--min-chars", "9", "--max-chars", "5"], "must not exceed"),
        (["sections", "export.ris", "--tokenizer", "any"], "max_tokens, which is missing"),
        (["sections", "export.ris", "--overlap-chars", "9"], "needs max_chars or max_tokens"),
        (["sections", "export.ris", "--method", "emd", "--boundary-threshold", "0.3"], "has no boundary_threshold"),
        (["sections", "export.ris", "--depth", "4"], "depth must be at most 3"),
        (["sections", "export.ris", "--boundary-threshold", "nan"], "boundary_threshold"),
    ],
)
def test_mistakes_end_in_a_message(command, tmp_path, arguments, message):
    with pytest.raises(SystemExit, match=f"rubricate: error: .*{message}"):
        command(*arguments)
    assert [path.name for path in tmp_path.iterdir()] == ["export.ris"]


@pytest.mark.slow
def test_a_closed_pipe_ends_quietly(model_folders, tmp_path):
    corpora.write_jsonl(tmp_path / "in", corpora.abstracts(600))
    process = start(["-m", "rubricate", "roles", tmp_path / "in", "--quiet", "--model", model_folders["roles"]])
    assert process.stdout.readline().startswith("[farm-0 in ")
    process.stdout.close()
    assert process.stderr.read() == ""
    finish(process)


def test_topics_shows_the_top_words(model_folders, improved_intent_model, capsys):
    main(["topics", model_folders["roles"], "--words", "3"])
    printed, words = capsys.readouterr().out, improved_intent_model.top_words(3)
    assert all(", ".join(own) in printed for own in (*words["topics"], *words["intents"].values()))
    with pytest.raises(SystemExit, match="is a SECTOR model"):
        main(["topics", model_folders["sections"]])
