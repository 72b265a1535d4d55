"""The interface and the invariants that both pipelines share."""

import copy

import datasets
import pandas
import pytest
import torch
import transformers
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers.pipelines.pt_utils import KeyDataset

import rubricate
from modeling_common.tokenizing import tokenize
from tests.support import corpora
from tests.support.results import assert_covers, assert_same, texts

ARTICLES = [row["text"] for row in corpora.articles(5, seed=3)]


@pytest.fixture(scope="module")
def pipe(any_model):
    return rubricate.pipeline(model=any_model, device="cpu")


@pytest.fixture(scope="module")
def folder(any_model, tmp_path_factory):
    path = tmp_path_factory.mktemp("saved")
    any_model.save_pretrained(path)
    return path


@pytest.fixture(scope="module")
def reloaded(folder):
    return rubricate.pipeline(model=folder, device="cpu")


@pytest.mark.slow
def test_it_is_a_transformers_pipeline(pipe):
    assert isinstance(pipe, transformers.Pipeline)
    extra = {"headings", "title", "path"} if pipe.task == "topic-segmentation" else set()
    assert set(pipe("Wave tide.")[0]) == {"text", "start", "end", "label", "score"} | extra


@pytest.mark.slow
@given(texts)
def test_spans_index_the_very_text(pipe, text):
    assert_covers(text, pipe(text))


@pytest.mark.slow
@settings(max_examples=25)
@given(st.lists(texts | st.sampled_from([*ARTICLES, "Wave tide. " * 90]), max_size=6), st.sampled_from([None, 1, 2, 9]))
def test_same_answer_alone_in_a_batch_and_after_loading(pipe, reloaded, batch, batch_size):
    for text, batched, loaded in zip(batch, pipe(batch, batch_size=batch_size), reloaded(batch), strict=True):
        assert_same(pipe(text), batched)
        assert_same(batched, loaded)


@pytest.mark.slow
def test_a_long_document_is_covered_to_its_end(pipe):
    text = "\n".join(ARTICLES * 8) + " " + "wave " * 2000
    assert_covers(text, pipe(text))


@pytest.mark.parametrize("blank", ["", " \r\n\t", {"sentences": []}, {"sentences": ["", " "]}])
def test_a_blank_document_gives_nothing(pipe, blank):
    assert pipe(blank) == []
    assert [len(result) for result in pipe([blank, "Wave.", blank])] == [0, 1, 0]


def test_a_list_is_always_a_batch(pipe):
    assert pipe([]) == []
    assert [[span["text"] for span in result] for result in pipe(["Wave."])] == [["Wave."]]


def test_given_sentences_index_their_joined_text(pipe):
    sentences = ["Wave tide. Reef", "", "star\ncomet", "Barn."]
    result = pipe({"sentences": sentences})
    assert " ".join(span["text"] for span in result) == " ".join(sentences)
    assert all(span["text"] == " ".join(sentences)[span["start"] : span["end"]] for span in result)


@pytest.mark.parametrize("family", ["bert", "roberta"])
def test_special_tokens_in_a_text_are_text(encoders, family):
    tokenizer = transformers.AutoTokenizer.from_pretrained(encoders[family])
    (ids,) = tokenize(tokenizer, ["a [SEP] [CLS] [PAD] </s> <s> <pad> b"])
    assert not set(ids) & set(tokenizer.all_special_ids)


@pytest.mark.parametrize(
    ("inputs", "error"),
    [
        (None, TypeError),
        (3, TypeError),
        (b"Wave.", TypeError),
        ({"Wave."}, TypeError),
        (["Wave.", 3], TypeError),
        ([["Wave.", None]], TypeError),
        (pandas.DataFrame({"text": ["Wave."]}), TypeError),
        ({"text": "Wave."}, ValueError),
        ({"sentences": "Wave."}, TypeError),
        ({"sentences": ["Wave.", 1]}, TypeError),
    ],
)
def test_wrong_input_says_what_was_expected(pipe, inputs, error):
    with pytest.raises(error, match="string"):
        pipe(inputs)


def test_unknown_arguments_are_errors(pipe):
    with pytest.raises(TypeError, match=r"truncation.*Expected: .*top_k"):
        pipe("Wave.", truncation=True)
    with pytest.raises(TypeError, match="topk"):
        rubricate.pipeline(model=pipe.model, topk=2)


@pytest.mark.parametrize("options", [{"top_k": 0}, {"top_k": "2"}, {"batch_size": 0}, {"batch_size": 1.5}])
def test_wrong_argument_values_are_errors(pipe, options):
    with pytest.raises((TypeError, ValueError), match=f"{next(iter(options))} must be a whole number"):
        pipe("Wave.", **options)


def test_top_k_adds_a_ranking(pipe):
    best, two, everything = (pipe(ARTICLES[0], **options)[0] for options in ({}, {"top_k": 2}, {"top_k": "all"}))
    assert pipe(ARTICLES[0], top_k=None)[0] == best
    scores = [entry["score"] for entry in everything["scores"]]
    assert two["scores"] == everything["scores"][:2]
    assert two["scores"][0] == {"label": best["label"], "score": best["score"]}
    assert scores == sorted(scores, reverse=True)
    assert sum(scores) == pytest.approx(1, abs=1e-5)


def test_a_generator_is_read_lazily(pipe):
    source = (f"Wave {number}." for number in range(10_000))
    assert next(pipe(source))[0]["text"] == "Wave 0."
    assert len(list(source)) > 9_000


@pytest.mark.slow
def test_datasets_columns_and_series(pipe):
    table = datasets.Dataset.from_dict({"text": ARTICLES})
    expected = pipe(ARTICLES)
    assert list(pipe(KeyDataset(table, "text"))) == expected
    assert list(pipe(KeyDataset(table, "text"), num_workers=1)) == expected
    assert pipe(table["text"]) == pipe(pandas.Series(ARTICLES)) == pipe(tuple(ARTICLES)) == expected


@pytest.mark.slow
def test_datasets_map_with_two_processes(pipe):
    batch = [*ARTICLES, "Wave [SEP] tide."]
    table = datasets.Dataset.from_dict({"text": batch})
    mapped = table.map(lambda rows: {"spans": pipe(rows["text"])}, batched=True, num_proc=2)
    for found, expected in zip(mapped["spans"], pipe(batch), strict=True):
        assert_same(found, expected)


@pytest.mark.slow
@pytest.mark.parametrize("dtype", ["bfloat16", "float16"])
def test_half_precision_leaves_topic_model_and_lstms_in_fp32(pipe, folder, dtype):
    half = rubricate.pipeline(model=folder, dtype=dtype)
    dtypes = {name: weight.dtype for name, weight in half.model.named_parameters()}
    assert getattr(torch, dtype) in dtypes.values()
    assert {dtype for name, dtype in dtypes.items() if "topic_model" in name or "lstm" in name} == {torch.float32}
    assert half("Wave tide.")[0]["score"] == pytest.approx(pipe("Wave tide.")[0]["score"], abs=0.03)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_cuda_gives_the_same_scores(pipe):
    on_gpu = rubricate.pipeline(model=copy.deepcopy(pipe.model), device="cuda")
    assert on_gpu.model.device.type == "cuda"
    assert on_gpu("Wave tide.")[0]["score"] == pytest.approx(pipe("Wave tide.")[0]["score"], abs=1e-2)
