import os

import pytest

from dataset_scripts import CorpusError, corpus_builder, load_corpus

PUBMED = "###1\nMETHODS\tWe sailed.\nRESULTS\tTides rose.\n"
CHEMICAL = {"chemical.text": "a\nb\nc\n", "chemical.strlabel": "Result\n" * 3, "chemical.meta": "1\n1\n1\n"}


def write(folder, files):
    for name, text in files.items():
        (folder / name).write_text(text)
    return folder


def pubmed(**files):
    return {f"{split}.txt": files.get(split, PUBMED) for split in ("train", "dev", "test")}


def test_a_changed_file_is_never_stale(tmp_path):
    write(tmp_path, pubmed())
    before = (tmp_path / "test.txt").stat()
    assert load_corpus("pubmed20k", tmp_path)["test"][0] == {
        "id": "1",
        "sentences": ["We sailed.", "Tides rose."],
        "labels": [2, 3],
    }
    write(tmp_path, {"test.txt": PUBMED.replace("rose", "fell")})
    os.utime(tmp_path / "test.txt", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert load_corpus("pubmed20k", tmp_path)["test"][0]["sentences"][1] == "Tides fell."


def test_a_builder_streams(tmp_path):
    stream = corpus_builder("pmc_rct", write(tmp_path, pubmed())).as_streaming_dataset()["train"]
    assert [row["labels"] for row in stream] == [[2, 3]]


@pytest.mark.parametrize(
    ("name", "files", "message"),
    [
        ("pubmed20k", pubmed(dev=PUBMED + "no tab\n"), r"dev.txt, line 4: expected a label, a tab"),
        ("pubmed20k", pubmed(dev=PUBMED + "AIMS\tTo sail.\n"), r"dev.txt, line 4: unknown label 'AIMS'"),
        ("pubmed20k", pubmed(dev="###0\n" + PUBMED), r"dev.txt, line 1: the document has no sentences"),
        ("pubmed20k", pubmed(dev="\n"), r"validation split of pubmed20k .* is empty"),
        ("pubmed20k", {"train.txt": PUBMED}, r"has no dev.txt"),
        ("chemical", {**CHEMICAL, "chemical.strlabel": "Result\n"}, r"strlabel, line 2: 1 labels, but .* 3 sentences"),
        ("chemical", {**CHEMICAL, "chemical.meta": "1\n1\n"}, r"meta, line 2: the counts add up to 2"),
        ("chemical", {**CHEMICAL, "chemical.meta": "1\nx\n"}, r"meta, line 2: expected a count"),
        (
            "csabstract",
            dict.fromkeys(["train.txt", "validation.txt", "test.txt"], "2\tMETHODS\tA."),
            "line 1: .*position 1",
        ),
        ("wiki50", {"wiki_test_50.tar.bz2": "no archive"}, "Cannot read the archive"),
    ],
)
def test_malformed_files(tmp_path, name, files, message):
    with pytest.raises(CorpusError, match=message):
        load_corpus(name, write(tmp_path, files))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["chemicals"], "none of the named corpora: chemical, "),
        (["data/mine.csv"], "no file, folder or Hub id"),
        (["wiki_disease"], "no public download.*train.json.*data_dir"),
        (["chemical", None, "random"], "'official' or 'paper'"),
    ],
)
def test_wrong_arguments(arguments, message):
    with pytest.raises(CorpusError, match=message):
        load_corpus(*arguments)
