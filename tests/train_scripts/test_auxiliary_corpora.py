"""Training on several corpora, with a head for each."""

import pytest
import torch
from huggingface_hub import ModelCard

import rubricate
from tests.support import corpora
from tests.support.training import train, weights

pytestmark = pytest.mark.slow


def with_coarser_labels(rows):
    return [{**row, "labels": ["new" if label == "result" else "old" for label in row["labels"]]} for row in rows]


@pytest.fixture
def other(tmp_path):
    return corpora.write_jsonl(tmp_path / "other.jsonl", with_coarser_labels(corpora.abstracts(60, seed=1)))


def test_each_head_learns_its_own_labels(flags, encoders, other, tmp_path):
    options = ["--encoder", encoders["modernbert"], "--learning_rate", 5e-3, "--num_train_epochs", 6]
    results = train("intent", flags, tmp_path / "model", *options, "--auxiliary_datasets", other)
    assert results["test"]["micro_f1"] > 0.9
    model = rubricate.pipeline(model=tmp_path / "model").model
    assert model.config.labels == corpora.ROLES

    (unseen,) = with_coarser_labels(corpora.abstracts(1, seed=2))
    hidden = []
    model.classifier[-1].register_forward_pre_hook(lambda _, inputs: hidden.append(inputs[0]))
    model(**model.processor({"sentences": unseen["sentences"]}))
    assert [["new", "old"][id_] for id_ in model.auxiliary_heads.heads[0](hidden[0])[0].argmax(-1)] == unseen["labels"]


def test_the_own_corpus_cannot_come_in_through_another(flags, tmp_path):
    copies = [
        {**row, "sentences": [sentence.upper() for sentence in row["sentences"]]} for row in corpora.abstracts(50)
    ]
    mixed = corpora.write_jsonl(tmp_path / "mixed.jsonl", [*copies, *corpora.abstracts(7, seed=1)])
    results = train("intent", flags, tmp_path / "model", "--num_train_epochs", 1, "--auxiliary_datasets", mixed)
    card = ModelCard.load(tmp_path / "model/README.md")
    assert "- 7 documents of local files" in card.text
    assert str(tmp_path) not in f"{card} {results}"


def test_a_named_corpus_is_credited(shared, flags, tmp_path):
    options = ["--auxiliary_datasets", "csabstruct", "--auxiliary_data_dir", shared / "data"]
    train("intent", flags, tmp_path, *options, "--max_auxiliary_samples", 3, "--num_train_epochs", 1)
    card = ModelCard.load(tmp_path / "README.md")
    assert card.data.datasets == ["allenai/csabstruct"]
    assert "3 documents of csabstruct" in card.text and "Terms: Apache-2.0" in card.text


def test_going_on_drops_the_heads_of_the_last_run(flags, corpus_files, other, tmp_path):
    train("intent", flags, tmp_path / "old", "--num_train_epochs", 1, "--auxiliary_datasets", other, other)
    base = {"intent": ["--dataset", corpus_files["intent"], "--num_train_epochs", 1, "--head_learning_rate", 0]}
    train("intent", base, tmp_path / "new", "--model_name_or_path", tmp_path / "old")
    old, new = weights(tmp_path / "old"), weights(tmp_path / "new")
    assert {name.rpartition(".")[0] for name in old.keys() - new} == {f"auxiliary_heads.heads.{n}" for n in (0, 1)}
    assert torch.equal(old["classifier.3.weight"], new["classifier.3.weight"])


@pytest.mark.parametrize(("kind", "message"), [("intent", "is in --dataset already"), ("sector", "no training split")])
def test_a_corpus_with_nothing_to_add_is_refused(flags, corpus_files, tmp_path, kind, message):
    with pytest.raises(SystemExit, match=message):
        train("intent", flags, tmp_path, "--auxiliary_datasets", corpus_files[kind])


def test_sector_learns_boundaries_from_a_mix_and_calls_the_rest_other(encoders, tmp_path):
    topics = {name: corpora.WORDS[index::5][-6:] for index, name in enumerate("abcde")}
    corpora.write_markdown(tmp_path / "notes", corpora.articles(30))
    others = [corpora.as_wikisection(row, topics) for row in corpora.articles(30, seed=2, topic_words=topics)]
    options = ["--dataset", tmp_path / "notes", "--encoder", encoders["bert"], "--sentence_encoder", "emb"]
    (tmp_path / "others").mkdir()
    corpora.write_jsonl(tmp_path / "others/train.json", others[:26])
    corpora.write_jsonl(tmp_path / "others/validation.json", others[26:])
    options += ["--auxiliary_datasets", tmp_path / "others", "--cohesion_size", 16]
    options += ["--lstm_size", 16, "--crop_sentences", 24, "--rearranged_share", 0.3, "--captions_share", 0.1]
    results = train(
        "sector", {"sector": options}, tmp_path / "model", "--samples_per_epoch", 600, "--num_train_epochs", 3
    )
    assert results["validation"]["mean_pk"] < 0.1
    sections = rubricate.pipeline(model=tmp_path / "model")
    assert {section["label"] for section in sections(others[0]["text"])} == {"Other"}
    labels = {section["label"] for section in sections(corpora.articles(1, seed=5)[0]["text"])}
    assert labels == {"The Ocean", "Space", "Crops and animals"}
