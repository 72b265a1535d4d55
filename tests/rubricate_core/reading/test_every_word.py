"""Each reader keeps all the words that an independent reader finds, and what once was lost stays."""

import io
import json
import re
import zipfile
from collections import Counter
from email.message import EmailMessage

import lxml.etree
import pptx
import pypandoc
import pypdf
import pytest
from pptx.chart.data import CategoryChartData

from modeling_common import split_sentences
from rubricate import ReadOptions, read_records
from tests.support.documents import pdf, word_xml, zipped
from tests.support.exports import read

RICH = """# Mooring

Pay *5,000* euros to [Acme](https://example.org) by ~~April~~ May.[^1] Größe: 10^6^ litres.

## Duties

a. Sweep the `jetty`.
b. Coil ropes.
   - Inner item

> Quoted remark.

Bollard
:   An iron post.

| Berth | Fee |
|---|---|
| north | 120 |

: Tariff caption

    indented code

[^1]: Footnote words.
"""
ODF = " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for prefix, name in {"office": "office", "text": "text", "draw": "drawing", "style": "style"}.items()
)


def words(text):
    return Counter(re.findall(r"[^\W\d_]{2,}", text))


def document_of(tmp_path, content, name):
    (record,) = read(tmp_path, content, name, full_text=True)
    assert not record.error
    return record.document


def text_of(*arguments):
    return document_of(*arguments).text


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["docx", "odt", "rtf", "epub", "html", "latex", "rst", "ipynb", "pptx"])
def test_a_converted_document_keeps_the_words_that_it_was_made_from(tmp_path, kind):
    made = tmp_path / f"made.{kind}"
    pypandoc.convert_text(RICH, kind, "md", ["--standalone"], outputfile=made)
    lost = words(pypandoc.convert_text(RICH, "plain", "md")) - words(text_of(tmp_path, made.read_bytes(), made.name))
    # Pandoc writes struck text into a page as deleted.
    assert set(lost) == ({"April"} if kind in ("html", "epub") else set())


@pytest.mark.slow
def test_real_files_keep_the_words_that_other_readers_find(shared):
    for path in sorted(shared.glob("data/documents/*.pdf")):
        if "_ja_" not in path.name:
            theirs = words(" ".join(page.extract_text() for page in pypdf.PdfReader(path).pages).replace("-\n", ""))
            lost = theirs - words(next(read_records(path, ReadOptions(True))).text)
            assert lost.total() < 0.04 * theirs.total(), path.name
    (path,) = shared.glob("data/documents/*.docx")
    paragraphs = lxml.etree.fromstring(zipfile.ZipFile(path).read("word/document.xml")).iter("{*}p")
    theirs = words(" ".join("".join(run.text or "" for run in one.iter("{*}t")) for one in paragraphs))
    assert not theirs.keys() - words(next(read_records(path, ReadOptions(True))).text).keys()


def odt(body):
    styles = '<style:style style:name="off"><style:text-properties text:display="none"/></style:style>'
    content = f"<office:document-content {ODF}>{styles}<office:body>{body}</office:body></office:document-content>"
    return zipped({"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": content})


def run(text, style=""):
    return f"<w:r><w:rPr>{style}</w:rPr><w:t>{text}</w:t></w:r>"


def table(*rows):
    cells = ("".join(f"<w:tc>{one if '<' in one else f'<w:p>{run(one)}</w:p>'}</w:tc>" for one in row) for row in rows)
    return f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in cells)}</w:tbl>"


def tick(state):
    return f"<w:r><w:fldChar><w:ffData><w:checkBox>{state}</w:checkBox></w:ffData></w:fldChar></w:r>"


def notebook(*outputs, source=""):
    cells = [{"cell_type": "markdown", "source": source}, {"cell_type": "code", "source": "", "outputs": outputs}]
    return json.dumps({"nbformat": 4, "cells": cells})


def mail(charset, body):
    return b"From: a@example.org\nMIME-Version: 1.0\nContent-Type: text/plain; charset=%b\n\n%b" % (charset, body)


