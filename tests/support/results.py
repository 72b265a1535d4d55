"""Checks on what the pipelines return, and texts to try them on."""

import pytest
from hypothesis import strategies as st

from tests.support import corpora

_FRAGMENTS = [
    *corpora.WORDS[:12],
    *["Wave", "Star", "The", "e.g.", "Fig. 2", "p < 0.05.", "z. B.", "4. Mai", "[SEP]", "</s>", "[CLS]", "[3]"],
    *[".", ". ", ". ", "? ", "! ", '." ', " ", " ", " ", "\n", "\n\n", "\r\n", "\n- ", "\n1. ", "\t", "\xa0", "\u2028"],
    *["İ", "ﬁ", "🧪", "e\u0301", "\u200b", "\x00", "\x1c", "\ud800"],
]
texts = st.one_of(st.lists(st.sampled_from(_FRAGMENTS), max_size=80).map("".join), st.text(max_size=60))


def assert_spans_tile(text, spans):
    """`spans` are (start, end) pairs: in order, not blank, and with only white space outside them."""
    position = 0
    for start, end in spans:
        assert position <= start < end <= len(text)
        assert not text[position:start].strip()
        assert text[start:end] == text[start:end].strip()
        position = end
    assert not text[position:].strip()


def assert_covers(text, result):
    assert_spans_tile(text, [(span["start"], span["end"]) for span in result])
    for span in result:
        assert span["text"] == text[span["start"] : span["end"]]
        assert 0 <= span["score"] <= 1


def assert_same(first, second):
    assert [{**span, "score": None} for span in first] == [{**span, "score": None} for span in second]
    assert [span["score"] for span in first] == pytest.approx([span["score"] for span in second], abs=1e-4)
