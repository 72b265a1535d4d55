"""No reader changes a number, drops a word or adds one."""

import io
import json
import re
import textwrap
import zipfile
from concurrent.futures import ThreadPoolExecutor

import openpyxl
import pytest

from rubricate import InputError
from rubricate_core.text.blocks import heading_text
from tests.support.documents import DOCUMENTS, HULLS, SAILS, WIND, pdf, word_xml
from tests.support.exports import read

LONG = "The tide rose over the flats before dawn and the birds that had slept there moved to the " * 4 + "dunes."


def text_of(tmp_path, content, name="file"):
    (record,) = read(tmp_path, content, name, full_text=True)
    assert not record.error
    return record.text


def headings(tmp_path, content, name="file"):
    (record,) = read(tmp_path, content, name, full_text=True)
    return [heading_text(record.text, block) for block in record.document.blocks if block.kind == "heading"]


def column(text, x=50, y=100, size=10):
    return [(x, y + 12 * index, size, line) for index, line in enumerate(textwrap.wrap(text, 38))]


@pytest.mark.parametrize(
    ("marked", "plain"),
    [
        ("2 × 10<sup>6</sup> cells", "2 × 10⁶ cells"),
        ("10<sup>-3</sup> or 10<sup>−12</sup>", "10⁻³ or 10⁻¹²"),
        ("10<sup>2.5</sup> and 2<sup>n+1</sup>", "10^2.5 and 2^(n+1)"),
        ("1<sup>1</sup>/<sub>2</sub> cups", "1¹/₂ cups"),
        ("CO<sub>2</sub> and log<sub>2</sub>8 on the 3<sup>rd</sup>", "CO2 and log₂8 on the 3rd"),
        ("CD4<sup>+</sup> cells, Cl<sup>−</sup> and Ca<sup>2+</sup>", "CD4+ cells, Cl− and Ca²⁺"),
        ("in 2019<sup>4,5</sup>", "in 2019⁴˒⁵"),
        ("take 3<math><mfrac><mn>1</mn><mn>2</mn></mfrac></math> cups", "take 3 1/2 cups"),
        ("<math><msup><mn>10</mn><mn>6</mn></msup><mo>+</mo><msqrt><mn>2</mn></msqrt></math> in all", "10⁶+√2 in all"),
    ],
)
@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("a.html", "<p>{}</p>"),
        ("a.nxml", "<article><front/><body><p>{}</p></body></article>"),
        ("a.xml", "<PubmedArticle><Abstract><AbstractText>{}</AbstractText></Abstract></PubmedArticle>"),
        ("a.ris", "TY  - JOUR\nTI  - T\nAB  - {}\nER  - \n"),
    ],
)
def test_a_number_stays_that_number(tmp_path, marked, plain, name, form):
    assert text_of(tmp_path, form.format(marked), name) == plain


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1250", "Większość mieszkańców łowi ryby, a żony sprzedają je na środku miasta."),
        ("cp1250", "Většina obyvatel loví ryby a ženy je prodávají uprostřed města."),
        ("iso8859-2", "Większość mieszkańców łowi ryby, a żony sprzedają je na środku miasta. Źródło: spis."),
        ("cp1254", "Kasabada yaşayanların çoğu balıkçıdır ve balıklarını çarşıda satar."),
        ("cp1253", "Οι περισσότεροι κάτοικοι ψαρεύουν και πουλούν τα ψάρια στην αγορά."),
        ("cp1252", "La mayoría de los niños pescan, y después venden el pescado."),
        ("cp1252", "Les élèves sont allés à la pêche, et ça leur a plu."),
        ("cp1252", "A população não vende peixe, mas há exceções."),
        ("cp1252", "Die Größe der Fänge stieg. Café patients’ scores rose by 5 µg."),
    ],
)
def test_legacy_encodings(tmp_path, encoding, text):
    assert text_of(tmp_path, text.encode(encoding), "a.txt") == text


@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [
        ("us-ascii", "cp1252", "Café “au lait”"),
        ("shift_jis", "cp932", "①髙橋です"),
        ("gb2312", "gb18030", "朱镕基的讲话"),
        ("euc-kr", "cp949", "똠방각하"),
        ("utf-8", "cp1252", "Les élèves sont allés à la pêche"),
        ("iso-8859-1", "utf-8", "Größe"),
    ],
)
def test_a_page_is_decoded_as_browsers_do(tmp_path, label, codec, text):
    page = f'<html><head><meta charset="{label}"></head><body><p>{text}</p><p>End.</p>'.encode(codec)
    assert text_of(tmp_path, page, "a.html") == f"{text}\n\nEnd."


