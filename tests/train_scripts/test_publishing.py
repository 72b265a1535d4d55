"""What a run tells the world: its card, its uploads, and whether its scores are honest."""

import json

import pytest
import transformers
from huggingface_hub import ModelCard

from rubricate.cli import main
from rubricate_core.atomic_files import exclusive
from tests.support import corpora
from tests.support.hub import hub_environment, serve_hub
from tests.support.processes import run, start
from tests.support.training import TRAINERS, train

pytestmark = pytest.mark.slow

PUSH_TWICE = """
import sys
from accelerate.state import AcceleratorState
from train_scripts import train_intent
from transformers import AutoModel

for more in (["--hub_model_id", "me/first"], ["--hub_model_id", "me/second", "--model_license", "mit"]):
    AcceleratorState._reset_state(reset_partial_state=True)
    train_intent.main([*sys.argv[1:], "--output_dir", "project", "--push_to_hub", "--resume_from_checkpoint", *more])
AutoModel.from_pretrained("project").save_pretrained("project", push_to_hub=True, repo_id="me/third")
"""


def test_a_push_has_only_what_the_run_wrote_and_a_card_for_its_flags(flags, intent_model, tmp_path):
    (project := tmp_path / "project").mkdir()
    corpora.write_jsonl(project / "labels.json", corpora.abstracts(12))
    (project / "notes.py").write_text("secret = 1")
    with serve_hub() as hub:
        arguments = ["-c", PUSH_TWICE, *flags["intent"], "--dataset", "project/labels.json"]
        run(arguments, env=hub_environment(hub, tmp_path / "home"), cwd=tmp_path)
    first, second, third = (hub.repos["models", f"me/{name}"] for name in ("first", "second", "third"))
    intent_model.save_pretrained(tmp_path / "plain")
    assert set(third) == {file.name for file in (tmp_path / "plain").iterdir()}
    assert (
        set(first) == set(second) == {*third, "README.md", "results.json", "export.json", "encoder.onnx", "scores.onnx"}
    )
    cards = [ModelCard(files["README.md"].decode()) for files in (first, second)]
    assert [card.data.license for card in cards] == ["unknown", "mit"]
    assert "model='me/second'" in cards[1].text and "first" not in str(cards[1])


@pytest.mark.parametrize(
    ("options", "token", "message"),
    [
        (["--hub_model_id", "me/model"], "", "needs a token"),
        (["--hub_model_id", "forbidden/model"], "hf_made_up", "Cannot push to forbidden/model"),
        (["--model_license", "Apache 2"], "hf_made_up", "not among the Hub's ids"),
    ],
)
def test_a_push_that_cannot_work_fails_before_training(flags, tmp_path, options, token, message):
    with serve_hub() as hub:
        trainer = ["-m", "train_scripts.train_intent", *flags["intent"], "--output_dir", tmp_path / "model"]
        env = {**hub_environment(hub, tmp_path / "home"), "HF_TOKEN": token}
        _, printed = start([*trainer, "--push_to_hub", *options], env=env).communicate()
    assert message in printed and "Epoch" not in printed and not hub.repos


@pytest.mark.parametrize("kind", TRAINERS)
def test_the_card_has_a_working_tag_each_label_and_the_settings(flags, tmp_path, kind):
    results = train(kind, flags, tmp_path, "--model_license", "other", "--model_license_name", "in-house")
    card = ModelCard.load(tmp_path / "README.md")
    assert transformers.pipeline(card.data.pipeline_tag, model=str(tmp_path))("Wave tide.")[0]["text"] == "Wave tide."
    assert (card.data.license, card.data.license_name, card.data.datasets) == ("other", "in-house", None)
    for label, scores in results["test"]["per_label"].items():
        assert f"| ` {label} ` | {round(scores['precision'], 3)} |" in card.text
    for expected in (
        f"# {tmp_path.name}",
        "drawn at random",
        "seed ` 42 `",
        f"transformers {transformers.__version__}",
    ):
        assert expected in card.text
    assert results["test"]["seen_documents"] == 0 and "too high" not in card.text


def test_an_edited_card_keeps_its_text(flags, tmp_path):
    train("intent", flags, tmp_path)
    with (tmp_path / "README.md").open("a") as card:
        card.write("Thanks to the ward staff.\n")
    train("intent", flags, tmp_path, "--resume_from_checkpoint", "--model_license", "mit")
    card = ModelCard.load(tmp_path / "README.md")
    assert card.data.license == "mit" and "ward staff" in card.text and card.data.eval_results


@pytest.mark.parametrize("kind", TRAINERS)
def test_scoring_on_what_a_model_has_seen_says_so(baseline, corpus_files, tmp_path, capsys, kind):
    first, _ = baseline(kind)
    base = {kind: ["--dataset", corpus_files[kind], "--num_train_epochs", 1, "--splits", "paper"]}
    results = train(kind, base, tmp_path / "second", "--model_name_or_path", first)
    assert 5 <= (seen := results["test"]["seen_documents"]) <= 10
    assert f"trained on {seen} of the 10 documents" in (tmp_path / "second/README.md").read_text()
    main(["evaluate", str(first), "--dataset", corpus_files[kind], "--split", "all"])
    printed = capsys.readouterr()
    assert json.loads(printed.out)["seen_documents"] == 40 and "40 of the 50 documents" in printed.err


def test_a_second_trainer_on_one_folder_is_refused(flags, tmp_path):
    with exclusive(tmp_path, inside=True), pytest.raises(SystemExit, match="Another run is writing"):
        train("intent", flags, tmp_path)
    assert list(tmp_path.iterdir()) == []
