from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers.models import Unigram
from transformers import AutoTokenizer

from modeling_common import tokenizing
from rubricate_core.text import pieces
from tests.support.results import texts

load_tokenizer = cache(AutoTokenizer.from_pretrained)


@pytest.mark.parametrize("family", ["bert", "roberta"])
@given(sentences=st.lists(texts, max_size=3))
def test_remembering_words_changes_no_token(encoders, monkeypatch, family, sentences):
    monkeypatch.setattr(pieces, "_MOST_KNOWN_WORDS", 20)
    tokenizer = load_tokenizer(encoders[family])
    cleaned = [" ".join(sentence.encode(errors="replace").decode().split()) for sentence in sentences]
    expected = [tokenizer.encode(own, add_special_tokens=False, split_special_tokens=True) for own in cleaned]
    assert tokenizing.tokenize(tokenizer, sentences) == expected


def test_a_token_that_was_added_later_is_used(encoders):
    tokenizer = AutoTokenizer.from_pretrained(encoders["bert"])
    assert len(tokenizing.tokenize(tokenizer, ["wave tide"])[0]) == 2
    tokenizer.add_tokens(["wave tide"])
    assert tokenizing.tokenize(tokenizer, ["wave tide"]) == [[len(tokenizer) - 1]]


@pytest.mark.parametrize(("more", "expected"), [([], [1, 2, 3]), (["s,"], [1, 4])])
def test_a_mark_stays_with_its_letter_where_a_piece_has_both(more, expected):
    model = Unigram([(piece, -1.0) for piece in ["<unk>", "▁tide", "s", ",", *more]], 0)
    found = tokenizing._cut_plain_words(model, ["tides", "tides,"])
    assert found == {"tides": pieces.pack([1, 2]), "tides,": pieces.pack(expected)}
