"""Sections at the size that is asked for, with any model."""

from itertools import groupby

import pytest
from hypothesis import given
from hypothesis import strategies as st

import rubricate
from rubricate_core.text.split_document import as_document
from tests.support import corpora
from tests.support.results import assert_covers, texts

LONG = "".join(row["text"] for row in corpora.articles(8))
HEADED = "".join(
    f"{'#' * level} {name}\n\n{''.join(row['text'] for row in corpora.articles(2, seed))}\n"
    for seed, (level, name) in enumerate([(1, "Sea"), (2, "Reefs"), (1, "Sky"), (1, "Farm")])
)


@pytest.fixture(params=["sector", "improved_sector", "cohesive_sector"])
def sections(request):
    return rubricate.pipeline(model=request.getfixturevalue(f"{request.param}_model"))


@pytest.mark.slow
@given(text=texts, count=st.integers(1, 6), depth=st.integers(1, 3))
def test_any_text_gets_the_count_or_every_sentence(cohesive_sector_model, text, count, depth):
    found = rubricate.pipeline(model=cohesive_sector_model)(text, num_sections=count, depth=depth)
    assert_covers(text, found)
    assert len(found) == min(count, len(as_document(text).spans))


@pytest.mark.slow
@pytest.mark.parametrize("count", [1, 2, 7, 30])
def test_no_section_is_a_sliver(sections, count):
    sizes = [len(section["text"]) for section in sections(LONG, num_sections=count)]
    assert len(sizes) == count and min(sizes) > 0.14 * len(LONG) / count


def test_the_count_holds_beside_the_limits(sections):
    found = sections(LONG, num_sections=10, min_chars=550, max_chars=800)
    assert len(found) == 10 and all(550 <= len(own["text"]) <= 800 for own in found)
    found = sections(LONG, num_sections=10, max_tokens=150, tokenizer=(tokenizer := sections.model.processor.tokenizer))
    assert len(found) == 10 and max(len(tokenizer.encode(own["text"])) for own in found) <= 150


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_chars": 300}, "num_sections=4 contradicts max_chars=300"),
        ({"min_chars": 5000}, "num_sections=4 contradicts min_chars=5000"),
        ({"max_tokens": 40}, "contradicts max_tokens=40"),
        ({"merge_sections": True}, "cannot go with merge_sections"),
        ({"max_chars": 9000, "overlap_chars": 50}, "cannot go with overlap_chars"),
    ],
)
def test_a_contradiction_is_an_error(sections, options, message):
    with pytest.raises(ValueError, match=message):
        sections(LONG, num_sections=4, **options)


def test_outer_headings_are_the_first_to_open_a_section(sections):
    assert [section["title"] for section in sections(HEADED, num_sections=3)] == ["Sea", "Sky", "Farm"]
    assert {"Sea", "Reefs", "Sky", "Farm"} < {section["title"] for section in sections(HEADED, num_sections=6)}


def test_an_outlines_upper_level_is_the_plain_result(cohesive_sector_model):
    sections = rubricate.pipeline(model=cohesive_sector_model, boundary_threshold=0.999, method="learned")
    plain, leaves, deeper = (sections(LONG, depth=depth) for depth in (1, 2, 3))
    assert_covers(LONG, leaves)
    parents = [(path, next(run)["start"]) for path, run in groupby(leaves, key=lambda own: own["path"])]
    assert parents == [([own["title"]], own["start"]) for own in plain] and len(plain) < len(leaves) <= len(deeper)
    assert {leaf["start"] for leaf in leaves} <= {own["start"] for own in deeper}
    assert max(len(own["path"]) for own in deeper) == 2


def test_written_headings_stay_the_upper_levels(sections):
    leaves = sections(HEADED, depth=2, merge_sections=False)
    assert_covers(HEADED, leaves)
    assert [path for path, _ in groupby(leaf["path"] for leaf in leaves)] == [
        ["Sea"],
        ["Sea", "Reefs"],
        ["Sky"],
        ["Farm"],
    ]
    assert len(leaves) > 4


def test_a_function_writes_the_titles_that_no_heading_gives(sections):
    calls = []

    def title(text, neighbours):
        calls.append((text, neighbours))
        return f" Part\n{len(neighbours.titles) + 1} "

    found = sections(f"{LONG}\n# End\n\n{LONG[:900]}", num_sections=3, titles=title)
    assert [own["title"] for own in found] == ["Part 1", "Part 2", "End"]
    assert calls[1] == (found[1]["text"], (found[0]["text"], found[2]["text"], ["Part 1"], []))
    with pytest.raises(TypeError, match="must return a string"):
        sections(LONG, titles=lambda *_: None)