THAI = "เรือจอดอยู่ที่ท่า"
CASES = {
    "field.odt": (odt("<text:p>Pay <text:new-kind>9</text:new-kind> now.</text:p>"), "Pay 9 now."),
    "box.odt": (odt("<text:p>Out<draw:frame><text:p>In</text:p></draw:frame></text:p>"), "Out\n\nIn"),
    "hidden.odt": (odt('<text:p>A <text:span text:style-name="off">b </text:span>c</text:p>'), "A c"),
    "greek.rtf": (rb"{\rtf1{\fonttbl{\f1\fcharset161 Arial;}}\f1 \'e1\'ec\'ec\'ef\'f2}", "αμμος"),
    "japanese.rtf": (rb"{\rtf1\ansicpg932 \'92\'aa\'95\'5c \u-10180?\u-8438?}", "潮表 🌊"),
    "symbol.rtf": (rb"{\rtf1{\fonttbl{\f1 Symbol;}}5 {\f1 W}{\v unseen} 10{\super 3}}", "5 Ω 10³"),
    "field.rtf": (rb"{\rtf1 On {\field{\*\fldinst DATE}{\fldrslt 1 May}}{\*\unknown setting}.}", "On 1 May."),
    "struck.docx": (word_xml(f"<w:p>{run('7', '<w:dstrike/>')}{run('14')}</w:p>"), "~~7~~14"),
    "ticks.docx": (word_xml(f"<w:p>{tick('<w:checked/>')}{run('Yes')}{tick('')}{run('No')}</w:p>"), "☒ Yes☐ No"),
    "nested.docx": (word_xml(table(["a", "b"], ["c", table(["1", "2"], ["3", "4"])])), r"| c | 1 \| 2 ; 3 \| 4 |"),
    "roman.html": ('<ol style="list-style-type: upper-roman" start="4"><li>Hull<li>Mast</ol>', "IV. Hull\nV. Mast"),
    "page.html": ('<p>It cost <span epub:type="pagebreak">24</span>500 pounds.</p>', "It cost 500 pounds."),
    "data.html": ("<p>If <![CDATA[a > b & c]]> holds.</p>", "If a > b & c holds."),
    "drawn.html": ("<p>See <svg><title>icon</title><text>north</text><text>south</text></svg></p>", "See north south"),
    "bar.ipynb": (notebook(*({"name": "stdout", "text": f"\r{n}/3"} for n in "123")), "```\n3/3\n```"),
    "shown.ipynb": (
        notebook({"data": {"text/markdown": "Nine *boats*.", "text/plain": "<Markdown>"}}),
        "Nine *boats*.",
    ),
    "data.ipynb": (notebook(source="At data:image/png;base64,AAAA\nthe quay"), "the quay"),
    "thai.eml": (mail(b"windows-874", THAI.encode("cp874")), THAI),
    "hebrew.eml": (mail(b"iso-8859-8-i", "שלום".encode("iso-8859-8")), "שלום"),
    "unknown.eml": (mail(b"unknown-8bit", "Grüße vom Hafen".encode()), "Grüße vom Hafen"),
    "roles.rst": (
        ".. |boat| replace:: Tern\n\n.. _rig:\n\nRig |boat|\n==========\n\nSee :ref:`rig`, :doc:`it <a>`, ``|boat|``.",
        "See Rig Tern, it, ``|boat|``.",
    ),
    "early.tex": (
        "\\begin{abstract}Otters swim.\\end{abstract}\n\\begin{document}A.\\end{document}",
        "Otters swim.",
    ),
    "local.tex": (
        r"Add \ce{H2O}, \fbox{stir} \pair{10}{20} \mine[a]{1cm}{slowly}.\vspace{2em}",
        "Add H2O, stir 10 20 slowly.",
    ),
    "cited.tex": (r"As \textcite[p.~4]{lund_a, berg} say.", "As [lund_a, berg, p. 4] say."),
    "half.tex": (r"Use $1\frac{1}{2}$ or $\frac{a+b}{c}$.", "Use 1 1/2 or (a+b)/c."),
    "half.bib": (r"@article{a, abstract={Use $1\frac{1}{2}$ or $\frac{a+b}{c}$.}}", "Use 1 1/2 or (a+b)/c."),
}


@pytest.mark.parametrize("name", CASES)
def test_what_markup_holds_or_keeps_apart(tmp_path, name):
    content, expected = CASES[name]
    assert expected in text_of(tmp_path, content, name)


