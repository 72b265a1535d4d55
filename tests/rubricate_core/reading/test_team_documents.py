"""Slides, books, mail and the other files of a shared drive, and a web page's main content."""

import io
import json
import sys
from email.message import EmailMessage

import pptx
import pypandoc
import pytest

import rubricate
from rubricate import InputError
from rubricate_core.sections.outline import Outline
from rubricate_core.text.split_document import as_document
from tests.support.documents import DOCUMENTS, HULLS, PATHS, SAILS, WIND, pdf, zipped
from tests.support.exports import read

PROSE = "The tide rose over the flats before dawn, and the birds that had slept there moved to the dunes. " * 3


def document_of(tmp_path, content, name="file"):
    (record,) = read(tmp_path, content, name, full_text=True)
    assert not record.error
    return record.document


def paths_in(document, texts=PATHS):
    return {text: Outline(as_document(document)).path(document.text.index(text)) for text in texts}


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["epub", "odt", "rtf", "tex", "ipynb"])
@pytest.mark.parametrize("is_named", [True, False])
def test_a_converted_guide_keeps_its_headings(tmp_path, kind, is_named):
    made, options = tmp_path / f"made.{kind}", ["--standalone", *["--epub-title-page=false"] * (kind == "epub")]
    pypandoc.convert_text(
        DOCUMENTS["markdown"].decode(), {"tex": "latex"}.get(kind, kind), "md", options, outputfile=made
    )
    document = document_of(tmp_path, made.read_bytes(), f"guide.{kind}" if is_named else "guide")
    assert paths_in(document) == PATHS and "\\" not in document.text


def test_slides_are_pages_with_their_titles_tables_and_notes(tmp_path):
    deck = pptx.Presentation()
    for title, body in (("Boats", HULLS), ("Weather", WIND)):
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = title, body
    slide.notes_slide.notes_text_frame.text = SAILS
    table = slide.shapes.add_table(2, 2, 0, 0, 999, 999).table
    for index, text in enumerate(["kind", "area", "jib", "9"]):
        table.cell(*divmod(index, 2)).text = text
    deck.save(content := io.BytesIO())
    document = document_of(tmp_path, content.getvalue())
    assert paths_in(document) == {HULLS: ["Boats"], WIND: ["Weather"], SAILS: ["Weather"]}
    assert [block.page for block in document.blocks] == [1, 1, 2, 2, 2, 2] and "| jib | 9 |" in document.text


@pytest.mark.parametrize("encoding", ["base64", "quoted-printable"])
def test_a_mail_is_its_text_once_and_its_documents(tmp_path, encoding):
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = "kari@example.org", "omar@example.org", "Größe of sails"
    message["Date"], message["Message-ID"] = "Mon, 4 May 2020 10:00:00 +0000", "<1@example.org>"
    message.set_content(f"{SAILS} Grüße", cte=encoding)
    message.add_alternative(f"<p>{SAILS} Grüße</p>", subtype="html", cte=encoding)
    message.add_attachment(DOCUMENTS["pdf"], "application", "pdf", filename="guide.pdf")
    message.add_attachment(b"\x89PNG" + bytes(range(256)) * 200, "image", "png", filename="boat.png")
    document = document_of(tmp_path, bytes(message), "note.eml")
    assert document.title == "Größe of sails" and document.text.count("Grüße") == 1 and len(document.text) < 600
    assert paths_in(document, [WIND])[WIND][:2] == ["Größe of sails", "guide.pdf"]


def test_a_notebook_keeps_code_and_output_but_no_picture(tmp_path):
    outputs = [{"text": ["4.2\n"]}, {"data": {"image/png": "A" * 9000, "text/plain": "<Figure>"}}]
    cells = [
        {"cell_type": "markdown", "source": ["# Tides\n", "\n", WIND]},
        {"cell_type": "code", "source": "# no heading\nprint(tide)", "outputs": outputs},
    ]
    document = document_of(tmp_path, json.dumps({"nbformat": 4, "cells": cells}), "a.ipynb")
    assert [block.kind for block in document.blocks] == ["heading", "paragraph", "code", "code"]
    assert "4.2" in document.text and "AAAA" not in document.text


def test_latex_keeps_its_words_and_numbers(tmp_path):
    body = (
        r"\section{Method} We used 5\% of the \emph{na\"ive} crews % never 50\n".removesuffix(r"\n")
        + "\nand $10^6$ ropes."
    )
    text = document_of(tmp_path, body, "part.tex").text
    assert (
        text.startswith("## Method") and "5% of the naïve crews and" in text and "50" not in text and "106" not in text
    )


