"""What each trainer learns and writes, and its flags."""

import json
import re

import pytest
import torch
from huggingface_hub import ModelCard

import rubricate
from tests.support import corpora, models
from tests.support.results import assert_covers
from tests.support.training import TRAINERS, train, weights
from train_scripts.build_intent import build_intent_model
from train_scripts.train_intent import IntentArguments, IntentRecipe

pytestmark = pytest.mark.slow

BOTH = pytest.mark.parametrize("kind", TRAINERS)


def test_intent_recovers_planted_roles_and_topics(encoders, tmp_path):
    corpus = corpora.write_jsonl(tmp_path / "planted.jsonl", corpora.abstracts(300))
    options = ["--preset", "paper", "--num_topics", 3, "--topic_warmup_steps", 200, "--learning_rate", 5e-3]
    base = {"intent": ["--dataset", corpus, "--encoder", encoders["modernbert"], "--num_train_epochs", 8]}
    scores = train("intent", base, tmp_path / "model", *options)["test"]
    assert scores["micro_f1"] > 0.9
    topics = {frozenset(words[:8]) for words in scores["top_words"]["topics"]}
    assert topics == {frozenset(words) for words in corpora.TOPIC_WORDS.values()}
    assert {label: set(words[:5]) for label, words in scores["top_words"]["intents"].items()} == {
        label: set(words) for label, words in corpora.ROLE_WORDS.items()
    }
    assert scores["perplexity"] < scores["perplexity_elbo"] < scores["perplexity_shuffled_theta"]
    assert scores["perplexity"] < scores["perplexity_sampled"] < scores["perplexity_shuffled_theta"]


@pytest.mark.parametrize("sentence_encoder", ["bow", "bloom", "emb"])
def test_sector_recovers_planted_boundaries(encoders, tmp_path, sentence_encoder):
    # Seven topics in each article: bemd drops two principal axes, which is all that three topics span.
    topics = {name: corpora.WORDS[index::7] for index, name in enumerate("abcdefg")}
    rows = [corpora.as_wikisection(row, topics) for row in corpora.articles(60, topic_words=topics)]
    base = {"sector": ["--dataset", corpora.write_jsonl(tmp_path / "planted.json", rows), "--lstm_size", 32]}
    base["sector"] += ["--preset", "paper"]
    options = ["--sentence_encoder", sentence_encoder, *(["--encoder", encoders["bert"]] * (sentence_encoder == "emb"))]
    train("sector", base, tmp_path / "model", *options, "--num_train_epochs", 3, "--per_device_train_batch_size", 1)
    sections = rubricate.pipeline("topic-segmentation", model=tmp_path / "model")
    for row in corpora.articles(3, seed=9, topic_words=topics):
        expected = [(part["start"], sorted(topics)[part["label"]]) for part in row["sections"]]
        assert [(part["start"], part["label"]) for part in sections(row["text"], method="nl")] == expected
        # By its rule `max` runs on while the old label comes second, so it may be late or pass a section by.
        by_max = [part["label"] for part in sections(row["text"], method="max")]
        assert len(by_max) > 3 and by_max == [label for _, label in expected if label in by_max]
        for method in ("emd", "bemd"):
            within_two_sentences = [(pytest.approx(start, abs=90), label) for start, label in expected]
            found = sections(row["text"], method=method)
            assert [(part["start"], part["label"]) for part in found] == within_two_sentences


@pytest.mark.parametrize("freeze", [True, False])
def test_the_default_sector_learns_boundaries_without_line_breaks(flags, encoders, tmp_path, freeze):
    options = ["--freeze_encoder", freeze, "--num_train_epochs", 8, "--lstm_size", 32]
    scores = train("sector", flags, tmp_path, *options)["test"]
    assert scores["pk"] < 0.05 and scores["pk_without_line_breaks"] < 0.1 and scores["sentence_accuracy"] > 0.9
    name = "embeddings.word_embeddings.weight"
    assert torch.equal(weights(tmp_path)[f"sentence_encoder.encoder.{name}"], weights(encoders["bert"])[name]) == freeze


def test_a_given_heading_settles_the_topic_below_it(flags, tmp_path):
    with pytest.raises(SystemExit, match=r"not 'Appendix=moon'\. The labels are \['farm', 'sea', 'sky'\]"):
        train("sector", flags, tmp_path / "refused", "--heading_topics", "Appendix=moon")
    train("sector", flags, tmp_path / "model", "--num_train_epochs", 1, "--heading_topics", "Appendix=sky", "A b=farm")
    sections = rubricate.pipeline(model=tmp_path / "model")(
        "## Appendix C\n\nWave tide reef.\n\n## A B\n\nWave tide reef."
    )
    assert [section["label"] for section in sections] == ["sky", "farm"]


