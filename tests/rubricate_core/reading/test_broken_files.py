"""A broken file gives records or our own error: never a hang, a traceback or a silent loss."""

import gzip
import sys
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

import rubricate
from rubricate import InputError
from tests.support.documents import DOCUMENTS
from tests.support.exports import FORMATS, REFERENCES, TEXT_FORMATS, fields, pubmed, pubmed_article, read, text_formats
from tests.support.processes import run_json
from tests.support.servers import QuietHandler, serve

SAMPLES = {
    **FORMATS,
    **DOCUMENTS,
    "gzip": gzip.compress(FORMATS["pubmed"]),
    "markdown": b"---\ntitle: T\n---\n# Abstract\nOne.\n",
}
GARBAGE = st.sampled_from([*(bytes([byte]) for byte in b'"\n\r,\t<>&[]{}\\\0\xff'), b"<!--", b"ER  - \n", b""])

READ_UNDER_A_CAP = """
import json, resource, sys
resource.setrlimit(resource.RLIMIT_AS, (1 << 29, 1 << 29))
from rubricate import InputError, read_records

def errors(path):
    try:
        return " ".join(record.error or "" for record in read_records(path))
    except InputError as error:
        return str(error)
print(json.dumps([errors(path) for path in sys.argv[1:]]))
"""


def outline(records):
    return [(record.id, "error" if record.error else record.text) for record in records]


@pytest.mark.slow
@pytest.mark.parametrize("name", SAMPLES)
@given(data=st.data())
def test_truncated_and_garbled_files(tmp_path, name, data):
    content = bytearray(SAMPLES[name])
    places = st.integers(0, len(content))
    for place, size, garbage in data.draw(st.lists(st.tuples(places, st.integers(0, 9), GARBAGE), max_size=4)):
        content[place : place + size] = garbage
    forced = data.draw(st.sampled_from([None, None if name == "gzip" else name.split()[0]]))
    try:
        records = read(tmp_path, bytes(content[: data.draw(st.none() | places)]), input_format=forced)
    except InputError as error:
        assert "export" in str(error)
    else:
        assert all(record.id and isinstance(record.text, str) for record in records)


@pytest.mark.parametrize(
    "rows",
    [
        '1,A,One.\n2,B,"Two.\n3,C,Three.\n4,D,Four.\n',
        '1,A,One.\n2,B,"Two.\n3,C,"Three."\n4,D,"Four."\n',
        '1,A,One.\n2,B,"Two "is" here."\n3,C,Three.\n4,D,Four.\n',
        "1,A,One.\n2,B,Two, and more.\n3,C,Three.\n4,D,Four.\n",
    ],
)
def test_a_broken_row_is_one_error(tmp_path, rows):
    records = read(tmp_path, f"id,title,abstract\n{rows}")
    assert outline(records) == [("1", "One."), ("2", "error"), ("3", "Three."), ("4", "Four.")]
    assert "line 3" in records[1].error and records[1].title == "B"


@pytest.mark.parametrize(
    ("name", "sound", "broken"),
    [
        ("jsonl", '"A letter"', '"A letter'),
        ("jsonl", '"abstract": ""', '"abstract": 7'),
        ("pubmed", "A letter", "A <i>letter"),
        ("jats", "A letter", "A & letter"),
    ],
)
def test_a_broken_record_spoils_no_other(tmp_path, name, sound, broken):
    first, second, third = read(tmp_path, TEXT_FORMATS[name].replace(sound, broken))
    assert fields([first, third]) == REFERENCES[::2] and "line" in second.error


@pytest.mark.parametrize("name", ["csv", "json", "jsonl", "ris", "pubmed", "jats", "bibtex", "endnote"])
def test_a_file_that_is_cut_off_says_so(tmp_path, name):
    text = TEXT_FORMATS[name].replace("BACKGROUND: Reefs", '"Reefs' if name == "csv" else "Reefs")
    *whole, last = read(tmp_path, text[: text.index("Reefs") + 3])
    assert fields(whole) == REFERENCES[:2] and last.error


def test_a_gzip_file_that_is_cut_off_gives_what_it_has(tmp_path):
    references = [(str(number), "T", f"Text {number**5}.") for number in range(1, 3000)]
    *whole, last = read(tmp_path, gzip.compress(text_formats(references)["jsonl"].encode())[:-2000])
    assert len(whole) > 2000 and fields(whole) == references[: len(whole)] and "cut off" in last.error


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (b"%PDF-1.7", {}, "is a damaged PDF"),
        (b"{\\rtf1", {}, "cannot be read as rtf"),
        (bytes(range(256)), {}, "binary data"),
        ("<?xml version='1.0'?><rss><item/></rss>", {}, "starts with <rss>"),
        ("id,title,year\n1,A,2020\n", {}, "Its columns are: id, title, year"),
        ('{"id": 1, "name": "A"}', {}, "Its columns are: id, name"),
        (FORMATS["xlsx"], {"text_column": "body"}, "no column 'body'.*id, title, abstract"),
        (FORMATS["ris"], {"text_column": "N1"}, "no tag 'N1'.*TY, ID, TI, AB"),
        ("Plain text.", {"input_format": "ris"}, "no RIS record"),
        ("Plain text.", {"input_format": "pubmed"}, "no pubmed record"),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_an_unknown_file_is_an_error_that_says_what_was_found(tmp_path, content, options, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content, **options)