def test_without_pandoc_the_error_names_its_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pypandoc", None)
    monkeypatch.setenv("PATH", "")
    with pytest.raises(InputError, match=r"pip install .*\[pandoc\]"):
        read(tmp_path, r"\documentclass{article} Wave.")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "files"),
    [
        ("a.pptx", {"ppt/presentation.xml": None}),
        ("a.epub", {"mimetype": "application/epub+zip", "page.xhtml": None}),
        ("a.odt", {"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": None}),
    ],
)
def test_a_zip_bomb_is_refused(tmp_path, name, files):
    with pytest.raises(InputError, match="unpacks to over"):
        read(tmp_path, zipped({part: content or " " * 30_000_000 for part, content in files.items()}), name)


def docling():
    def item(label, text, page, **more):
        return {"label": label, "text": text, "prov": [{"page_no": page}], **more}

    def cell(row, column, text):
        return {
            "text": text,
            "start_row_offset_idx": row,
            "end_row_offset_idx": row + 1,
            "start_col_offset_idx": column,
        }

    texts = [item("page_header", "Draft", 1), item("section_header", "Boats", 1, level=1), item("text", HULLS, 2)]
    cells = [cell(*divmod(index, 2), text) for index, text in enumerate(["kind", "area", "jib", "9"])]
    tables = [{"label": "table", "prov": [{"page_no": 3}], "data": {"table_cells": cells}}]
    body = {"children": [{"$ref": f"#/{path}"} for path in ("texts/0", "texts/1", "texts/2", "tables/0")]}
    return {"schema_name": "DoclingDocument", "name": "scan", "body": body, "texts": texts, "tables": tables}


def test_docling_gives_headings_tables_and_pages(tmp_path, sector_model):
    document = document_of(tmp_path, json.dumps(docling()), "scan.json")
    assert [(block.kind, block.page) for block in document.blocks] == [("heading", 1), ("paragraph", 2), ("table", 3)]
    exported = type("DoclingDocument", (), {"export_to_dict": lambda _: docling()})()
    (section,) = rubricate.pipeline(model=sector_model)(exported, num_sections=1)
    assert (section["text"], section["title"], section["pages"]) == (document.text, "Boats", [1, 3])


def test_a_scans_error_points_to_docling(tmp_path):
    with pytest.raises(InputError, match="Docling"):
        read(tmp_path, pdf([]))


@pytest.mark.parametrize(
    "extra",
    [
        f'<div id="comments"><h2>Replies</h2>{"<p>Noise, and a good deal of it, from a reader.</p>" * 40}</div>',
        '<ol class="commentList"><li><p>Noise from a reader, who has much to say on it.</p></li></ol>',
        '<div class="post-share-buttons"><a href="/a">Noise</a></div>',
        '<section class="relatedPosts"><h3>More</h3><p>Noise about some other thing altogether.</p></section>',
        '<div class="newsletter_box"><p>Noise, sent to your inbox every single week.</p></div>',
    ],
    ids=["comments", "list", "share", "related", "newsletter"],
)
def test_a_page_loses_what_its_site_adds(tmp_path, extra):
    links = "".join(f'<div><a href="/{number}">Noise {number}</a></div>' for number in range(9))
    page = f"<html><body><div><div><h1>Tides</h1><p>{PROSE}</p>{extra}</div><div>{links}</div></div></body></html>"
    assert document_of(tmp_path, page).text == f"# Tides\n\n{PROSE.strip()}"


@pytest.mark.parametrize(
    "own",
    [
        '<section id="related-work"><h2>Related work</h2><p>Kept.</p></section>',
        '<div id="comments"><h2>Comments</h2><p>Kept.</p></div>',
        '<div><pre><span class="comment"># Kept.</span></pre></div>',
        "<div><table><tr><td>a<td>b<tr><td>c<td>d<tr><td>Kept.<td>f</table></div>",
        "<p>Kept.</p>",
        '<div class="has-sidebar"><h2>Kept.</h2><p>This short part is a sentence of the author, too.</p></div>',
    ],
    ids=["related work", "comments", "code", "table", "paragraph", "state"],
)
def test_a_page_keeps_what_its_author_wrote(tmp_path, own):
    page = f'<html><body><div><a href="/">Home</a></div><div><div class="text"><p>{PROSE * 4}</p></div>{own}'
    assert "Kept." in document_of(tmp_path, page).text


def test_a_forums_comments_are_its_text(tmp_path):
    posts = "".join(f'<div class="comment"><p>Post {number}. {PROSE}</p></div>' for number in range(3))
    assert document_of(tmp_path, f'<html><body><div id="comments">{posts}</div></body></html>').text.count("Post") == 3
