"""Cut sentences into word pieces with one of transformers' tokenizers."""

from collections.abc import Sequence
from functools import partial
from operator import attrgetter
from string import ascii_letters
from typing import Any
from weakref import WeakKeyDictionary, proxy

from transformers import PreTrainedTokenizerBase

from rubricate_core.text.pieces import SENTENCES_AT_ONCE, KnownWords, by_word, encodable, pack, unpack

_PLAIN_IDS: dict[str, Any] = {
    "add_special_tokens": False,
    "split_special_tokens": True,
    "return_attention_mask": False,
    "return_token_type_ids": False,
    "verbose": False,
}
_WORD_START = "▁"
_ID = attrgetter("id")
# For the normalisers of BERT and of XLM-R, which work letter by letter: how a text must then be split at spaces.
_PRE_TOKENIZERS = {
    "BertNormalizer": "BertPreTokenizer",
    "Precompiled": 'Sequence(pretokenizers=[WhitespaceSplit(), Metaspace(replacement="▁", prepend_scheme=always',
}
_known_words: WeakKeyDictionary[Any, KnownWords] = WeakKeyDictionary()


def tokenize(tokenizer: PreTrainedTokenizerBase, sentences: Sequence[str]) -> list[list[int]]:
    """Token ids of each sentence, uncut. A `[SEP]` in the text stays text, and a wrap is a space."""
    return list(map(unpack, packed_ids(tokenizer, sentences)))


def packed_ids(tokenizer: PreTrainedTokenizerBase, sentences: Sequence[str]) -> list[bytes]:
    """As `tokenize`, with each sentence's ids packed."""
    if reads_words_alone(tokenizer):
        return _known_words.setdefault(tokenizer, KnownWords(partial(_cut_words, proxy(tokenizer))))(sentences)
    texts = encodable(" ".join(sentence.split()) for sentence in sentences)
    parts = (texts[start : start + SENTENCES_AT_ONCE] for start in range(0, len(texts), SENTENCES_AT_ONCE))
    return [pack(ids) for part in parts for ids in tokenizer(part, **_PLAIN_IDS)["input_ids"]]


def _cut_words(tokenizer: Any, words: list[str]) -> list[bytes]:
    found: dict[str, bytes] = {}
    if type((backend := tokenizer.backend_tokenizer).normalizer).__name__ == "Precompiled":
        # Its normaliser takes most of the time, and leaves printable ASCII as it is.
        found = _cut_plain_words(backend.model, [word for word in words if word.isascii() and word.isprintable()])
    if others := [word for word in words if word not in found]:
        encoding = tokenizer(encodable(others), is_split_into_words=True, **_PLAIN_IDS)
        found.update(zip(others, by_word(len(others), encoding.word_ids(), encoding["input_ids"]), strict=True))
    return [found[word] for word in words]


def _cut_plain_words(model: Any, words: list[str]) -> dict[str, bytes]:
    """By default SentencePiece has no piece with both a letter and a mark, so "tides," is "tides" and a comma."""
    cut, find, found = model.tokenize, model.token_to_id, dict[str, bytes]()
    marks = {mark: pack([find(mark)]) for mark in ",.;:)" if find(mark) is not None}
    if any(find(letter + mark) is not None for letter in ascii_letters for mark in marks):
        marks = {}
    for word in words:
        if word[-1] in marks and (stem := word[:-1]) in found and stem[-1].isalpha():
            found[word] = found[stem] + marks[word[-1]]
        else:
            found[word] = pack(map(_ID, cut(_WORD_START + word)))
    return found


def reads_words_alone(tokenizer: PreTrainedTokenizerBase) -> bool:
    backend = getattr(tokenizer, "backend_tokenizer", None)
    return (
        backend is not None
        and str(backend.pre_tokenizer).startswith(_PRE_TOKENIZERS.get(type(backend.normalizer).__name__, ()))
        and all(token.special for token in backend.get_added_tokens_decoder().values())
    )
