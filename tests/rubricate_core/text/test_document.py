"""A string becomes a Document by one scan."""

import pytest
from hypothesis import given

from modeling_common import split_sentences
from rubricate_core.text.blocks import Block, heading_text
from rubricate_core.text.document import Document
from rubricate_core.text.words import split_words
from tests.support.results import assert_spans_tile, texts


def headings(text):
    return [(block.level, heading_text(text, block)) for block in Document(text).blocks if block.kind == "heading"]


@given(texts)
def test_blocks_tile_any_text(text):
    assert_spans_tile(text, [block[:2] for block in Document(text).blocks])


def test_markdown():
    text = "Boats\n=====\n\nThey float.\n\n## *Oars*\n\n- Two\n\n"
    text += "```\n# no heading\n```\n\n| a | b |\n|---|---|\n| 1 | 2 |\n"
    assert [block.kind for block in Document(text).blocks] == [
        "heading",
        "paragraph",
        "heading",
        "list_item",
        "code",
        "table",
    ]
    assert headings(text) == [(1, "Boats"), (2, "Oars")]


def test_numbered_headings_are_no_numbered_list():
    body = "\nThe seller delivers the boat in May, and the buyer pays for it in June.\n\n"
    contract = f"1. Sale{body}2. Warranties{body}2.1 Hull{body}3. Notices{body}"
    assert headings(contract) == [(1, "1. Sale"), (1, "2. Warranties"), (2, "2.1 Hull"), (1, "3. Notices")]
    assert headings(f"Pack these:\n1. Oars\n2. Rope\n3. Water\n{body}") == []


@pytest.mark.parametrize("blocks", [[Block(3, 9)], [Block(2, 4), Block(0, 2)], [Block(0, 2, "figure")]])
def test_blocks_that_do_not_fit_are_refused(blocks):
    with pytest.raises(ValueError, match="must be"):
        Document("Tides", blocks)


@pytest.mark.parametrize(
    "sentences",
    [
        ["潮が満ちた。", "船が出た。"],
        ["नाव चली। ", "लहर आई।"],
        ["أين القارب؟ ", "إنه هنا."],
        ["The tide rose.[3] ", "Boats left."],
        ["The tide rose.12,14 ", "Boats left."],
        ["The tide rose quickly.", "Boats left."],
    ],
)
def test_sentences_in_any_script(sentences):
    text = "".join(sentences)
    assert [text[span.start : span.end] for span in split_sentences(text)] == [
        sentence.strip() for sentence in sentences
    ]


def test_captions_get_short_units():
    assert max(span.end - span.start for span in split_sentences("and then the tide came in " * 100)) <= 100


def test_indic_words_stay_whole_unless_a_vocabulary_is_old():
    assert split_words("हिन्दी भाषा") == ["हिन्दी", "भाषा"]
    assert split_words("हिन्दी", whole_words=False) == ["ह", "न", "द"]
