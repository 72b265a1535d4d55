"""The whole recipe for `transformers.Trainer`, and distillation."""

import json

import pytest
import torch
import transformers

import rubricate
from tests.support import corpora
from tests.support.results import assert_covers
from tests.support.training import train, weights

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("kind", ["intent", "sector"])
def test_trainer_learns_new_labels_and_scores_the_logits(corpus_files, model_folders, tmp_path, kind):
    start = {"encoder": model_folders["roles"], "topic_warmup_steps": 5}
    flags = start if kind == "intent" else {"sentence_encoder": "bloom", "lstm_size": 16}
    model, examples = rubricate.prepare_training(rubricate.load_corpus(corpus_files[kind]), **flags)

    def compute_metrics(output):
        scores = rubricate.load_metric("micro_f1").compute(predictions=output.predictions, references=output.label_ids)
        return {"micro_f1": scores["micro_f1"]}

    options = {"learning_rate": 1e-2, "num_train_epochs": 10, "per_device_eval_batch_size": 2, "save_strategy": "no"}
    trainer = transformers.Trainer(
        model,
        transformers.TrainingArguments(str(tmp_path), report_to="none", use_cpu=True, **options),
        data_collator=model.processor.collate,
        train_dataset=examples["train"],
        eval_dataset=examples["validation"],
        compute_metrics=compute_metrics,
    )
    assert trainer.evaluate()["eval_loss"] < 10
    trainer.train()
    assert trainer.evaluate()["eval_micro_f1"] > 0.8
    setting = "temperature" if kind == "intent" else "boundary_threshold"
    setattr(model.config, setting, 0.987)
    trainer.save_model()
    assert json.loads((tmp_path / "config.json").read_text())[setting] != 0.987
    assert_covers("Wave tide.", rubricate.pipeline(model=tmp_path)("Wave tide."))


def test_plain_rows_take_the_given_labels(encoders):
    rows, options = corpora.abstracts(5), {"encoder": encoders["bert"], "topic_warmup_steps": 0}
    labels = ["result", "spare", "method", "background"]
    model, examples = rubricate.prepare_training(rows, labels, **options)
    assert model.config.labels == labels
    assert [labels[id_] for id_ in examples["train"][0]["labels"]] == rows[0]["labels"]
    with pytest.raises(ValueError, match="has the label 'method', which is none of: result, background"):
        rubricate.prepare_training(rows, ["result", "background"], **options)


def test_a_small_model_learns_what_only_its_teacher_knows(encoders, tmp_path):
    corpus = corpora.write_jsonl(tmp_path / "many.jsonl", corpora.abstracts(100))
    small = ["--preset", "small", "--encoder", encoders["bert"], "--piece_size", 16, "--topic_warmup_steps", 5]
    assert (
        train("intent", {"intent": small}, tmp_path / "teacher", "--dataset", corpus, "--num_train_epochs", 8)["test"][
            "micro_f1"
        ]
        > 0.95
    )

    # Its own few labels are all but useless: each sentence says nothing.
    blank = [
        {**row, "sentences": [f"wave {row['id'][:2]}{'a' * n}."] * len(row["labels"])}
        for n, row in enumerate(corpora.abstracts(6))
    ]
    texts = [{"text": " ".join(row["sentences"])} for row in corpora.abstracts(150, seed=3)]
    options = [*small, "--dataset", corpora.write_jsonl(tmp_path / "few.jsonl", blank), "--num_train_epochs", 1]
    options += ["--teacher", tmp_path / "teacher", "--unlabelled", corpora.write_jsonl(tmp_path / "text.jsonl", texts)]
    options += ["--teacher_cache_dir", tmp_path / "cache", "--learning_rate", 0.01, "--head_learning_rate", 0.01]
    for name in ("student", "again"):
        results = train("intent", {"intent": options}, tmp_path / name)
    torch.testing.assert_close(weights(tmp_path / "again"), weights(tmp_path / "student"), rtol=0, atol=0)
    assert len(list((tmp_path / "cache").iterdir())) == 1 and str(tmp_path) not in json.dumps(results)

    rows = corpora.abstracts(20, seed=4)
    found = [own["label"] for result in rubricate.pipeline(model=tmp_path / "student")(rows) for own in result]
    wanted = [label for row in rows for label in row["labels"]]
    assert sum(map(str.__eq__, found, wanted)) > 0.9 * len(wanted)


def test_a_teacher_must_have_the_corpus_labels(flags, model_folders, corpus_files, tmp_path):
    rows = [{**row, "labels": [label[0] for label in row["labels"]]} for row in corpora.abstracts(9, seed=5)]
    options = ["--dataset", corpora.write_jsonl(tmp_path / "in.jsonl", rows), "--teacher", model_folders["roles"]]
    with pytest.raises(SystemExit, match="go together"):
        train("intent", flags, tmp_path / "model", *options)
    with pytest.raises(SystemExit, match=r"must be the corpus's \(b, m, r\)"):
        train("intent", flags, tmp_path / "model", *options, "--unlabelled", corpus_files["intent"])
