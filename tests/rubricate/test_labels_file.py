"""A user's labels, as people write them down."""

import argparse

import pytest

from rubricate.commands.labels_file import read_labels_file
from rubricate_core.sections.label_names import described_labels

LABELS = {"Kündigung": "how it ends: by notice", "no": ""}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("labels.txt", "# Ours\r\n- Kündigung: how it ends: by notice\r\n\r\nno\r\n"),
        ("labels.txt", "Kündigung\thow it ends: by notice\nno:"),
        ("labels.yaml", 'Kündigung: "how it ends: by notice"\nno:\n'),
        ("labels.json", '{"Kündigung": "how it ends: by notice", "no": null}'),
        ("labels.CSV", "Label;Description\r\nKündigung;how it ends: by notice\r\nno;\r\n;\r\n"),
        ("labels.csv", "sep=,\nOur labels\n Description ,Checked, Name\nhow it ends: by notice,x,Kündigung\n,,no\n"),
        ("labels.csv", "name,description\nKündigung,how it ends:,by notice\nno\n"),
        ("labels.tsv", "Kündigung\thow it ends: by notice\nno\n"),
    ],
)
def test_each_form_gives_the_same_labels(tmp_path, name, text, encoding):
    (tmp_path / name).write_bytes(text.encode(encoding))
    assert read_labels_file(str(tmp_path / name)) == LABELS


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [("a.txt", "", "got none"), ("a.txt", "fees\nFees: money", "'Fees' twice"), ("a.yml", "a: [", "flow")],
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(argparse.ArgumentTypeError, match=f"(?s){name}.*{cause}"):
        read_labels_file(str(tmp_path / name))


def test_one_string_is_names_between_commas():
    assert described_labels("fees, privacy,") == {"fees": "", "privacy": ""}


@pytest.mark.parametrize("given", [[], ["fees", 3], ["42"], {"fees": 1}, 7, b"fees", ["fees", " "]])
def test_labels_that_say_nothing_are_refused(given):
    with pytest.raises((TypeError, ValueError), match="label"):
        described_labels(given)


@pytest.mark.parametrize("name", ["labels.txt", "labels.csv"])
def test_one_line_is_a_list(tmp_path, name):
    (tmp_path / name).write_text("fees,term,notice\n")
    assert list(read_labels_file(str(tmp_path / name))) == ["fees", "term", "notice"]


@pytest.mark.parametrize(
    ("name", "text"), [("a.json", '{"a": "x", "a": "y"}'), ("a.yaml", "a: x\na: y"), ("a.txt", "a: x\na: y")]
)
def test_a_repeated_name_is_refused(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    with pytest.raises(argparse.ArgumentTypeError, match="'a' twice"):
        read_labels_file(str(tmp_path / name))
