import json

import datasets
import pytest

import rubricate
from rubricate.cli import main
from tests.support.processes import run
from tests.support.training import TRAINERS


@pytest.mark.slow
@pytest.mark.parametrize("kind", TRAINERS)
def test_evaluate_gives_the_trainers_test_scores(baseline, corpus_files, capsys, kind):
    folder, results = baseline(kind)
    expected = dict(results["test"])
    command = ["evaluate", str(folder), "--dataset", corpus_files[kind]]
    if kind == "sector":
        main([*command, "--without-line-breaks"])
        assert json.loads(capsys.readouterr().out)["pk"] == pytest.approx(expected.pop("pk_without_line_breaks"))
    main(command)
    # Loading may move the last bit of a float.
    expected = {name: pytest.approx(value) if isinstance(value, float) else value for name, value in expected.items()}
    assert json.loads(capsys.readouterr().out) == {"split": "test", "documents": 5, **expected}


@pytest.mark.slow
def test_evaluate_takes_a_split_a_method_and_a_window(sector_model, corpus_files, tmp_path, capsys):
    sector_model.save_pretrained(tmp_path)
    command = [
        "evaluate",
        str(tmp_path),
        "--dataset",
        corpus_files["sector"],
        "--split",
        "all",
        "--k",
        "10",
        "--method",
    ]
    scores = []
    for method in ("nl", "emd"):
        main([*command, method])
        scores.append(json.loads(capsys.readouterr().out))
    assert (scores[0]["documents"], scores[0]["k"]) == (50, 10)
    assert scores[0]["pk"] != scores[1]["pk"]


@pytest.mark.slow
def test_export_corpus_keeps_credit_and_extra_columns(shared, tmp_path):
    main(["export-corpus", "biorc800", "--data_dir", str(shared / "data/biorc800"), "--output", str(tmp_path)])
    exported = datasets.load_dataset(str(tmp_path))
    assert exported.num_rows == {"test": 159}
    assert "accepted_labels" in exported["test"].features
    assert "LLM-SSC" in (tmp_path / "README.md").read_text(encoding="utf-8")


def test_mistakes_end_in_a_message(intent_model, encoders, corpus_files, tmp_path):
    intent_model.save_pretrained(tmp_path)
    for model, kind, options, message in [
        (tmp_path / "absent", "intent", [], "not a model folder"),
        (encoders["bert"], "intent", [], "neither INTENT nor SECTOR"),
        (tmp_path, "sector", [], "holds articles"),
        (tmp_path, "intent", ["--method", "nl"], "only to SECTOR"),
        (tmp_path, "intent", ["--device", "abacus"], "Cannot load .* on abacus"),
    ]:
        with pytest.raises(SystemExit, match=f"rubricate: error: .*{message}"):
            main(["evaluate", str(model), "--dataset", corpus_files[kind], *options])


def test_pipeline_explains_a_wrong_task_or_model(intent_model):
    with pytest.raises(ValueError, match="The tasks are"):
        rubricate.pipeline("summarization", model=intent_model)
    with pytest.raises(ValueError, match='model for "sequential-sentence-classification"'):
        rubricate.pipeline("topic-segmentation", model=intent_model)
    with pytest.raises(ValueError, match="Pass a task"):
        rubricate.pipeline()
    with pytest.raises(FileNotFoundError, match="none of the ready models: abstracts, abstracts-multilingual, "):
        rubricate.pipeline(model="disease")
    with pytest.raises(TypeError, match="got int"):
        rubricate.pipeline(model=3)


@pytest.mark.slow
def test_help_imports_no_torch():
    code = (
        "import sys; sys.modules['torch'] = sys.modules['transformers'] = None; from rubricate.cli import main; main()"
    )
    assert "export-corpus" in run(["-c", code, "--help"])
