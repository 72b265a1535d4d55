"""Documents keep their structure."""

import json
import re
import textwrap
from importlib.metadata import distributions

import pytest

from rubricate import InputError, ReadOptions, read_records
from rubricate_core.sections.outline import Outline
from rubricate_core.text.blocks import heading_text
from rubricate_core.text.split_document import as_document
from tests.support.documents import DOCUMENTS, HULLS, PATHS, WIND, pdf, word
from tests.support.exports import read

LONG = "The tide rose over the flats before dawn and the birds that had slept there moved to the " * 4


def blocks(record):
    return [(block.kind, record.text[block.start : block.end]) for block in record.document.blocks]


def column(text, x, y, width=38):
    return [(x, y + 12 * index, 10, line) for index, line in enumerate(textwrap.wrap(text, width))]


@pytest.mark.parametrize("name", ["pdf", "docx", "html", "rst", "markdown"])
def test_every_format_gives_the_same_paths(tmp_path, name):
    (record,) = read(tmp_path, DOCUMENTS[name], f"guide.{name}", full_text=True)
    outline = Outline(as_document(record))
    assert {text: outline.path(record.text.index(text)) for text in PATHS} == PATHS
    assert record.title == "Sailing" and not re.search("menu|Home|Imprint", record.text)


@pytest.mark.parametrize(
    ("name", "first", "last"),
    [
        ("pdf", {"pages": [1, 1]}, {"pages": [2, 2]}),
        ("srt", {"seconds": 1.5}, {"seconds": 65}),
        ("vtt", {"seconds": 1.5}, {"seconds": 65}),
        ("docx", {}, {}),
    ],
)
def test_pages_and_times(tmp_path, name, first, last):
    (record,) = read(tmp_path, DOCUMENTS[name], full_text=True)
    outline, starts = Outline(as_document(record)), [record.text.index(text) for text in (HULLS, WIND)]
    assert [outline.place(start, start + 5) for start in starts] == [first, last]
    assert not re.search("-->|<i>|unseen", record.text)


def test_subtitles_may_have_spaces_at_their_lines_ends(tmp_path):
    plain, spaced = (read(tmp_path, DOCUMENTS["srt"].replace(b"\n", end))[0].text for end in (b"\n", b" \n"))
    assert spaced == plain and HULLS in plain


def test_two_columns_are_read_in_order_even_if_drawn_row_by_row(tmp_path):
    text = LONG + "dunes."
    lines = textwrap.wrap(text, 38)
    halves = column(" ".join(lines[:5]), 50, 100), column(" ".join(lines[5:]), 310, 100)
    (record,) = read(tmp_path, pdf(sorted([*halves[0], *halves[1]], key=lambda line: line[1])))
    assert blocks(record) == [("paragraph", text)]


def test_an_equations_number_is_no_marker_of_the_next_column(tmp_path):
    left, right = (column(LONG, x, 100, width=36) for x in (60, 290))
    left[3:4] = [(120, 136, 10, "h = v t"), (258, 136, 10, "(1)")]
    (record,) = read(tmp_path, pdf([*left, *right]))
    assert record.text.endswith(LONG.strip()) and "(1)" in record.text[: -len(LONG.strip())]


def test_a_paragraph_goes_on_past_a_footnote_a_page_number_and_a_running_header(tmp_path):
    def page(number, body):
        return [(50, 40, 9, "Journal of Shores"), *body, (290, 770, 9, f"Page {number} of 2")]

    lines = textwrap.wrap(LONG + "dunes.", 38)
    first = [*column(" ".join(lines[:5]), 50, 100), (50, 700, 7, "1 Counted by volunteers.")]
    (record,) = read(tmp_path, pdf(page(1, first), page(2, column(" ".join(lines[5:]), 50, 100))))
    assert blocks(record) == [("paragraph", LONG + "dunes."), ("paragraph", "1 Counted by volunteers.")]
    assert Outline(as_document(record)).place(0, len(LONG)) == {"pages": [1, 2]}


def test_a_hyphen_at_a_line_end_goes_unless_the_word_has_one(tmp_path):
    lines = ["A well-known gull was first intro-", "duced here, and it is now well-", "known along all of the coast."]
    (record,) = read(tmp_path, pdf([(50, 100 + 12 * index, 10, line) for index, line in enumerate(lines)]))
    assert (
        record.text == "A well-known gull was first introduced here, and it is now well-known along all of the coast."
    )


