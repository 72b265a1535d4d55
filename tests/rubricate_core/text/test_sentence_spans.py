import json
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modeling_common import split_sentences
from rubricate_core.text.sentence_spans import MAX_SENTENCE_CHARS
from tests.support.results import assert_spans_tile, texts

PROSE = (
    "The ferry left the northern harbour shortly after dawn on a cold day in March. It carried 212 "
    "passengers, e.g. farmers from Orkney, and a piano. Nobody on board expected the fog to last until "
    "the evening. The crossing took nine hours."
)


def sentences(text, **options):
    return [text[span.start : span.end] for span in split_sentences(text, **options)]


def paragraph_starts(text):
    return [text[span.start : span.end].split()[0] for span in split_sentences(text) if span.opens_paragraph]


@pytest.mark.slow
def test_shared_cases(shared):
    lines = (shared / "cases/sentence_splitting.jsonl").read_text(encoding="utf-8").strip().split("\n")
    cases = [json.loads(line) for line in lines]
    assert len(cases) == 40
    assert [case["text"] for case in cases if sentences(case["text"]) != case["sentences"]] == []


@pytest.mark.parametrize(
    "expected",
    [
        ["Dr. Okafor met J. R. Lindqvist in St. Louis.", "They agreed."],
        ["It is sold in the U.S. market and the U.K.", "The price differs."],
        ["Growth slowed in the U.S. Army's own study.", "It then recovered."],
        ["Cells released NO.", "Uptake fell."],
        ["Nine children had CF.", "Treatment began at once."],
        ["Cultures grew for 24 h.", "Colonies were counted."],
        ["They tested for hepatitis B.", "Infection was rare."],
        ["See no. 14 and pp. 3-9 for this.", "The answer was no.", "Work went on."],
        ["Is it safe?", "Yes!", "Nobody fell ill..."],
        ["We tried salt, sugar, etc. and more.", "Nothing worked."],
        ["The value was 3.", "Values above it were dropped."],
        ["1. Heat the pan.", "2. Add the oil."],
        ["It was costly (see Tab. 2).", "(Others disagree.)", "β-blockers were cheaper."],
        ["the text has no capitals.", "it still has sentences."],
        ["Tokenised text ends like this .", "It goes on ."],
        ["Im 19. Jahrhundert wuchs die Stadt auf ca. 3 Mio. Einwohner.", "Danach schrumpfte sie."],
        ["Die Stadt bestand von 300 v. Chr. bis 224 n. Chr.", "Dann verfiel sie."],
        ["Er sagte: „Das reicht.“", "Friedrich II. regierte u. a. Preußen."],
    ],
    ids=lambda expected: expected[0][:30],
)
def test_sentence_ends(expected):
    assert sentences(" ".join(expected)) == expected


@pytest.mark.parametrize("width", [25, 40, 72, 80, 120])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r", "\n      "])
def test_a_wrap_ends_neither_sentence_nor_paragraph(width, newline):
    paragraph = newline.join(textwrap.wrap(PROSE, width))
    text = paragraph + newline * 2 + paragraph
    assert [" ".join(sentence.split()) for sentence in sentences(text)] == sentences(PROSE) * 2
    assert paragraph_starts(text) == ["The", "The"]


def test_list_items_and_markdown_headings_end_wrapped_paragraphs():
    text = f"# Log\n{textwrap.fill(PROSE, 50)}\n- wool from the islands and a crate of salted\n  fish\n- mail\n2) coal"
    assert paragraph_starts(text) == ["#", "The", "-", "-", "2)"]
    assert [span.in_list_item for span in split_sentences(text)][-4:] == [False, True, True, True]


def test_a_wrap_before_a_dash_is_no_list_item():
    text = (
        "The dose that the nurses gave each morning was 5\n- 10 mg, depending on the weight of the child and\nits age."
    )
    assert sentences(text) == [text]


@pytest.mark.parametrize(
    "lines",
    [
        ["Methods", "We sampled ten lakes in the north.", "Results", "All ten were acidic."],
        ["One sentence stands here.", "Another one follows it.", "A third closes the text."],
        ["Apples and pears", "Bananas and figs", "Cherries, plums"],
        ["A study of falls among the residents of care homes", "Falls are common."],
    ],
)
def test_each_line_is_a_paragraph_unless_lines_are_wrapped(lines):
    text = "\n".join(lines)
    assert sentences(text) == lines
    assert all(span.opens_paragraph for span in split_sentences(text))


def test_long_lines_are_not_wrapped_even_before_lower_case():
    assert paragraph_starts(f"{PROSE} It held\nwool\nmail\n{PROSE}") == ["The", "wool", "mail", "The"]


@pytest.mark.slow
@pytest.mark.parametrize("unit", ["word ", "x", ".", ". ", "a.", "[1", ".[1]", "A. ", "ab\n", "\n", " ", '."', "- "])
def test_endless_runs_are_cut(unit):
    # At this length, a quadratic rule would never finish.
    text = "Start " + unit * 100_000 + " end"
    spans = split_sentences(text)
    assert max(span.end - span.start for span in spans) <= MAX_SENTENCE_CHARS
    assert_spans_tile(text, [span[:2] for span in spans])


def test_the_cap_cuts_between_words():
    assert sentences("alpha beta  gamma delta", max_chars=11) == ["alpha beta", "gamma delta"]


@pytest.mark.slow
@settings(max_examples=500)
@given(texts, st.sampled_from([1, 7, MAX_SENTENCE_CHARS]))
def test_spans_tile_any_text(text, max_chars):
    spans = split_sentences(text, max_chars)
    assert_spans_tile(text, [span[:2] for span in spans])
    assert all(span.end - span.start <= max_chars for span in spans)


def test_bytes_are_refused():
    with pytest.raises(TypeError, match="string"):
        split_sentences(b"One.")
