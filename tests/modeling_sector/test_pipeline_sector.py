from functools import cache
from itertools import combinations, pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import AutoTokenizer

from modeling_common import SentenceSpan, split_sentences
from modeling_sector import SectorPipeline
from rubricate_core.sections.section_options import BEMD_FORMS, SEGMENTATION_METHODS
from rubricate_core.sections.size_limits import limit_sizes
from tests.support import corpora
from tests.support.results import assert_covers, texts

TEXT = "".join(row["text"] for row in corpora.articles(3, seed=4))
load_tokenizer = cache(AutoTokenizer.from_pretrained)


@pytest.fixture(scope="module")
def sections(sector_model):
    return SectorPipeline(sector_model, device="cpu")


@pytest.fixture(scope="module")
def learned(improved_sector_model):
    return SectorPipeline(improved_sector_model, device="cpu")


@pytest.mark.slow
@settings(max_examples=100)
@given(texts, st.sampled_from(SEGMENTATION_METHODS), st.sampled_from(BEMD_FORMS), st.sampled_from([None, 1, 30]))
def test_every_method_covers_any_text_within_the_maximum(learned, text, method, form, max_chars):
    result = learned(text, method=method, bemd_form=form if method == "bemd" else None, max_chars=max_chars)
    assert_covers(text, result)
    assert all(len(section["text"]) <= (max_chars or len(text)) for section in result)


def test_a_sections_score_is_the_mean_of_its_sentences(sections, sector_model):
    probabilities = sector_model(**sector_model.processor(TEXT)).logits[0].softmax(-1)
    spans = split_sentences(TEXT)
    for section in sections(TEXT):
        mean = probabilities[[section["start"] <= span.start < section["end"] for span in spans]].mean(0)
        assert section["label"] == corpora.TOPICS[mean.argmax()]
        assert section["score"] == pytest.approx(mean.max().item(), abs=1e-6)


def test_neighbours_with_one_label_are_merged_unless_asked(sections):
    merged, apart = sections(TEXT), sections(TEXT, merge_sections=False)
    assert all(left["label"] != right["label"] for left, right in pairwise(merged))
    assert {section["start"] for section in merged} < {section["start"] for section in apart}


def test_limits_that_hold_already_change_nothing(sections):
    free = sections(TEXT)
    sizes = [len(section["text"]) for section in free]
    assert sections(TEXT, min_chars=min(sizes), max_chars=max(sizes)) == free


def test_limits_hold_and_cut_no_sentence(sections):
    result = sections(TEXT, min_chars=150, max_chars=260)
    assert all(150 <= len(section["text"]) <= 260 for section in result)
    assert {section["start"] for section in result} <= {span.start for span in split_sentences(TEXT)}
    assert len(sections("Wave. Moon.", min_chars=500)) == 1


@pytest.mark.slow
@given(texts, st.sampled_from(["bert", "roberta"]), st.integers(8, 40))
def test_the_maximum_in_tokens_holds_for_any_text(sections, encoders, text, family, max_tokens):
    result = sections(text, max_tokens=max_tokens, tokenizer=encoders[family])
    assert_covers(text, result)
    tokenizer = load_tokenizer(encoders[family])
    assert all(len(tokenizer.encode(part["text"].encode(errors="replace").decode())) <= max_tokens for part in result)


def test_the_maximum_in_tokens_cuts_only_a_sentence_that_exceeds_it(sections):
    result = sections(TEXT, max_tokens=20)  # a sentence has six tokens, and the tokenizer adds two
    assert {section["start"] for section in result} <= {span.start for span in split_sentences(TEXT)}
    assert max(section["text"].count(".") for section in result) == 3
    assert [section["text"] for section in sections("Wave tide reef salt sail", max_tokens=5)] == [
        "Wave tide reef",
        "salt sail",
    ]


def test_a_text_of_one_paragraph_has_its_own_threshold(learned, monkeypatch):
    options, flat = {"method": "learned", "merge_sections": False}, TEXT.replace("\n", " ")
    monkeypatch.setattr(learned.model.config, "boundary_threshold", 0.99)
    monkeypatch.setattr(learned.model.config, "unbroken_threshold", 0.01)
    assert len(learned(TEXT, **options)) == len(learned(flat, boundary_threshold=0.99, **options)) == 1
    assert len(learned(flat, **options)) > 5


def test_a_markdown_heading_stays_with_its_text(learned):
    text = "\n\n".join(f"## Part {number}\n\n{part}" for number, part in enumerate(TEXT.splitlines()))
    for options in ({"max_chars": 150}, {"method": "learned", "boundary_threshold": 0.01, "merge_sections": False}):
        result = learned(text, **options)
        assert len(result) > 5
        assert not any(section["text"].splitlines()[-1].startswith("#") for section in result)


def test_a_sections_embedding_and_explanation_come_from_its_sentences(learned, improved_sector_model):
    output = improved_sector_model(**improved_sector_model.processor(TEXT))
    embeddings = (output.forward_embeddings + output.backward_embeddings)[0] / 2
    result, first = learned(TEXT, max_chars=400, return_embeddings=True, explain=True), 0
    for section in result:
        after = first + len(section["sentences"])
        assert section["embedding"] == pytest.approx(embeddings[first:after].mean(0).tolist(), abs=1e-5)
        first = after
    scores = [sentence["boundary_score"] for section in result for sentence in section["sentences"]]
    assert scores == pytest.approx([0, *output.boundary_logits[0, 1:].sigmoid().tolist()], abs=1e-5)


@settings(max_examples=300)
@given(
    st.lists(st.tuples(st.integers(1, 9), st.integers(-3, 3)), min_size=1, max_size=8),
    st.none() | st.integers(0, 20),
    st.none() | st.integers(9, 30),
)
def test_size_limits_find_the_optimum(sentences, min_chars, max_chars):
    spans, gains = [], [gain for _, gain in sentences]
    for length, _ in sentences:
        start = spans[-1].end + 1 if spans else 0
        spans.append(SentenceSpan(start, start + length))

    def worth(boundaries):
        sizes = [spans[after - 1].end - spans[first].start for first, after in pairwise([0, *boundaries, len(spans)])]
        too_short = sum(size < (min_chars or 0) for size in sizes)
        return max(sizes) <= (max_chars or 99), -too_short, sum(gains[boundary] for boundary in boundaries)

    choices = (choice for count in range(len(spans)) for choice in combinations(range(1, len(spans)), count))
    assert worth(limit_sizes(spans, gains, min_chars, max_chars)) == max(map(worth, choices))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "c99"}, "nl, max, emd, bemd"),
        ({"min_chars": 9, "max_chars": 5}, "must not exceed"),
        ({"max_chars": 0}, "at least 1"),
        ({"max_tokens": 2}, "2 special tokens"),
        ({"method": "learned"}, "needs a boundary output"),
        ({"boundary_threshold": 1}, "boundary_threshold"),
    ],
)
def test_wrong_options_are_errors(sections, options, message):
    with pytest.raises(ValueError, match=message):
        sections(TEXT, **options)
