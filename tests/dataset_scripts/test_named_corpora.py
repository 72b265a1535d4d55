"""The builders, on the real corpora."""

import gzip
import json
import random
import shutil

import pytest

from dataset_scripts import corpus_builder, label_names, load_corpus
from dataset_scripts.download import git_blob_id


def data_dir(shared, name):
    return shared / "data" / ("cross_dataset" if name in ("wiki50", "cities", "elements", "clinical") else name)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "splits", "sizes", "labels"),
    [
        ("chemical", "official", [564, 193, 193], 7),
        ("chemical", "paper", [564, 193, 193], 7),
        ("nicta_piboso", "official", [720, 80, 200], 6),
        ("nicta_piboso", "paper", [600, 200, 200], 6),
        ("csabstract", "official", [450, 112, 90], 5),
        ("csabstract", "paper", [391, 130, 131], 5),
        ("pmc_rct", "official", [1094, 118, 114], 5),
        ("csabstruct", "official", [1668, 295, 226], 5),
        ("biorc800", "official", [159], 6),
        ("wiki_disease", "official", [1344, 164, 251], 27),
        ("wiki_general", "official", [1695, 239, 262], 0),
        ("wiki_german", "official", [889, 104, 119], 0),
        ("wiki50", "official", [50], 0),
        ("cities", "official", [100], 0),
        ("elements", "official", [118], 0),
        ("clinical", "official", [227], 0),
    ],
)
def test_counts(shared, name, splits, sizes, labels):
    corpus = load_corpus(name, data_dir(shared, name), splits)
    assert list(corpus.num_rows.values()) == sizes
    assert len(label_names(corpus["test"])) == labels
    assert corpus["test"].info.citation and corpus["test"].info.license
    assert len({id_ for split in corpus.values() for id_ in split["id"]}) == sum(sizes)


@pytest.mark.slow
def test_the_paper_split_rule(shared):
    official, paper = (
        load_corpus("csabstract", data_dir(shared, "csabstract"), splits) for splits in ("official", "paper")
    )
    expected = [row for split in official.values() for row in split]
    random.Random(42).shuffle(expected)
    assert [row for split in paper.values() for row in split] == expected
    assert not any('""' in sentence for row in expected for sentence in row["sentences"])


@pytest.mark.slow
def test_chemical_is_shuffled_once_and_trains_on_no_held_out_abstract(shared):
    corpus = load_corpus("chemical", data_dir(shared, "chemical"), "paper")
    expected = [f"chemical-{number}" for number in range(1, 966)]
    random.Random(42).shuffle(expected)
    assert [*corpus["validation"]["id"], *corpus["test"]["id"]] == expected[579:]
    assert list(corpus["train"]["id"]) == [id_ for id_ in expected[:579] if id_ in set(corpus["train"]["id"])]
    train, validation, test = (set(map(tuple, split["sentences"])) for split in corpus.values())
    assert not train & (validation | test)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["chemical", "nicta_piboso", "csabstract", "csabstruct"])
def test_the_pinned_hashes_are_those_of_the_real_files(shared, name):
    builder = corpus_builder(name, data_dir(shared, name))
    assert [git_blob_id(path) for path in builder.files] == list(builder.source.blob_ids.values())


@pytest.mark.slow
@pytest.mark.parametrize("name", ["wiki50", "cities", "elements", "clinical"])
def test_line_corpora_agree_with_their_text(shared, name):
    for row in load_corpus(name, data_dir(shared, name))["test"]:
        assert row["text"] == "\n".join(row["sentences"]) + "\n"
        assert "".join(row["text"][section["start"] : section["end"]] for section in row["sections"]) == row["text"]
        assert "========" not in row["text"] and "\x01" not in row["text"]


@pytest.mark.slow
def test_genuine_wikisection_records(shared, tmp_path):
    samples = shared / "data/wikisection_samples"
    shutil.copyfile(samples / "en_city_309.json.gz", tmp_path / "wikisection_en_city_train.json.gz")
    shutil.copyfile(samples / "en_disease_dementia.json", tmp_path / "wikisection_en_city_validation.json")
    shutil.copyfile(samples / "en_disease_higashi.json", tmp_path / "wikisection_en_city_test.json")
    train = load_corpus("wikisection_en_city", tmp_path)["train"]
    names = label_names(train)
    for row, raw in zip(
        train, json.loads(gzip.decompress((samples / "en_city_309.json.gz").read_bytes())), strict=True
    ):
        assert row["text"] == raw["text"]
        assert [(part["start"], names[part["label"]]) for part in row["sections"]] == [
            (part["begin"], part["sectionLabel"]) for part in raw["annotations"]
        ]
