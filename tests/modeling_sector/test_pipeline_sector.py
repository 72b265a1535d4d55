from itertools import combinations, pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modeling_common import SentenceSpan, split_sentences
from modeling_sector import SectorPipeline
from modeling_sector.configuration_sector import BEMD_FORMS, SEGMENTATION_METHODS
from modeling_sector.size_limits import limit_sizes
from tests.support import corpora
from tests.support.results import assert_covers, texts

TEXT = "".join(row["text"] for row in corpora.articles(3, seed=4))


@pytest.fixture(scope="module")
def sections(sector_model):
    return SectorPipeline(sector_model, device="cpu")


@given(texts, st.sampled_from(SEGMENTATION_METHODS), st.sampled_from(BEMD_FORMS), st.sampled_from([None, 1, 30]))
def test_every_method_covers_any_text_within_the_maximum(sections, text, method, form, max_chars):
    result = sections(text, method=method, bemd_form=form, max_chars=max_chars)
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
    ],
)
def test_wrong_options_are_errors(sections, options, message):
    with pytest.raises(ValueError, match=message):
        sections(TEXT, **options)
