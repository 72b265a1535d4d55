"""Tables come back cell for cell, and exports give plain abstracts with their citations."""

import csv
import io
import json
import re
import zipfile

import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rubricate import ReadOptions, read_records
from tests.support.exports import fields, read, table, workbook

TRAPS = [
    "\n",
    "\r\n",
    '"',
    ",",
    "\t",
    ";",
    " ",
    "2,B,Two.",
    "TY  - JOUR\n",
    "@article{a,\n",
    "<p>",
    "&amp;",
    "é",
    "{",
    "#",
]
CELL = st.lists(st.sampled_from([*TRAPS, "Tides rise.", "id,text"]), max_size=8).map("".join)


def written_by_csv(rows, **options):
    output = io.StringIO()
    csv.writer(output, **options).writerows([rows[0].keys(), *(row.values() for row in rows)])
    return output.getvalue()


WRITERS = {
    "a.csv": written_by_csv,
    "quoted.csv": lambda rows: written_by_csv(rows, quoting=csv.QUOTE_ALL, delimiter=";"),
    "a.tsv": lambda rows: written_by_csv(rows, delimiter="\t"),
    "pandas.csv": lambda rows: pandas.DataFrame(rows).to_csv(),
    "unnamed": lambda rows: pandas.DataFrame(rows).to_csv(index=False),
    "pandas.json": lambda rows: pandas.DataFrame(rows).to_json(),
    "pandas.parquet": lambda rows: pandas.DataFrame(rows).to_parquet(),
    "a.json": lambda rows: json.dumps(rows, indent=1),
    "a.jsonl": lambda rows: "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", WRITERS)
@given(texts=st.lists(CELL, min_size=1, max_size=5))
def test_any_table_of_texts_comes_back(tmp_path, name, texts):
    rows = [{"id": f"r{number}", "text": text} for number, text in enumerate(texts)]
    assert fields(read(tmp_path, WRITERS[name](rows), name)) == [(row["id"], "", row["text"]) for row in rows]


@pytest.mark.parametrize(
    ("exported", "plain"),
    [
        (
            "<jats:p>Pain fell (P<0.01).</jats:p><jats:p>Cost &amp; time rose.</jats:p>",
            "Pain fell (P<0.01). Cost & time rose.",
        ),
        ("<h4>Aims</h4>To see CO<sub>2</sub>.", "Aims: To see CO2."),
        ("&lt;p&gt;Escaped twice.&lt;/p&gt;", "Escaped twice."),
        ("If a<b and c>d, R&D wins.", "If a<b and c>d, R&D wins."),
    ],
)
def test_markup_in_an_abstract_becomes_text(tmp_path, exported, plain):
    for content in (table([("1", "T", exported)]), f"TY  - JOUR\nTI  - T\nAB  - {exported}\nER  - \n"):
        assert fields(read(tmp_path, content)) == [("1", "T", plain)]


CROSSREF = {"DOI": "10.1000/x", "title": ["T"], "abstract": "One two.", "author": [{"family": "Rao", "given": "A"}]}
EUROPE_PMC = {"doi": "10.1000/x", "title": "T", "abstractText": "One two.", "authorString": "Rao, A", "pubYear": "2020"}
OPENALEX = {"doi": "https://doi.org/10.1000/x", "title": "T", "abstract_inverted_index": {"two.": [1], "One": [0]}}


@pytest.mark.parametrize(
    "content",
    [
        json.dumps({"status": "ok", "message": {"items": [{**CROSSREF, "issued": {"date-parts": [[2020, 5]]}}]}}),
        json.dumps({"hitCount": 1, "resultList": {"result": [EUROPE_PMC]}}),
        json.dumps(
            {
                "results": [
                    {**OPENALEX, "publication_year": 2020, "authorships": [{"author": {"display_name": "Rao, A"}}]}
                ]
            }
        ),
        "TY  - JOUR\nAU  - Rao, A\nTI  - T\nPY  - 2020///\nAB  - One two.\nL3  - 10.1000/x\nER  - \n",
        "@article{k, author={Rao, A}, title={{T}}, year=2020, doi={10.1000/x}, abstract={One\n two.}}",
    ],
    ids=["crossref", "europe pmc", "openalex", "ebsco", "bibtex"],
)
def test_citations(tmp_path, content):
    (record,) = read(tmp_path, content)
    assert (record.title, record.text) == ("T", "One two.")
    assert record.fields == {
        "source": str(tmp_path / "export"),
        "authors": "Rao, A",
        "year": "2020",
        "doi": "10.1000/x",
    }


def test_a_trial_registry_table(tmp_path):
    content = table([("NCT1", "T", "One.")], columns=["NCT Number", "Study Title", "Brief Summary"])
    assert fields(read(tmp_path, content)) == [("NCT1", "T", "One.")]


def test_a_guessed_encoding_is_named_and_can_be_overridden(tmp_path, caplog):
    text = "Příliš žluťoučký kůň úpěl ďábelské ódy."
    assert read(tmp_path, text.encode("cp1250"), encoding="cp1250")[0].text == text and not caplog.text
    read(tmp_path, "Größe und Maß.".encode("cp1252"))
    assert re.search("read as cp1252.*--encoding", caplog.text)


def test_sheets_with_other_columns_are_read_or_reported(tmp_path, caplog):
    sheets = [["id", "abstract"], [1, "One."]], [["PMID", "Abstract Note"], [2, "Two."]], [["budget", "cost"], [1, 2]]
    assert fields(read(tmp_path, workbook(*sheets))) == [("1", "", "One."), ("2", "", "Two.")]
    assert "left out" in caplog.text


def test_a_far_row_number_does_not_stall(tmp_path):
    content = io.BytesIO(workbook([["id", "abstract"], [1, "One."], [2, "Two."]]))
    with zipfile.ZipFile(content) as source, zipfile.ZipFile(tmp_path / "far.xlsx", "w") as target:
        for name in source.namelist():
            target.writestr(name, re.sub(rb'( r="[AB]?)3"', rb'\g<1>2000000000"', source.read(name)))
    first, last = read_records(tmp_path / "far.xlsx")
    assert first.text == "One." and "which is Excel's last" in last.error


def test_linked_folders_are_read_once(tmp_path, caplog):
    for name in ("notes", "elsewhere"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "a.txt").write_text(name)
    (tmp_path / "notes/link").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "notes/loop").symlink_to(tmp_path / "notes")
    assert [record.text for record in read_records(tmp_path / "notes")] == ["notes", "elsewhere"]
    assert "loop is left out" in caplog.text


def test_long_lines_and_cells_are_one_record_each(tmp_path):
    long = "A line.\n" * 60_000
    lines = "".join(json.dumps({"text": text}) + "\n" for text in (long, "Two."))
    assert [record.text for record in read(tmp_path, lines, full_text=True)] == [long, "Two."]
    (tmp_path / "a.csv").write_text(table([("1", "A", long), ("2", "B", "Two.")]))
    first, second = read_records(tmp_path / "a.csv", ReadOptions(max_record_chars=1000))
    assert "--max-record-chars" in first.error and second.text == "Two."