@pytest.mark.parametrize(
    ("page", "text"),
    [
        ("<!doctype html><title>T</title><main>Tide.", "Tide."),
        ("<p>Shown text.<div hidden=until-found>Tide.</div><div hidden>No</div>", "Shown text.\n\nTide."),
        ("<p>Costs <del>5</del><ins>6</ins>.", "Costs 6."),
        ("<p><ruby>漢<rp>(</rp><rt>かん</rt><rp>)</rp></ruby>字", "漢字"),
        ("<font>a " * 1000 + "<p>End.", "a " * 999 + "a\n\nEnd."),
        ("<p>" + "a<script>1</script>" * 20_000, "a" * 20_000),
        (
            "<button aria-controls=a>Dogs?</button><p id=a hidden>Yes.</p><button>Copy</button><p>That is all we know.",
            "Dogs?\n\nYes.\n\nThat is all we know.",
        ),
        (
            "<table><tr><th colspan=2>Site<th>Tonnes<tr><td rowspan=2>North<td>Oats<td>1<tr><td>Rye<td>2</table>",
            "| Site |  | Tonnes |\n| --- | --- | --- |\n| North | Oats | 1 |\n| North | Rye | 2 |",
        ),
    ],
    ids=range(8),
)
def test_a_page_is_parsed_as_browsers_do(tmp_path, page, text):
    assert text_of(tmp_path, page, "a.html") == text


def test_a_pictures_title_is_not_the_pages(tmp_path):
    assert read(tmp_path, "<body><svg><title>Logo</title></svg><p>Tide.", "a.html")[0].title == ""


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*runs, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{''.join(runs)}</w:p>"


def symbol(code):
    return f'<w:r><w:sym w:font="Symbol" w:char="{code}"/></w:r>'


def numbered(text, list_id, depth=0):
    return paragraph(run(text), properties=f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{list_id}"/></w:numPr>')


def cell(text, properties=""):
    return f"<w:tc><w:tcPr>{properties}</w:tcPr>{paragraph(run(text))}</w:tc>"


HALF = "<m:f><m:num><m:r><m:t>1</m:t></m:r></m:num><m:den><m:r><m:t>2</m:t></m:r></m:den></m:f>"
BOX = f"<w:r><w:pict><w:txbxContent>{paragraph(run('A note.'))}</w:txbxContent></w:pict></w:r>"


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (paragraph(run("50 "), symbol("F06D"), run("g, 12"), symbol("F0B1"), run("3")), "50 µg, 12±3"),
        (paragraph(run("p "), run("£", '<w:rFonts w:ascii="Symbol"/>'), run(" 5")), "p ≤ 5"),
        (paragraph(run("10"), *(run(own, '<w:vertAlign w:val="superscript"/>') for own in "-6")), "10⁻⁶"),
        (paragraph(run("Pay"), run(" nothing", "<w:vanish/>"), run(" now.", '<w:vanish w:val="0"/>')), "Pay now."),
        (paragraph(run("Scope", "<w:b/>"), BOX) + paragraph(run("All.")), "# Scope\n\nA note.\n\nAll."),
        (paragraph(f"<m:oMath><m:r><m:t>x=</m:t></m:r>{HALF}</m:oMath>"), "x=1/2"),
        (
            "<w:tbl><w:tr>"
            + cell("Site", '<w:gridSpan w:val="2"/>')
            + cell("Tonnes")
            + "</w:tr><w:tr>"
            + cell("North", '<w:vMerge w:val="restart"/>')
            + cell("Oats")
            + cell("1")
            + "</w:tr><w:tr>"
            + cell("", "<w:vMerge/>")
            + cell("Rye")
            + cell("2")
            + "</w:tr></w:tbl>",
            "| Site |  | Tonnes |\n| --- | --- | --- |\n| North | Oats | 1 |\n| North | Rye | 2 |",
        ),
        (paragraph(run("First.")) + '<w:altChunk r:id="chunk"/>', "First.\n\nPasted in."),
        (
            "".join(numbered("A.", *own) for own in [(1, 0), (1, 1), (1, 1), (1, 0), (1, 1), (2, 0), (2, 0)]),
            "Article IV. A.\n  IV(a) A.\n  IV(b) A.\nArticle V. A.\n  V(a) A.\nArticle IX. A.\nArticle X. A.",
        ),
    ],
    ids=range(9),
)
@pytest.mark.parametrize("is_strict", [False, True])
def test_word_shows_what_word_does(tmp_path, body, text, is_strict):
    assert text_of(tmp_path, word_xml(body, is_strict), "a.docx") == text


