"""The ready models without torch: the same answers, from a process that never imports it."""

import json

import pytest

import rubricate
from rubricate_core.ready.manifests import READY_MODELS
from rubricate_core.runtime import light_pipeline
from tests.support.paths import ROOT
from tests.support.processes import run

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("ready")]

TEXTS = [
    *(
        (ROOT / "examples" / name).read_text(encoding="utf-8")
        for name in ("abstract.txt", "article.txt", "handbook.md")
    ),
    "Die Größe stieg 2020 um ½. A [SEP] and a </s> stay text 🧪.",
    "One.",
    "\u200b",
    "",
]
WITHOUT_TORCH = """
import sys
sys.modules["torch"] = sys.modules["transformers"] = None
import rubricate
from rubricate.cli import main

path = sys.argv[1]
for command in (["roles", path, "--format", "html"], ["sections", path, "--max-tokens", "40"], ["topics"]):
    main(command)
for name in ("papers", "diseases"):
    main(["sections", path, "--model", name, "--depth", "2"])
print(rubricate.sections("Wave tide.", candidate_labels=["sea"])[0]["text"])
"""
ADAPTERS = """
import sys
sys.modules["torch"] = sys.modules["transformers"] = None
import haystack
from llama_index.core import Document
from rubricate.integrations import haystack as for_haystack, langchain, llama_index

print(langchain.SectionSplitter().split_text("Wave.")[0])
print(llama_index.SectionNodeParser()([Document(text="Tide.")])[0].text)
print(for_haystack.SectionSplitter().run([haystack.Document(content="Reef.")])["documents"][0].content)
"""


def numbers_apart(value, numbers):
    """The value without its floats, which go to `numbers`."""
    return json.loads(json.dumps(value), parse_float=lambda text: numbers.append(float(text)))


@pytest.mark.parametrize("name", sorted(set(READY_MODELS) - {"contracts"}))
def test_both_paths_give_the_same_spans_labels_and_scores(name):
    pipeline, ours, theirs = rubricate.pipeline(model=name, device="cpu"), [], []
    is_roles = name.startswith("abstracts")
    light = rubricate.roles if is_roles else rubricate.sections
    for options in [{"explain": True, "top_k": 2}] if is_roles else [{"return_embeddings": True}, {"max_tokens": 60}]:
        assert numbers_apart(light(TEXTS, name, **options), ours) == numbers_apart(pipeline(TEXTS, **options), theirs)
    assert ours == pytest.approx(theirs, abs=1e-3) and len(ours) > 50


def test_the_commands_import_neither_torch_nor_transformers():
    assert run(["-c", WITHOUT_TORCH, ROOT / "examples/article.txt"]).endswith("Wave tide.\n")


def test_nor_do_the_adapters():
    assert run(["-c", ADAPTERS]).split() == ["Wave.", "Tide.", "Reef."]


def test_workers_change_no_result_and_a_generator_gives_an_iterator(monkeypatch):
    monkeypatch.setattr(light_pipeline, "_PART_CHARS", 3000)
    expected = rubricate.sections(TEXTS * 4, num_workers=0)
    assert rubricate.sections(TEXTS * 4, num_workers=1) == expected
    assert next(rubricate.sections(iter(TEXTS))) == expected[0]


def test_a_model_for_the_other_task_is_refused():
    with pytest.raises(ValueError, match='a model for "topic-segmentation"'):
        rubricate.roles("Wave.", "general")
