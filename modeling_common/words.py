"""Turn a sentence into words or word pieces."""

import re
import unicodedata
from array import array
from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter
from string import ascii_letters
from typing import Any
from weakref import WeakKeyDictionary

import regex
from transformers import PreTrainedTokenizerBase

_LETTERS = re.compile(r"[^\W_]+")
# Indic scripts write their vowels as combining marks.
_LETTERS_WITH_MARKS = regex.compile(r"[\p{L}\p{N}](?:[\p{L}\p{N}\p{M}]|[\u200c\u200d](?=\p{L}))*")
_TOKEN = re.compile(r"\S+")
# `re` finds this twice as fast as the form with a plus.
_DIGITS = re.compile(r"\d\d*")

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
# Bounds the memory that the words of a long document take.
_SENTENCES_AT_ONCE = 10_000
# About 15 MB. A word's ids are kept as bytes, which are quicker to join than tuples.
_MOST_KNOWN_WORDS = 100_000
_known_words: WeakKeyDictionary[Any, dict[str, bytes]] = WeakKeyDictionary()


def normalize(text: str) -> str:
    """Lower-case, and fold each run of digits into `0`."""
    return _DIGITS.sub("0", unicodedata.normalize("NFKC", text).lower())


def split_words(text: str, whole_words: bool = True) -> list[str]:
    """Without `whole_words` a combining mark ends a word, as the vocabularies of format version 1 expect."""
    return _word_pattern(text, whole_words).findall(normalize(text))


def _word_pattern(text: str, whole_words: bool) -> Any:
    return _LETTERS_WITH_MARKS if whole_words and not text.isascii() else _LETTERS


def locate_words(text: str, start: int, end: int, whole_words: bool = True) -> Iterator[tuple[str, int, int]]:
    """The words of `split_words(text[start:end])`, each with its offsets in `text`."""
    for token in _TOKEN.finditer(text, start, end):
        words = split_words(token.group(), whole_words)
        places = list(_word_pattern(token.group(), whole_words).finditer(text, *token.span()))
        # Normalising may join or part words, as with a combining accent.
        for word, place in zip(words, places if len(places) == len(words) else [token] * len(words), strict=True):
            yield word, place.start(), place.end()


def tokenize(tokenizer: PreTrainedTokenizerBase, sentences: Sequence[str]) -> list[list[int]]:
    """Token ids of each sentence, uncut. A `[SEP]` in the text stays text, and a wrap is a space."""
    return [array("i", ids).tolist() for ids in packed_ids(tokenizer, sentences)]


def packed_ids(tokenizer: PreTrainedTokenizerBase, sentences: Sequence[str]) -> list[bytes]:
    """As `tokenize`, but each sentence's ids are the bytes of an array of C ints."""
    starts = range(0, len(sentences), _SENTENCES_AT_ONCE)
    return [ids for start in starts for ids in _tokenize(tokenizer, sentences[start : start + _SENTENCES_AT_ONCE])]


def pack(ids: Iterable[int]) -> bytes:
    return array("i", ids).tobytes()


def _tokenize(tokenizer: PreTrainedTokenizerBase, sentences: Sequence[str]) -> list[bytes]:
    words = list(map(str.split, sentences))
    if not _reads_words_alone(tokenizer):
        return list(map(pack, tokenizer(_encodable(map(" ".join, words)), **_PLAIN_IDS)["input_ids"]))
    known = _known_words.get(tokenizer)
    if known is None or len(known) > _MOST_KNOWN_WORDS:
        known = _known_words[tokenizer] = {}
    # In order, they follow nearly the same paths through the tokenizer's vocabulary, which is quicker.
    new = sorted(set().union(*words).difference(known))
    if new and type((backend := tokenizer.backend_tokenizer).normalizer).__name__ == "Precompiled":
        # Its normaliser takes most of the time, and leaves printable ASCII as it is.
        _learn_plain_words(known, backend.model, filter(str.isprintable, filter(str.isascii, new)))
        new = [word for word in new if word not in known]
    if new:
        encoding = tokenizer(_encodable(new), is_split_into_words=True, **_PLAIN_IDS)
        pieces = [array("i") for _ in new]
        for word, id_ in zip(encoding.word_ids(), encoding["input_ids"], strict=True):
            pieces[word].append(id_)
        known.update(zip(new, map(bytes, pieces), strict=True))
    return [b"".join(map(known.__getitem__, own)) for own in words]


def _learn_plain_words(known: dict[str, bytes], model: Any, words: Iterable[str]) -> None:
    """By default SentencePiece has no piece with both a letter and a mark, so "tides," is "tides" and a comma."""
    cut, find = model.tokenize, model.token_to_id
    marks = {mark: pack([find(mark)]) for mark in ",.;:)" if find(mark) is not None}
    if any(find(letter + mark) is not None for letter in ascii_letters for mark in marks):
        marks = {}
    for word in words:
        if word[-1] in marks and (stem := word[:-1]) in known and stem[-1].isalpha():
            known[word] = known[stem] + marks[word[-1]]
        else:
            known[word] = array("i", map(_ID, cut(_WORD_START + word))).tobytes()


def _encodable(texts: Iterable[str]) -> list[str]:
    """Tokenizers refuse the lone surrogates that badly decoded text contains."""
    return [text.encode(errors="replace").decode() for text in texts]


def _reads_words_alone(tokenizer: PreTrainedTokenizerBase) -> bool:
    """Where a word's pieces never depend on its neighbours, each word need be cut only once."""
    backend = getattr(tokenizer, "backend_tokenizer", None)
    return (
        backend is not None
        and str(backend.pre_tokenizer).startswith(_PRE_TOKENIZERS.get(type(backend.normalizer).__name__, ()))
        and all(token.special for token in backend.get_added_tokens_decoder().values())
    )