def test_xml_loads_no_dtd_and_no_entity(tmp_path):
    class Counting(QuietHandler):
        def do_GET(self):
            self.server.requests.append(self.path)
            self.reply()

    (tmp_path / "private").write_text("private words")
    with serve(Counting, requests=[]) as server:
        entities = f'<!ENTITY file SYSTEM "{(tmp_path / "private").as_uri()}"><!ENTITY a "a"><!ENTITY b "&a;&a;">'
        doctype = f'<!DOCTYPE PubmedArticleSet SYSTEM "{server.url}/set.dtd" [{entities}]>'
        abstracts = (f"<Abstract><AbstractText>{text}</AbstractText></Abstract>" for text in ("&file;", "&b;", "One."))
        content = pubmed(*(pubmed_article(number, own) for number, own in enumerate(abstracts)))
        records = read(tmp_path, content.replace("?>", f"?>{doctype}"))
    assert outline(records) == [("0", "error"), ("1", "error"), ("2", "One.")]
    assert server.requests == [] and "private words" not in repr(records)


@pytest.mark.parametrize("name", sorted(set(TEXT_FORMATS) - {"json"}))
def test_a_record_past_the_limit_is_refused_until_the_limit_is_raised(tmp_path, name):
    references = [("1", "A", "One."), ("2", "B", "Long. " * 500 + "End."), ("3", "C", "Three.")]
    content = text_formats(references)[name]
    first, second, third = read(tmp_path, content, max_record_chars=1000)
    assert fields([first, third]) == references[::2] and "--max-record-chars" in second.error
    assert fields(read(tmp_path, content, max_record_chars=4000)) == references


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="caps the address space")
def test_bombs_are_refused_under_a_memory_cap(tmp_path):
    def bomb(opening, filling):
        return gzip.compress(opening) + gzip.compress(filling * (10**7 // len(filling))) * 200

    too_big = "unpacks to over|longer than 20,000,000"
    files = {
        "text": (bomb(b"", b"a"), too_big),
        "lines": (bomb(b"PMID- 1\nAB  - ", b"word word word\n"), too_big),
        "cell": (bomb(b'id,abstract\n1,"', b"a"), too_big),
        "string": (bomb(b'[{"text": "', b"a"), too_big),
        "element": (bomb(b"<PubmedArticleSet><PubmedArticle>", b"<a/>"), too_big),
        "page": (bomb(b"<!DOCTYPE html><p>", b"<b>a</b>"), too_big),
        "subtitles": (bomb(b"WEBVTT\n\n", b"00:01.000 --> 00:02.000\nword\n\n"), too_big),
        "entry": (bomb(b"@article{a,\n abstract={", b"word word word\n"), too_big),
        "deep page": (b"<!DOCTYPE html>" + b"<div>" * 10**6 + b"Text.", "nested too deeply"),
        "deep json": (b'{"text": ' + b"[" * 10**6, "nested too deeply"),
        "deep xml": (pubmed(pubmed_article(1, "<a>" * 10**6)).encode(), "nested too deeply"),
    }
    for name, (content, _) in files.items():
        (tmp_path / name).write_bytes(content)
    with zipfile.ZipFile(tmp_path / "workbook", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b" " * 3 * 10**7)
    with zipfile.ZipFile(tmp_path / "word", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", b" " * 3 * 10**7)
    expected = {**{name: message for name, (_, message) in files.items()}, "workbook": too_big, "word": too_big}
    errors = run_json(READ_UNDER_A_CAP, *expected, cwd=tmp_path)
    for (name, message), error in zip(expected.items(), errors, strict=True):
        assert any(part in error for part in message.split("|")), (name, error)


def test_a_folders_json_without_text_is_left_out_but_an_export_is_not(tmp_path, caplog):
    (tmp_path / "note.txt").write_text("Tides rise.")
    (tmp_path / "settings.json").write_text('{"theme": {"dark": true}, "size": 3}')
    (tmp_path / "export.csv").write_text("id,year\n1,2020\n")
    export, note = rubricate.read_records(tmp_path)
    assert "no abstract or text column" in export.error and note.text == "Tides rise."
    assert "settings.json is left out" in caplog.text
    with pytest.raises(InputError, match="no abstract or text column"):
        rubricate.read_records(tmp_path / "settings.json")