def test_markdown_loses_its_settings_and_bare_tags_and_keeps_its_offsets(tmp_path):
    content = '---\nslug: tides\nsummary: "Why seas rise."\n---\nimport Tab from "./t";\n\n'
    content += "# Tides\n\n```\n</Tab>\n```\n</Tab>\nEnd."
    text = text_of(tmp_path, content, "a.mdx")
    assert " ".join(text.split()) == "Why seas rise. # Tides ``` </Tab> ``` End." and len(text) == len(content)


def test_slides_are_read_as_they_are_shown(tmp_path, caplog):
    deck, chart = pptx.Presentation(), CategoryChartData()
    slides = [deck.slides.add_slide(deck.slide_layouts[6]) for _ in range(3)]
    for text, *box in [
        ("B.", 50, 30, 40, 50),
        ("A.", 0, 30, 40, 50),
        ("Right", 50, 20, 40, 8),
        ("Left", 0, 20, 40, 8),
        ("Rigs", 0, 0, 90, 9),
    ]:
        slides[0].shapes.add_textbox(*box).text = text
    slides[1].shapes.add_textbox(0, 0, 9, 9).text = "Unseen"
    slides[1].element.set("show", "0")
    chart.categories = ["May"]
    chart.add_series("Boats", [4.4])
    slides[2].shapes.add_chart(pptx.enum.chart.XL_CHART_TYPE.LINE, 0, 0, 9, 9, chart)
    deck.save(content := io.BytesIO())
    expected = "# Rigs Left A. Right B. # Slide 3 | | Boats | | --- | --- | | May | 4.4 |"
    assert " ".join(text_of(tmp_path, content.getvalue(), "a.pptx").split()) == expected
    assert "hidden slides are left out: 2" in caplog.text


def test_an_empty_page_does_not_hide_a_mails_text_and_a_mailbox_has_a_record_a_message(tmp_path):
    message = EmailMessage()
    message["From"] = "kari@example.org"
    message.set_content("Tide at six.\n>From the quay.")
    message.add_alternative("<p> </p>", subtype="html")
    records = read(tmp_path, (b"From kari Mon May  4 10:00:00 2020\n" + bytes(message) + b"\n") * 2, "Inbox")
    assert [record.text.endswith("Tide at six.\n\nFrom the quay.") for record in records] == [True, True]


def test_a_page_that_a_book_lists_again_is_read_once_under_its_title(tmp_path):
    items = '<item id="a" href="a.xhtml" media-type="application/xhtml+xml"/><item href="t.ncx" media-type="x-ncx"/>'
    files = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container><rootfile full-path="book.opf"/></container>',
        "book.opf": f"<package><manifest>{items}</manifest>" + '<itemref idref="a"/>' * 300 + "</package>",
        "t.ncx": '<ncx><navPoint><navLabel><text>Ebb</text></navLabel><content src="a.xhtml#x"/></navPoint></ncx>',
        "a.xhtml": '<html><body><p>Before.</p><a id="x"/><p>The tide went out.</p></body></html>',
    }
    assert text_of(tmp_path, zipped(files), "a.epub") == "Before.\n\n# Ebb\n\nThe tide went out."


def test_docling_keeps_forms_raised_text_and_pages_but_not_a_pictures_labels(tmp_path, caplog):
    def refer(*paths):
        return [{"$ref": f"#/{path}"} for path in paths]

    pages = [{"page_no": 1, "charspan": [0, 9]}, {"page_no": 2, "charspan": [10, 16]}]
    texts = [{"text": "axis"}, {"text": "10"}, {"text": "6", "formatting": {"script": "super"}}]
    graph = {
        "cells": [{"cell_id": 0, "text": "Hull:"}, {"cell_id": 1, "text": "oak"}],
        "links": [{"label": "to_value", "source_cell_id": 0, "target_cell_id": 1}],
    }
    content = {
        "schema_name": "DoclingDocument",
        "body": {"children": refer("pictures/0", "groups/0", "texts/3")},
        "texts": [{"label": "text", **item} for item in (*texts, {"text": "Over both pages.", "prov": pages})],
        "pictures": [{"label": "picture", "children": refer("texts/0")}],
        "groups": [{"label": "inline", "children": refer("texts/1", "texts/2")}],
        "key_value_items": [{"label": "key_value_region", "graph": graph}],
    }
    document = document_of(tmp_path, json.dumps(content), "a.json")
    assert document.text == "10⁶\n\nOver both pages.\n\n- Hull: oak" and "inside 1 of its pictures" in caplog.text
    assert document.blocks[1].turns == ((document.text.index("pages"), 2),)


