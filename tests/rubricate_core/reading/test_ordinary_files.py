"""Files as people really save them give the same records as clean ones."""

import gzip
import io
import json
import re
import sys
import textwrap

import pytest

from rubricate import InputError, ReadOptions, read_records
from tests.support.exports import (
    FORMATS,
    REFERENCES,
    TEXT_FORMATS,
    fields,
    pubmed,
    pubmed_article,
    read,
    table,
    workbook,
)

SAVED_AS = {
    "a byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "UTF-16 without a mark": lambda text: text.encode("utf-16-be"),
    "Windows-1252": lambda text: text.encode("cp1252"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.mark.parametrize("name", FORMATS)
def test_the_content_decides_the_format(tmp_path, name):
    assert fields(read(tmp_path, FORMATS[name], "misnamed.ris")) == REFERENCES
    assert fields(read(tmp_path, FORMATS[name], input_format=name.split()[0])) == REFERENCES


@pytest.mark.parametrize("way", SAVED_AS)
def test_encodings_and_line_ends_change_nothing(tmp_path, way):
    for name, text in TEXT_FORMATS.items():
        assert fields(read(tmp_path, SAVED_AS[way](text))) == REFERENCES, name
    assert read(tmp_path, SAVED_AS[way]("Café – one.\nTwo.\n"))[0].text == "Café – one.\nTwo.\n"


@pytest.mark.parametrize(
    "content",
    [
        table(delimiter=";"),
        "sep=;\n" + table(delimiter=";"),
        "Search of 4 May, all databases\n\n" + table(),
        "Abstracts,,\n,,\n" + table(),
        table().replace("\n", "\n\n,,\n"),
        table(columns=["ID", " Title ", "ABSTRACT"]),
        table(columns=["Key", "Article Title", "Abstract Note"]),
        table(REFERENCES[:1]) + "\ufeff" + table(REFERENCES[1:]),
        workbook(
            [["Notes"]], [["Abstracts"], [], ["ID", "Title", "Abstract"], *([int(n), *r] for n, *r in REFERENCES)]
        ),
        json.dumps({"hits": 3, "data": json.loads(TEXT_FORMATS["json"])}),
        json.dumps(
            {key: dict(enumerate(own)) for key, *own in zip(["id", "title", "abstract"], *REFERENCES, strict=True)}
        ),
    ],
    # A workbook's bytes hold the time, and parallel workers must agree on the ids.
    ids=lambda content: "workbook" if isinstance(content, bytes) else ascii(content[:24]),
)
def test_tables_as_they_come(tmp_path, content):
    assert fields(read(tmp_path, content)) == REFERENCES


@pytest.mark.parametrize("missing", ["NaN", "[No abstract available]", "N/A", "  "])
def test_a_placeholder_is_no_text(tmp_path, missing):
    assert fields(read(tmp_path, table([("1", "T", missing)]))) == [("1", "T", "")]
    assert fields(read(tmp_path, f"TY  - JOUR\nTI  - T\nAB  - {missing}\nER  - \n")) == [("1", "T", "")]
    assert fields(read(tmp_path, '{"title": "T", "abstract": NaN}')) == [("1", "T", "")]


@pytest.mark.parametrize("width", range(20, 46, 5))
@pytest.mark.parametrize(
    ("name", "indent"), [("ris", ""), ("medline", " " * 6), ("medline", ""), ("wos tagged", "   ")]
)
def test_wrapped_lines_are_joined(tmp_path, name, indent, width):
    lines = (textwrap.fill(line, width, subsequent_indent=indent) for line in TEXT_FORMATS[name].split("\n"))
    assert fields(read(tmp_path, "\n".join(lines))) == REFERENCES


@pytest.mark.parametrize(
    "between",
    ["1.\n", "Link to the Ovid Full Text or citation: https://example.org/?a=1\n", "#1 falls AND care (52)\n"],
)
def test_what_lies_between_ris_records_is_passed_over(tmp_path, between):
    assert fields(read(tmp_path, TEXT_FORMATS["ris"].replace("TY  -", f"{between}TY  -"))) == REFERENCES


@pytest.mark.parametrize(
    ("lines", "abstract"),
    [
        ("KW  -\nAB  - One.\nN1  - ", "One."),
        ("N2  - One.", "One."),
        ("N2  - One. Two.\nAB  - One. Two.", "One. Two."),
        ("N2  - One. T...\nAB  - One. Two.", "One. Two."),
        ("AB  - One.\nN2  - Two.", "One. Two."),
        ("AB  - \nN2  - One.", "One."),
        ("AB  - One.\nCONCLUSIONS: Two, 95%\nCI - 3 to 4.", "One. CONCLUSIONS: Two, 95% CI - 3 to 4."),
    ],
)
def test_ris_abstracts(tmp_path, lines, abstract):
    assert fields(read(tmp_path, f"TY  - JOUR\n{lines}\nER  -\n")) == [("1", "", abstract)]


@pytest.mark.parametrize("name", ["ris", "medline"])
@pytest.mark.parametrize("retyped", ["AB\xa0 -\xa0", "AB  – "])
def test_a_tag_that_went_through_a_word_processor(tmp_path, name, retyped):
    assert fields(read(tmp_path, TEXT_FORMATS[name].replace("AB  - ", retyped))) == REFERENCES


def test_a_line_of_spaces_does_not_end_a_medline_abstract(tmp_path):
    content = "PMID- 7\nAB  - One.\n      \n      CONCLUSIONS: Two.\nFAU - Rao, A\n\nPMID- 8\nOAB - Three.\n"
    assert fields(read(tmp_path, content)) == [("7", "", "One. CONCLUSIONS: Two."), ("8", "", "Three.")]


@pytest.mark.parametrize(
    ("inside", "abstract"),
    [
        (
            "<Abstract><AbstractText><i>E. coli</i> makes CO<sub>2</sub>.</AbstractText></Abstract>",
            "E. coli makes CO2.",
        ),
        (
            "<Abstract><AbstractText><mml:math>\n <mml:mi>x</mml:mi>\n <mml:mn>2</mml:mn></mml:math> is&nbsp;&alpha;."
            "</AbstractText></Abstract>",
            "x2 is α.",
        ),
        (
            '<Abstract><AbstractText Label="AIM">One.</AbstractText><AbstractText Label="RESULTS">Two.</AbstractText>'
            "</Abstract>",
            "AIM: One. RESULTS: Two.",
        ),
        (
            '<OtherAbstract Language="fre"><AbstractText>Un.</AbstractText></OtherAbstract>'
            '<OtherAbstract Language="eng"><AbstractText>One.</AbstractText></OtherAbstract>',
            "One.",
        ),
    ],
)
def test_pubmed_abstracts(tmp_path, inside, abstract):
    assert fields(read(tmp_path, pubmed(pubmed_article(7, inside)))) == [("7", "", abstract)]


def test_a_pubmed_book_is_a_record(tmp_path):
    book = (
        "<PubmedBookArticle><BookDocument><PMID>9</PMID><Book><BookTitle>Gout</BookTitle></Book>"
        "<Abstract><AbstractText>One.</AbstractText></Abstract></BookDocument></PubmedBookArticle>"
    )
    assert fields(read(tmp_path, pubmed(book, pubmed_article(10, "")))) == [("9", "Gout", "One."), ("10", "", "")]


@pytest.mark.parametrize(
    ("content", "full_text"),
    [
        (
            "<article><front><article-meta><abstract><p>Short.</p></abstract></article-meta></front>"
            "<body><sec><title>Aims</title><p>Long <italic>one</italic>.</p></sec></body></article>",
            "## Aims\n\nLong one.",
        ),
        ('{"abstract": "Short.", "full_text": "Long one."}', "Long one."),
        ('{"abstract": "Short.", "full_text": null}', "Short."),
        (
            "# Title\n\n## Abstract\n\nShort.\n\n## Aims\n\nLong.",
            "# Title\n\n## Abstract\n\nShort.\n\n## Aims\n\nLong.",
        ),
    ],
)
def test_roles_reads_the_abstract_and_sections_the_full_text(tmp_path, content, full_text):
    assert read(tmp_path, content)[0].text == "Short."
    assert read(tmp_path, content, full_text=True)[0].text == full_text


@pytest.mark.parametrize(
    "prose",
    [
        "Images, text, and sound\nare stored, sent, and played.\n",
        "[1] Rao wrote this.\n",
        "<p align=center>Logo</p>\n\n# Manual\n\nText.\n",
        "# Formats\n\n```\nTY  - JOUR\nER  - \n```\n",
    ],
)
def test_prose_that_resembles_a_format_stays_prose(tmp_path, prose):
    assert [record.text for record in read(tmp_path, prose, "notes.txt")] == [prose]


def test_flags_override_the_guess(tmp_path):
    swapped = [(title, title, id_) for id_, title, _ in REFERENCES]
    assert fields(read(tmp_path, FORMATS["csv"], text_column="ID", id_column="title")) == swapped
    assert fields(read(tmp_path, FORMATS["ris"], text_column="id", id_column="TI")) == swapped
    assert read(tmp_path, FORMATS["csv"], input_format="text")[0].text == TEXT_FORMATS["csv"]


def test_folders_and_standard_input_are_read_in_order(tmp_path, monkeypatch):
    (tmp_path / "inner").mkdir()
    for name in ("b.txt", "a.txt", "inner/c.txt", ".hidden", "out.txt"):
        (tmp_path / name).write_text(name)
    (tmp_path / "b.pdf").write_text("%PDF-1.7")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(b"piped"))))
    records = list(read_records([tmp_path, "-"], leave_out=[tmp_path / "out.txt"]))
    assert [record.text for record in records] == ["a.txt", "", "b.txt", "inner/c.txt", "piped"]
    assert "is a damaged PDF" in records[1].error


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "records", "abstracts"),
    [
        ("biopython_pubmed1.xml", 2, 1),
        ("biopython_pubmed2.xml", 2, 2),
        ("biopython_pubmed4.xml", 1, 1),
        ("biopython_pubmed_result2.txt", 4, 4),
        ("asreview_pubmed.ris", 50, 49),
        ("asreview_scopus.ris", 10, 10),
        ("asreview_webofscience.ris", 10, 7),
        ("asreview_zotero.ris", 10, 8),
        ("asreview_scopus.csv", 10, 10),
        ("asreview_zotero.csv", 10, 8),
        ("wos_tab_delimited_win_utf16.txt", 50, 49),
        ("synthesisr_scopus.bib", 3, 3),
        ("citesource_lens.ris", 49, 49),
        ("ovid_embase.ovd", 2, 2),
        ("1471-2180-11-174.nxml", 1, 1),
        ("pntd.0002065.nxml", 1, 1),
    ],
)
def test_real_exports(shared, name, records, abstracts):
    found = fields(list(read_records(shared / "data/exports" / name)))
    assert (len(found), sum(bool(text) for *_, text in found)) == (records, abstracts)
    assert not any(re.search(r"</?[a-z][\w:]*>|&[a-z]+;", title + text) for _, title, text in found)
    assert all(title for _, title, _ in found) and len({id_ for id_, *_ in found}) == records


@pytest.mark.slow
def test_a_real_export_without_abstracts_lists_its_columns(shared):
    with pytest.raises(InputError, match=r"no abstract or text column.*PMID, Title, Authors"):
        read_records(shared / "data/exports/asreview_pubmed.csv", ReadOptions())