def test_a_workbooks_escapes_and_its_strict_form(tmp_path):
    book, file, strict = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    book.active.append(["id", "abstract"])
    book.active.append(["a", "One._x000D_\nTwo._x000B_Three._x000D_Four."])
    book.save(file)
    with zipfile.ZipFile(file) as usual, zipfile.ZipFile(strict, "w") as changed:
        for name in usual.namelist():
            pattern = rb"http://schemas.openxmlformats.org/(spreadsheetml|officeDocument)/2006/"
            changed.writestr(name, re.sub(pattern, rb"http://purl.oclc.org/ooxml/\1/", usual.read(name)))
    assert {text_of(tmp_path, own.getvalue(), "a.xlsx") for own in (file, strict)} == {"One.\nTwo.\nThree.\nFour."}


@pytest.mark.parametrize("rotation", [90, 180, 270])
def test_a_pdf_is_read_however_it_is_displayed(tmp_path, rotation):
    assert text_of(tmp_path, pdf(column(LONG), rotation=rotation)) == LONG


@pytest.mark.parametrize(("x", "step"), [(20, 1), (38, 1), (330, 1), (20, 2)])
def test_line_numbers_are_left_out(tmp_path, x, step):
    lines = column(LONG, x=56)
    numbers = [(x, y, 8, str(number)) for number, (_, y, *_) in enumerate(lines, start=11)][::step]
    assert text_of(tmp_path, pdf(sorted([*numbers, *lines], key=lambda line: line[1]))) == LONG


def test_a_numbered_list_keeps_its_numbers(tmp_path):
    lines = [part for n in range(1, 7) for part in ((30, 90 + 14 * n, 10, str(n)), (50, 90 + 14 * n, 10, WIND))]
    assert re.findall(r"\d", text_of(tmp_path, pdf(lines))) == list("123456")


@pytest.mark.parametrize("drawn", ["0.8 g BT /B 60 Tf 60 620 Td", "BT /B 70 Tf .8 .6 -.6 .8 80 560 Tm"])
def test_a_watermark_is_left_out(tmp_path, drawn):
    assert text_of(tmp_path, pdf([f"q {drawn} (COPY) Tj ET Q", *column(LONG)])) == LONG


def test_a_large_running_header_is_no_heading(tmp_path):
    pages = [[(50, 80, 16, "*RESEARCH"), *column(f"Day {word}. {LONG}")] for word in ("one", "two", "three", "four")]
    assert "RESEARCH" not in text_of(tmp_path, pdf(*pages))


def test_a_list_in_large_type_is_no_run_of_headings(tmp_path):
    names = [(50, 60 + 22 * index, 13, f"Boat {chr(65 + index)}rrow") for index in range(20)]
    assert headings(tmp_path, pdf([*names, *column(LONG, y=560)])) == []


def test_raised_numbers_and_loose_accents_in_a_pdf(tmp_path):
    lines = [(50, 100, 10, "About 10"), (98, 96, 7, "6"), (108, 100, 10, "voted in Tubingen, Creteil.")]
    accents = ["BT /R 10 Tf 168 700 Td <C8> Tj ET", "BT /R 10 Tf 234 700 Td <C2> Tj ET"]
    assert text_of(tmp_path, pdf([*lines, *accents])) == "About 10⁶ voted in Tübingen, Créteil."


@pytest.mark.slow
def test_arabic_ligatures_keep_their_order(tmp_path, browser):
    page = browser.new_page()
    page.set_content('<p dir="rtl" style="font-family:DejaVu Sans">السلام</p><p dir="rtl">الأول</p>')
    assert text_of(tmp_path, page.pdf()).split() == ["السلام", "الأول"]


