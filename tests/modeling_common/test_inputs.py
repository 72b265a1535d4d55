"""Records and paths as inputs, and options that must never be silently ignored."""

from pathlib import Path

import pytest

import rubricate
from rubricate import ReadOptions, Record
from tests.support import corpora, models

PAPER = "# Tides\n\n## Abstract\n\nWave tide.\n\n## Methods\n\nMoon star.\n"


@pytest.fixture
def pipelines(intent_model, sector_model):
    return rubricate.pipeline(model=intent_model), rubricate.pipeline(model=sector_model)


@pytest.mark.parametrize("full_text", [False, True])
def test_a_record_or_a_path_gives_each_task_the_text_that_its_command_reads(pipelines, tmp_path, full_text):
    (path := tmp_path / "paper.md").write_text(PAPER)
    (roles, sections), (record,) = pipelines, rubricate.read_records(path, ReadOptions(full_text))
    for given in (record, path):
        assert [sentence["text"] for sentence in roles(given)] == ["Wave tide."]
        assert sections(given)[-1]["text"].endswith("Moon star.") and sections([given]) == [sections(given)]
    assert " ".join(section["text"] for section in sections(str(path))) == str(path)


def test_a_broken_record_and_a_missing_file_are_errors(pipelines):
    for pipeline in pipelines:
        with pytest.raises(ValueError, match="record 7 is broken: a quote is not closed"):
            pipeline([Record("7", error="a quote is not closed")])
        with pytest.raises(rubricate.InputError, match=r"absent\.pdf"):
            pipeline(Path("absent.pdf"))


def test_none_is_every_options_default(pipelines):
    roles, sections = pipelines
    assert roles(PAPER, top_k=None) == roles(PAPER)
    assert sections(PAPER, top_k=None, num_headings=None, depth=None, titles=None) == sections(PAPER)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"overlap_chars": 20}, "needs max_chars or max_tokens"),
        ({"method": "nl", "bemd_form": "lagged"}, "applies to the method bemd"),
        ({"boundary_threshold": 0.3}, "has no boundary_threshold"),
        ({"max_tokens": 20, "tokenizer": 12345}, "tokenizer must be"),
        ({"titles": "short"}, "must be one of phrases, generated"),
        ({"candidate_labels": ["a b", "A B"]}, "twice"),
        ({"candidate_labels": []}, "got none"),
        ({"candidate_labels": [1, 2]}, "must be a list of names"),
    ],
)
def test_an_option_that_would_change_nothing_is_an_error(pipelines, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        pipelines[1](PAPER, **options)


def test_sections_without_a_topic_are_not_merged(encoders):
    model = models.sector_model("emb", encoders["bert"], labels=["Other"])
    sections, text = rubricate.pipeline(model=model, method="emd"), corpora.articles(1)[0]["text"]
    assert len(sections(text, merge_sections=True)) == len(sections(text, merge_sections=False)) > 1


@pytest.mark.parametrize("sentence_encoder", ["intent", "bow"])
def test_a_model_keeps_no_word_of_one_or_two_documents(encoders, sentence_encoder):
    if sentence_encoder == "intent":
        rows = corpora.abstracts(12)
        for row in rows[:2]:
            row["sentences"][0] += " Zbigniew" * 9
        model, _ = rubricate.prepare_training(rows, encoder=encoders["bert"], topic_warmup_steps=0)
    else:
        rows = corpora.articles(12)
        for row in rows[:2]:
            row["text"], row["sections"][0]["heading"] = row["text"] + "Zbigniew " * 9, "Zbigniew"
        model, _ = rubricate.prepare_training(rows, corpora.TOPICS, sentence_encoder="bow")
    settings = str(model.processor.settings()).lower()
    assert "zbigniew" not in settings and "harbour" in settings
