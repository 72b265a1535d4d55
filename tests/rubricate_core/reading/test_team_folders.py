"""Tables that are documents, files without text, globs and uploads."""

import datetime
import io
import zipfile

import openpyxl
import pytest

import rubricate
from rubricate import InputError, ReadOptions, read_records
from tests.support.documents import DOCUMENTS

FULL = ReadOptions(full_text=True)
PRICES = [["Berth prices"], [], ["berth", None, "rise", "from"], ["A1", None, 0.035, datetime.datetime(2026, 4, 1)]]
MEDIA = {
    "logo.png": b"\x89PNG\r\n\x1a\n\0\0",
    "icon.svg": b'<?xml version="1.0"?><svg><path d="M0"/></svg>',
    "talk.mp3": b"ID3\x03\0\0\0\0\0\0\xff\xfb",
    "clip.mp4": b"\0\0\0\x18ftypmp42",
    "weights.bin": bytes(range(32)) * 40,
}


def workbook(**sheets):
    (book := openpyxl.Workbook()).remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title == "secret" else "visible"
        for row in rows:
            sheet.append(row)
        if rows is PRICES:
            sheet["C4"].number_format = "0.0%"
    book.save(data := io.BytesIO())
    return data.getvalue()


def test_each_sheet_is_a_heading_and_each_table_a_table(caplog):
    staff = [
        ["name", "description"],
        ["Ida", "rigger"],
        [],
        ["Bo", "cook"],
        [],
        ["Leave"],
        ["name", "days"],
        ["Ida", 25.0],
    ]
    (record,) = read_records(
        workbook(prices=PRICES, staff=staff, secret=[["pay", 9]], empty=[]), FULL, name="yard.xlsx"
    )
    assert record.text == (
        "# prices\n\nBerth prices\n\n| berth | rise | from |\n| --- | --- | --- |\n| A1 | 3.5% | 2026-04-01 |\n\n"
        "# staff\n\n| name | description |\n| --- | --- |\n| Ida | rigger |\n| Bo | cook |\n\n"
        "Leave\n\n| name | days |\n| --- | --- |\n| Ida | 25 |"
    )
    assert record.id == record.fields["source"] == "yard.xlsx" and "secret is hidden" in caplog.text


def test_a_sheet_of_texts_stays_records_and_the_others_are_not_lost():
    data = workbook(prices=PRICES, notes=[["id", "text"], ["n1", "The tide rose."]])
    notes, rest = read_records(data, FULL, name="a.xlsx")
    assert (notes.id, notes.text) == ("n1", "The tide rose.") and "A1" in rest.text
    (whole,) = read_records(data, ReadOptions(True, "table"))
    assert "| n1 | The tide rose. |" in whole.text and "A1" in whole.text


def test_an_ods_workbook_reads_alike():
    rows = "".join(
        f'<table:table-row><table:table-cell office:value-type="string"><text:p>{name}</text:p></table:table-cell>'
        f'<table:table-cell office:value-type="float" office:value="{value}"/></table:table-row>'
        for name, value in (("year", 2026), ("fee", 9.5))
    )
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table", "text")
    )
    body = f'<office:spreadsheet><table:table table:name="fees">{rows}</table:table></office:spreadsheet>'
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", f"<office:document-content {spaces}>{body}</office:document-content>")
    (record,) = read_records(data.getvalue(), FULL, name="fees.ods")
    assert record.text == "# fees\n\n| year | 2026 |\n| --- | --- |\n| fee | 9.5 |"
    with pytest.raises(InputError, match="damaged"):
        read_records(b"\xd0\xcf\x11\xe0" + bytes(600), FULL, name="old.xls")


@pytest.mark.parametrize(
    ("content", "options", "count"),
    [
        ('part;price;description\njib;9;"white\nsail"\noar;4;ash\n', {}, 1),
        ("part;price;description\njib;9;sail\noar;4;ash\n", {"input_format": "csv"}, 2),
        ("part,price,description\n" + f"jib,9,{'A sail. ' * 20}\n" * 2, {}, 2),
        ("id,description\n1,sail\n2,ash\n", {}, 2),
        ('part,size\njib,"9 ft\noar,4\n', {}, 1),
    ],
)
def test_a_csv_is_records_only_if_it_lists_texts(content, options, count):
    records = list(read_records(content.encode(), ReadOptions(True, **options), name="parts.csv"))
    assert len(records) == count and (count > 1 or "\n| oar | 4 |" in records[0].text)


def test_roles_still_refuse_a_table_without_abstracts():
    with pytest.raises(InputError, match="no abstract or text column"):
        read_records(b"part,price\njib,9\n", name="parts.csv")


@pytest.mark.slow
def test_a_piece_of_a_table_has_its_header(model_folders, tmp_path):
    (tmp_path / "parts.csv").write_text("part,price\n" + "".join(f"jib {number},9\n" for number in range(60)))
    chunks = rubricate.sections(tmp_path / "parts.csv", model_folders["sections"], max_chars=200, return_context=True)
    assert len(chunks) > 3 and {chunk["context"] for chunk in chunks[1:]} == {"| part | price |"}


@pytest.fixture
def team(tmp_path):
    for name, content in {**MEDIA, "a.md": b"A.", "run.LOG": b"B.", "drafts/b.md": b"C.", "docs/c.txt": b"D."}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    return tmp_path


def test_files_without_text_are_counted_in_one_line_and_a_broken_document_is_an_error(team, caplog):
    (team / "garbled.docx").write_bytes(MEDIA["weights.bin"])
    assert [record.error is None for record in read_records(team)] == [True, False, True, True, True]
    (line,) = [message for message in caplog.messages if "skipped" in message]
    assert "skipped 5 files without text" in line and "1 .mp3" in line
    with pytest.raises(InputError, match="Transcribe it first"):
        read_records(team / "talk.mp3")


@pytest.mark.parametrize(
    ("globs", "texts"),
    [
        ({"include": "*.md"}, "A.C."),
        ({"include": ["**/*.md", "docs/*"], "exclude": "drafts/"}, "A.D."),
        ({"exclude": ["*.log", "**/drafts/**"]}, "A.D."),
    ],
)
def test_globs_choose_files(team, globs, texts):
    assert "".join(record.text for record in read_records(team, **globs)) == texts
    with pytest.raises(InputError, match="globs"):
        read_records(team, include="*.odt")


def test_bytes_and_binary_files_read_as_their_file_does(tmp_path):
    (path := tmp_path / "paper.pdf").write_bytes(data := DOCUMENTS["pdf"])
    (expected,) = read_records(path, FULL)
    with path.open("rb") as file:
        records = [*read_records([file, ("s3://b/p.pdf", io.BytesIO(data))], FULL), *read_records(data, FULL, name="-")]
    assert [record.fields["source"] for record in records] == [str(path), "s3://b/p.pdf", "-"]
    assert {record.text for record in records} == {expected.text}
    with pytest.raises(TypeError, match="binary"):
        read_records(io.StringIO("A."))
