import csv
import io
import json

import pytest
from markdown_it import MarkdownIt

from rubricate.writers import Layout, write_records
from rubricate.writers.destination import open_destination

LABELS = ["aim", "result"]


def record(*texts, **fields):
    sentences = [
        {"text": text, "start": 0, "end": len(text), "label": LABELS[index % 2], "score": 0.9 - 0.4 * (index % 2)}
        for index, text in enumerate(texts)
    ]
    return {"id": "7", "title": "Falls", "sentences": sentences, **fields}


def written(records, output_format, **options):
    output = io.StringIO(newline="")
    write_records(output, records, output_format, Layout("sentences", LABELS, **options))
    return output.getvalue()


def rows(records, **options):
    return list(csv.reader(io.StringIO(written(records, "csv", **options), newline="")))


def test_text_marks_doubt_and_keeps_escapes_from_the_terminal():
    records = [record("One.", "Two\x1b[2J."), record(), record(error="Bad.")]
    assert written(records, "text") == (
        "[7] Falls\naim    0.90  One.\nresult 0.50? Two\ufffd[2J.\n\n[7] Falls\n(no text)\n\n[7] Falls\nerror: Bad.\n"
    )
    assert "\x1b[34maim   \x1b[0m" in written(records, "text", colour=True)


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize("output_format", ["text", "jsonl", "csv", "markdown"])
def test_no_format_passes_escape_codes_to_a_terminal(output_format):
    text = "A\x1b[2J\x9b2J\x07."
    write_records(output := Terminal(), [record(text, id=text, title=text)], output_format, Layout("sentences", LABELS))
    assert not set(output.getvalue()) & set("\x1b\x9b\x07")


def test_json_holds_the_records_as_they_are():
    records = [record("Line\u2028break."), record(error="Bad.")]
    assert [json.loads(line) for line in written(records, "jsonl").splitlines()] == records
    assert json.loads(written(records, "json")) == records
    assert json.loads(written([], "json")) == []


def test_csv_has_a_row_for_every_record_also_when_filtered():
    records = [record("One.", "Two.", "Three.", fields={"year": "2020"}), record("Four."), record(error="Bad.")]
    assert rows(records, wide=True) == [
        ["id", "title", "aim", "result", "error", "year", "authors", "journal", "doi", "source"],
        ["7", "Falls", "One. Three.", "Two.", "", "2020", "", "", "", ""],
        ["7", "Falls", "Four.", "", "", *[""] * 5],
        ["7", "Falls", "", "", "Bad.", *[""] * 5],
    ]
    assert [row[6:8] for row in rows(records, only=["result"])] == [
        ["text", "error"],
        ["Two.", ""],
        ["", ""],
        ["", "Bad."],
    ]


@pytest.mark.parametrize("text", ["=1+1", "+1", "-2 mg", "@SUM(A1)", " =1", "\t=1", "\r=1", "＝1"])
@pytest.mark.parametrize("wide", [False, True])
def test_no_cell_becomes_a_formula(text, wide):
    row = rows([record(text, id=text, title=text, error=text)], wide=wide)[1]
    assert row.count(f"'{text}") == 4 and text not in row


def test_a_cell_too_long_for_a_spreadsheet_goes_on_in_the_next_row():
    text = "a" * 32_766 + "=rest"
    assert [row[2] for row in rows([record(text)], wide=True)[1:]] == ["a" * 32_766, "'=rest"]


@pytest.mark.parametrize("wide", [False, True])
def test_markdown_shows_markup_as_text(wide):
    text = "1. <b>x</b> *y* [z](u) `c` | ~~s~~ &amp; # \\"
    tokens = MarkdownIt("js-default", {"html": True}).parse(written([record(text, title=text)], "markdown", wide=wide))
    children = [child for token in tokens for child in token.children or ()]
    assert {child.type for child in children} <= {"text", "strong_open", "strong_close"}
    assert "".join(child.content for child in children).count(text) == 2


def test_a_file_appears_whole_or_not_at_all(tmp_path):
    (tmp_path / "out").write_text("old")
    with pytest.raises(KeyboardInterrupt), open_destination(tmp_path / "out") as output:
        output.write("half")
        raise KeyboardInterrupt
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"out": "old"}
