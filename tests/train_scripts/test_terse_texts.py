"""Very short texts for training, and a run that changes the boundaries alone."""

import random

import pytest
import torch

from tests.support import corpora
from tests.support.training import train, weights
from train_scripts.articles import Article
from train_scripts.corpora.terse_texts import terse_texts


def test_each_part_has_one_subject_and_the_parts_cover_the_text():
    texts = list(terse_texts(corpora.articles(20), 60, random.Random(0)))
    for row in texts:
        parts = [row["text"][section["start"] : section["end"]] for section in row["sections"]]
        assert "".join(parts) == row["text"]
        for part in parts:
            words = set(part.lower().replace(".", "").split())
            assert any(words <= set(own) for own in corpora.TOPIC_WORDS.values())
    assert {len(row["sections"]) for row in texts} == {1, 2, 3, 4}
    assert {"." in row["text"] for row in texts} == {True, False}
    punctuated = [row for row in texts if "." in row["text"]]
    assert all(len(Article.of(row).reference_lengths()) == len(row["sections"]) for row in punctuated)


@pytest.mark.slow
def test_only_the_boundary_layers_learn(encoders, tmp_path):
    corpora.write_markdown(tmp_path / "notes", corpora.articles(12))
    flags = {"sector": ["--dataset", tmp_path / "notes", "--num_train_epochs", 1]}
    new = ["--encoder", encoders["bert"], "--sentence_encoder", "emb", "--cohesion_size", 8, "--lstm_size", 8]
    with pytest.raises(SystemExit, match="needs --model_name_or_path"):
        train("sector", flags, tmp_path / "refused", *new, "--only_boundaries", "true")
    train("sector", flags, tmp_path / "first", *new)
    again = ["--model_name_or_path", tmp_path / "first", "--only_boundaries", "true", "--terse_share", 0.5]
    train("sector", flags, tmp_path / "second", *again)
    first, second = weights(tmp_path / "first"), weights(tmp_path / "second")
    changed = {name.partition(".")[0] for name in first if not torch.equal(first[name], second[name])}
    assert changed == {"cohesion", "boundary_output"}
