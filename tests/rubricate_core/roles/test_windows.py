from hypothesis import given, settings
from hypothesis import strategies as st

from rubricate_core.roles.windows import build_windows

CLS, SEP = -1, -2


def test_one_window_is_read_at_the_separator_before_each_sentence():
    (window,) = build_windows([[1, 2], [3]], 6, CLS, SEP)
    assert window.input_ids == [CLS, 1, 2, SEP, 3, SEP]
    assert window.sentence_ids == [0, -1, -1, 1, -1, -1]


def test_windows_overlap_so_that_edge_sentences_have_context():
    first, second = build_windows([[index] for index in range(14)], 17, CLS, SEP)
    assert first.input_ids[1::2] == list(range(8))
    assert second.input_ids[1::2] == list(range(6, 14))
    assert max(first.sentence_ids) == 6


@settings(max_examples=300)
@given(st.lists(st.integers(0, 40), min_size=1, max_size=30), st.integers(3, 50))
def test_every_token_is_read_exactly_once(lengths, max_length):
    sentences = [[100 * index + offset for offset in range(length)] for index, length in enumerate(lengths)]
    read = {}
    for ids, sentence_ids in build_windows(sentences, max_length, CLS, SEP):
        assert len(ids) == len(sentence_ids) <= max_length
        for position, sentence in enumerate(sentence_ids):
            if sentence >= 0:
                assert ids[position] in (CLS, SEP)
                piece = ids[position + 1 : ids.index(SEP, position + 1)]
                assert len(piece) == lengths[sentence] or lengths[sentence] > max_length - 2
                read.setdefault(sentence, []).extend(piece)
    assert read == dict(enumerate(sentences))