def test_a_float_does_not_part_a_sentence(tmp_path):
    first, second = column(LONG)[:4], column(LONG, y=180)[4:]
    figure = [(90, 160, 7, "Height in metres"), (50, 200, 10, "Figure 1: The tide.")]
    assert text_of(tmp_path, pdf([*first, *figure, *second])).startswith(LONG)


def test_a_ruled_table_in_a_pdf_is_a_table(tmp_path):
    rules = [f"{x} 700 m {x} 640 l S" for x in (50, 150, 300)] + [f"50 {y} m 300 {y} l S" for y in (700, 680, 640)]
    cells = [(52, 114, 10, "Boat"), (52, 134, 10, "A rowing skiff,"), (52, 146, 10, "open")]
    cells += [(152, 114, 10, "Crew"), (152, 134, 10, "two or"), (152, 146, 10, "three,"), (152, 158, 10, "no more")]
    expected = "| Boat | Crew |\n| --- | --- |\n| A rowing skiff, open | two or three, no more |"
    assert text_of(tmp_path, pdf([*rules, *cells])) == expected


def test_threads_may_read_pdfs_at_once(tmp_path):
    with ThreadPoolExecutor(8) as pool:
        texts = set(pool.map(lambda n: text_of(tmp_path, DOCUMENTS["pdf"], f"{n}.pdf"), range(64)))
    assert len(texts) == 1


@pytest.mark.parametrize("opening", ["## Background\n\n", "", "**Aims**\n\n"])
def test_a_structured_abstract_is_whole(tmp_path, opening):
    parts = f"{opening}{HULLS}\n\n## Methods\n\n{SAILS}\n\n## Conclusions\n\n{WIND}"
    assert read(tmp_path, f"## Abstract\n\n{parts}\n\n## Background\n\n{LONG}", "a.md")[0].text == parts


def test_jats_has_its_back_matter_and_all_authors(tmp_path):
    names = "<string-name>Kim Lund</string-name>", "<collab>Tide Group</collab>", "<name><surname>Rao</surname></name>"
    front = f"<front><article-meta><contrib-group>{''.join(f'<contrib>{own}</contrib>' for own in names)}"
    back = f"<sec><title>Methods</title><p>{SAILS}</p></sec><app-group><app><p>{WIND}</p></app></app-group>"
    front += "</contrib-group></article-meta></front>"
    article = f"<article>{front}<body><p>{HULLS}</p></body><back>{back}</back></article>"
    (record,) = read(tmp_path, article, "a.nxml", full_text=True)
    assert record.text == f"{HULLS}\n\n## Methods\n\n{SAILS}\n\n## Appendix\n\n{WIND}"
    assert record.fields["authors"] == "Kim Lund; Tide Group; Rao"


@pytest.mark.parametrize(
    ("written", "text"),
    [
        (r"{We use \texttt{BERT} and \textsf{R} \hl{here}.}", "We use BERT and R here."),
        (r"{It fell by \textminus 3 ($p \lt 0.05$, $n \gt 2$).}", "It fell by −3 (p < 0.05, n > 2)."),
        (r"{See \href{https://example.org}{our page} on caf\'{e}s.}", "See our page on cafés."),
        (r"{10\textsuperscript{6} with {\bf our} \sys{} tool}", r"10⁶ with our \sys tool"),
        ('"Part " # tide # { and C#.}', "Part two and C#."),
    ],
)
def test_bibtex_keeps_its_words(tmp_path, written, text):
    authors = "{{Barnes and Noble} and Lund, K.}"
    entry = f'@string{{tide = "t" # "wo"}}\n@article{{a, author = {authors}, abstract = {written}}}'
    (record,) = read(tmp_path, entry, "a.bib")
    assert (record.text, record.fields["authors"]) == (text, "Barnes and Noble; Lund, K.")


def cues(*texts):
    timed = (f"00:{n:02}.000 --> 00:{n + 1:02}.000\n{text}\n" for n, text in enumerate(texts))
    return "\n".join(["WEBVTT\n", *timed])