def test_intent_starts_from_another_intent_models_layers(flags, tmp_path):
    rates = ["--learning_rate", 0, "--head_learning_rate", 0, "--num_train_epochs", 1]
    train("intent", flags, tmp_path / "old", "--num_train_epochs", 1)
    train("intent", flags, tmp_path / "new", "--encoder", tmp_path / "old", "--num_topics", 2, *rates)
    old, new = weights(tmp_path / "old"), weights(tmp_path / "new")
    assert all(torch.equal(new[name], old[name]) for name in old if name.startswith(("encoder", "context", "class")))
    assert len(new["topic_model.topic_embeddings"]) == 2


def test_a_label_keeps_its_weights_in_the_plural(intent_model, tmp_path):
    intent_model.save_pretrained(tmp_path)
    new = build_intent_model(
        str(tmp_path),
        ["RESULTS", "aims", "Background"],
        ["Wave tide.", "Wave reef.", "Wave."],
        classifier_hidden_size=16,
    )
    assert torch.equal(new.classifier[-1].weight[[0, 2]], intent_model.classifier[-1].weight[[2, 0]])


@pytest.mark.parametrize(("tokens", "from_encoder", "from_intent"), [(10, 20, 20), (90_000, 5, 3), (10**7, 3, 2)])
def test_a_trained_start_needs_fewer_epochs(encoders, model_folders, tokens, from_encoder, from_intent):
    for encoder, expected in ((encoders["bert"], from_encoder), (model_folders["roles"], from_intent)):
        assert IntentRecipe(IntentArguments(dataset="", output_dir="", encoder=encoder)).epochs([tokens]) == expected


def test_sector_trains_on_a_markdown_folders_headings_alone(tmp_path):
    corpora.write_markdown(tmp_path / "notes", corpora.articles(20))
    base = {
        "sector": ["--dataset", tmp_path / "notes", "--sentence_encoder", "bow", "--per_device_train_batch_size", 2]
    }
    scores = train("sector", base, tmp_path / "model", "--lstm_size", 32, "--num_train_epochs", 6)["test"]
    assert "f1" not in scores and scores["heading_map"] > 0.9
    assert rubricate.pipeline(model=tmp_path / "model")("Moon star comet orbit. Planet rocket.")[0]["label"] == "Space"


@pytest.mark.parametrize(("kind", "corpus"), [("intent", "csabstract"), ("sector", "wiki_disease")])
def test_a_real_corpus_from_end_to_end(shared, flags, tmp_path, kind, corpus):
    options = ["--dataset", corpus, "--data_dir", shared / "data" / corpus, "--preset", "paper", "--splits", "paper"]
    results = train(kind, flags, tmp_path, *options, "--max_train_samples", 8, "--max_eval_samples", 4)
    assert results["documents"] == {"train": 8, "validation": 4, "test": 4}
    card = ModelCard.load(tmp_path / "README.md")
    assert card.data.datasets is None and f"documents of {corpus}." in card.text and "cut at random" in card.text
    text = "Falls are common. We followed 90 residents.\nFalls halved."
    assert_covers(text, rubricate.pipeline(model=tmp_path)(text))


@BOTH
def test_the_card_has_the_scores_and_an_example_that_runs(flags, tmp_path, monkeypatch, capsys, kind):
    results = train(kind, flags, tmp_path / "my-model", "--model_license", "mit")
    card = ModelCard.load(tmp_path / "my-model/README.md")
    assert card.data.license == "mit" and card.data.base_model is None
    listed = {result.metric_type: result.metric_value for result in card.data.eval_results}
    assert listed and listed == pytest.approx({name: results["test"][name] for name in listed}, abs=1e-4)
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", card.text, re.DOTALL).group(1), {})
    assert capsys.readouterr().out.split()[0] in corpora.ROLES + corpora.TOPICS