BODY = [(50, 400 + 12 * row, 10, "The harbour dries at low water, so boats must wait outside.") for row in range(6)]


def test_a_box_across_two_columns_interrupts_neither(tmp_path):
    def column(x, name, rows):
        return [
            (x, 100 + 12 * row + 160 * (row > 3), 10, f"{name} line {'abcdefgh'[row]} of the running text and")
            for row in rows
        ]

    box = [
        (
            50,
            170 + 11 * row,
            8,
            "Key points of the box, which lies across both of the columns on this page, stand here.",
        )
        for row in range(10)
    ]
    text = text_of(tmp_path, pdf([*column(50, "left", range(8)), *column(310, "right", range(8)), *box]), "a.pdf")
    assert re.findall(r"(left|right) line (\w)", text) == [
        (side, row) for side in ("left", "right") for row in "abcdefgh"
    ]


def test_contents_and_numbered_code_head_nothing(tmp_path):
    contents = [
        (50, 60, 20, "*Table of contents"),
        (50, 90, 10, "Boats . . . . . . . . 2"),
        (50, 102, 10, "Tides ........ 3"),
    ]
    code = [(50, 300 + 12 * row, 10, f"*{row + 1} {line}") for row, line in enumerate(["Begin", "Return depth", "End"])]
    document = document_of(
        tmp_path, pdf([*contents, (50, 200, 14, "*Boats"), (50, 220, 10, BODY[0][3]), *code, *BODY]), "a.pdf"
    )
    assert [(block.heading, block.level) for block in document.blocks if block.level] == [
        ("Table of contents", 1),
        ("Boats", 1),
    ]
    assert "| Boats | 2 |" in document.text and ". ." not in document.text


@pytest.mark.parametrize("is_boxed", [False, True])
def test_numbers_in_neighbouring_rows_or_cells_stay_apart(tmp_path, is_boxed):
    rows = [("Dose", "Count"), ("1", "250"), ("2", "500"), ("All", "750"), ("Mean", "375")]
    tops = [100, 120, 132, 152, 172]
    cells = [(60 + 100 * side, top, 10, row[side]) for top, row in zip(tops, rows, strict=True) for side in (0, 1)]
    rules = [f"50 {800 - y} m 250 {800 - y} l S" for y in (88, 107, 140, 160, 178)]
    rules += [f"{x} 712 m {x} 622 l S" for x in (50, 150, 250)] * is_boxed
    assert "| 1 | 250 |\n| 2 | 500 |" in text_of(tmp_path, pdf([*cells, *rules, *BODY]), "a.pdf")


def test_a_font_without_a_map_is_read_another_way_or_reported(tmp_path, monkeypatch, caplog):
    from rubricate_core.reading.pdf import extraction

    content = pdf([(50, 100, 10, "7KH WLGH #$ ZKHQ")], BODY)
    monkeypatch.setattr(extraction.PageText, "unmapped_share", lambda _: 1)
    monkeypatch.setattr(pypdf.PageObject, "extract_text", lambda _: "The tide rose")
    assert text_of(tmp_path, pdf([(50, 100, 10, "7KH 7,'( 526(")]), "a.pdf") == "The tide rose"
    monkeypatch.setattr(pypdf.PageObject, "extract_text", lambda _: "")
    text_of(tmp_path, content, "a.pdf")
    assert "a font on page 1 does not say" in caplog.text


@pytest.mark.parametrize(
    "sentences",
    [
        ["El Sr. Vega vive en EE. UU.", "La Dra. Gil no."],
        ["Il dit : « Partons. »", "Mme. Roy reste."],
        ["AIM: To count boats.,", "Main results: Lund et al., Berg: nine."],
    ],
)
def test_sentences_in_other_conventions(sentences):
    text = " ".join(sentences)
    assert [text[span.start : span.end] for span in split_sentences(text)] == sentences