@pytest.mark.parametrize(
    ("content", "text"),
    [
        (cues("<i>If</i> x < 5 and y > 3, a<b."), "If x < 5 and y > 3, a<b."),
        (cues("<v Ann>Ready?</v> <v.loud Bo>Yes.\nGo."), "Ann: Ready?\n\nBo: Yes. Go."),
        (cues("a", "a\nb", "a\nb\nc", "a\nb\nc\nd", "b\nc\nd\ne"), "a b c d e"),
        (cues("we", "we mend", "we mend clocks", "and", "and bells"), "we mend clocks and bells"),
        (cues("No", "No", "Well"), "No No Well"),
        ("WEBVTT\n", ""),
        ("", ""),
    ],
)
def test_subtitles_say_each_word_once(tmp_path, content, text):
    assert text_of(tmp_path, content, "a.vtt") == text


CAPTIONS = [{"start": 1.5, "end": 4.0, "text": f" {HULLS}"}, {"start": 65.0, "end": 68.0, "text": WIND}]
TRANSCRIPTS = {
    "whisper.json": {
        "text": HULLS + WIND,
        "segments": [{"id": 0, **caption} for caption in CAPTIONS],
        "language": "en",
    },
    "faster.json": CAPTIONS,
    "youtube.json": [[{"text": caption["text"], "start": caption["start"], "duration": 3} for caption in CAPTIONS]],
    "podcast.json": {"segments": [{"startTime": caption["start"], "body": caption["text"]} for caption in CAPTIONS]},
    "chunks.json": {
        "text": "",
        "chunks": [{"timestamp": [caption["start"], None], "text": caption["text"]} for caption in CAPTIONS],
    },
    "faster.jsonl": "\n".join(map(json.dumps, CAPTIONS)),
    "whisper.tsv": f"start\tend\ttext\n1500\t4000\t{HULLS}\n65000\t68000\t{WIND}\n",
    "clock.csv": f'Start;End;Text\n00:01,5;00:04;{HULLS}\n0:01:05;0:01:08;"{WIND}"\n',
}


@pytest.mark.parametrize("name", TRANSCRIPTS)
def test_a_transcript_is_one_document_with_times(tmp_path, name):
    content = TRANSCRIPTS[name]
    (record,) = read(tmp_path, content if isinstance(content, str) else json.dumps(content), name, full_text=True)
    assert record.text == f"{HULLS}\n\n{WIND}" and [block.seconds for block in record.blocks] == [1.5, 65]


def test_spans_with_offsets_are_no_transcript(tmp_path):
    assert len(read(tmp_path, json.dumps([{"start": 0, "end": 5, "text": "Tide."}] * 2), "a.json")) == 2


@pytest.mark.parametrize("field", [">-\n  Tides of\n  the sea", "'Tides of the sea' # draft", "Tides of\n  the sea"])
def test_front_matter_is_yaml(tmp_path, field):
    assert read(tmp_path, f"---\ntitle: {field}\n---\n\nText.", "a.md")[0].title == "Tides of the sea"


@pytest.mark.parametrize("last", ["2,Crows nest late.", '2,"Crows nest"', "2,Crows nest,Crows"])
def test_a_short_last_row_is_whole(tmp_path, last):
    records = read(tmp_path, f"id,abstract,title,note\n1,Rooks nest.,Rooks,none\n{last}", "a.csv")
    assert [record.error for record in records] == [None, None] and records[1].text.startswith("Crows nest")


def test_a_bold_line_is_a_heading_unless_it_is_a_sentence(tmp_path):
    text = f"# Boats\n\n**Hulls**\n\n{HULLS}\n\n__Why sails?__\n{SAILS}\n\n**Never sail alone.**\n\n{WIND}\n\n**Ann**\n"
    assert headings(tmp_path, text, "a.md") == ["Boats", "Hulls", "Why sails?"]


def test_bold_and_capital_lines_head_a_page_without_headings(tmp_path):
    item = "<table><tr><td><b>Item 1.</b><td><b>Business</b></table>"
    page = f"<div>PART I</div>{item}<p>{HULLS}<p><span style='font-weight:700'>Our sails</span><p>{SAILS}"
    page += f"<p><b>Wind</b><br>{WIND}"
    assert headings(tmp_path, page, "a.html") == ["Item 1. Business", "Our sails", "Wind"]


def test_a_damaged_word_file_says_so(tmp_path):
    with pytest.raises(InputError, match="damaged"):
        read(tmp_path, word_xml("<w:p>"), "a.docx")