@pytest.mark.parametrize("family", models.FAMILIES)
def test_frozen_layers_stay_and_checkpointing_changes_nothing(encoders, flags, tmp_path, family):
    options = ["--encoder", encoders[family], "--freeze_layers", 1, "--num_train_epochs", 1, "--max_train_samples", 8]
    train("intent", flags, tmp_path / "plain", *options)
    train("intent", flags, tmp_path / "recomputed", *options, "--gradient_checkpointing")
    trained = weights(tmp_path / "plain")
    torch.testing.assert_close(weights(tmp_path / "recomputed"), trained)
    for name, before in weights(encoders[family]).items():
        if before.ndim == 2 and not name.startswith("pooler"):
            assert torch.equal(trained[f"encoder.{name}"], before) == (".1." not in name), name


def test_a_new_model_starts_from_the_encoder(intent_model, encoders):
    tokenizer, expected = intent_model.processor.tokenizer, weights(encoders["bert"])
    table = expected["embeddings.word_embeddings.weight"]
    assert all(torch.equal(weight, expected[name]) for name, weight in intent_model.encoder.state_dict().items())
    words = table[tokenizer.convert_tokens_to_ids(intent_model.processor.vocabulary)]
    centred = words - words.mean(0)
    torch.testing.assert_close(intent_model.topic_model.word_embeddings.data, centred / centred.square().mean().sqrt())


def test_intent_goes_on_with_new_labels(intent_model, tmp_path):
    intent_model.save_pretrained(tmp_path / "old")
    rows = [
        {**row, "labels": [label.replace("background", "why") for label in row["labels"]]}
        for row in corpora.abstracts(9)
    ]
    base = {"intent": ["--dataset", corpora.write_jsonl(tmp_path / "new.jsonl", rows), "--num_train_epochs", 1]}
    rates = ["--learning_rate", 0, "--head_learning_rate", 0, "--topic_learning_rate", 0]
    train("intent", base, tmp_path / "new", "--model_name_or_path", tmp_path / "old", *rates)
    assert rubricate.pipeline(model=tmp_path / "new").model.config.labels == ["method", "result", "why"]
    old, new = weights(tmp_path / "old"), weights(tmp_path / "new")
    for name in old:
        by_label = name.startswith(("classifier.3", "topic_model.intent"))
        assert torch.equal(new[name][:2], old[name][1:]) if by_label else torch.equal(new[name], old[name])


def test_sector_goes_on_with_new_outputs(corpus_files, tmp_path):
    models.sector_model("bow", labels=[]).save_pretrained(tmp_path / "old")
    base = {"sector": ["--dataset", corpus_files["sector"], "--num_train_epochs", 1, "--learning_rate", 0]}
    base["sector"] += ["--table_learning_rate", 0]
    train("sector", base, tmp_path / "new", "--model_name_or_path", tmp_path / "old")
    assert rubricate.pipeline(model=tmp_path / "new").model.config.labels == corpora.TOPICS
    old, new = weights(tmp_path / "old"), weights(tmp_path / "new")
    torch.testing.assert_close({name: new[name] for name in old}, old, rtol=0, atol=0)


@pytest.mark.parametrize(
    ("kind", "options", "message"),
    [
        ("intent", ["--num_train_epochs", 0], "--num_train_epochs must be at least 1"),
        ("intent", ["--fp16", "--bf16"], "one of --fp16 and --bf16"),
        ("intent", ["--encoder", "/no/such/encoder"], "Cannot load the encoder /no/such/encoder"),
        ("intent", ["--freeze_layers", 3], "the encoder has 2"),
        ("intent", ["--model_name_or_path", "old"], "--encoder, --num_topics, .* cannot change the architecture"),
        ("intent", ["--dataset", "nothing"], "none of the named corpora"),
        ("intent", ["--report_to", "paper"], "unknown or not installed"),
        ("sector", ["--sentence_encoder", "bow"], "which bow does not use"),
        ("sector", ["--resume_from_checkpoint", "elsewhere"], "no checkpoint at elsewhere"),
    ],
)
def test_mistakes_end_in_a_message(flags, tmp_path, kind, options, message):
    with pytest.raises(SystemExit, match=message):
        train(kind, flags, tmp_path, *options)


def test_the_other_models_corpus_is_refused(flags, corpus_files, tmp_path):
    with pytest.raises(SystemExit, match=r"holds articles.*Use train_sector"):
        train("intent", flags, tmp_path, "--dataset", corpus_files["sector"])


def test_without_do_predict_the_test_split_is_not_scored(flags, tmp_path):
    train("sector", flags, tmp_path, "--do_predict", "false")
    assert "test" not in json.loads((tmp_path / "results.json").read_text())