def test_scans_and_locked_files_say_what_they_are(tmp_path, caplog):
    with pytest.raises(InputError, match=r"no text.*scan"):
        read(tmp_path, pdf([], []))
    with pytest.raises(InputError, match="locked with a password"):
        read(tmp_path, pdf(column(HULLS, 50, 100), encrypted=True))
    assert read(tmp_path, pdf(column(WIND, 50, 100), []))[0].text == WIND
    assert "no text on page 2" in caplog.text


def test_tables_lists_and_code_become_markdown(tmp_path):
    def fill(document):
        document.add_paragraph("Oars", "List Bullet")
        for cell, text in zip(document.add_table(2, 2)._cells, ("Boat", "Crew", "Skiff", "2"), strict=True):
            cell.text = text

    cells = "<table><tr><th>Boat</th><th>Crew</th></tr><tr><td>Skiff</td><td>2</td></tr></table>"
    item, table = ("list_item", "- Oars"), ("table", "| Boat | Crew |\n| --- | --- |\n| Skiff | 2 |")
    assert blocks(*read(tmp_path, word(fill))) == [item, table]
    page = f"<ul><li>Oars</li></ul>{cells}<pre>row()\n  rest()</pre>"
    assert blocks(*read(tmp_path, page, "page.html")) == [item, table, ("code", "```\nrow()\n  rest()\n```")]
    jats = f"<article><front/><body><table-wrap>{cells}</table-wrap></body></article>"
    assert blocks(*read(tmp_path, jats, "paper.nxml", full_text=True)) == [table]


def test_roles_gets_the_text_under_abstract_in_any_format(tmp_path):
    def fill(document):
        for heading, text in (("Abstract", HULLS), ("Introduction", WIND)):
            document.add_heading(heading)
            document.add_paragraph(text)

    files = {
        "a.docx": word(fill),
        "a.html": f"<h2>Abstract</h2><p>{HULLS}</p><h2>Introduction</h2><p>{WIND}</p>",
        "a.rst": f"Abstract\n========\n\n{HULLS}\n\nIntroduction\n============\n\n{WIND}\n",
        "a.pdf": pdf([(50, 90, 12, "*Abstract"), (50, 110, 10, HULLS), (50, 150, 12, "*1 Aims"), (50, 170, 10, WIND)]),
    }
    assert [read(tmp_path, content, name)[0].text for name, content in files.items()] == [HULLS] * len(files)


@pytest.mark.slow
def test_real_documents_have_their_headings(shared):
    def letters(text):
        return "".join(filter(str.isalpha, text.lower()))

    folder = shared / "data/documents"
    for name, expected in json.loads((folder / "expected.json").read_text(encoding="utf-8")).items():
        (record,) = read_records(folder / name, ReadOptions(full_text=True))
        found = {letters(heading_text(record.text, block)) for block in record.blocks if block.kind == "heading"}
        assert set(map(letters, expected["headings"])) <= found, name
        assert not any(words in record.text for words in expected.get("lacks", ())), name
        assert max(block.page or 0 for block in record.blocks) == expected.get("pages", 0), name


@pytest.mark.slow
def test_the_installed_packages_own_documents_are_one_record_with_all_their_words():
    named = re.compile(
        r"(?:readme|licen[cs]e|copying|notice|authors|metadata)[^.]*(?:\.txt)?|.*\.(?:md|rst)", re.IGNORECASE
    )
    files = [file.locate() for package in distributions() for file in package.files or () if named.fullmatch(file.name)]
    assert len(files) > 100
    # Front matter, embedded pictures, and the labels, definitions, roles and targets of reStructuredText.
    unshown = re.compile(
        r"\A---\n(?s:.*?)\n---|data:\S+|^ *\.\. (?:_.*:$|\|.*(?:\n +.*)*)|:[\w:]+:`[^`]*`|\|\S[^|]*\|", re.M
    )
    for path in filter(lambda path: path.is_file() and path.stat().st_size < 200_000, files):
        (record,) = read_records(path, ReadOptions(full_text=True))
        shown = unshown.sub(" ", path.read_text(encoding="utf-8", errors="replace"))
        words = set(re.findall(r"[a-z]{3,}", shown))
        assert not record.error and words <= set(re.findall(r"[a-z]{3,}", record.text)), path
