"""Turn a sentence into words or word pieces."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any
from weakref import WeakKeyDictionary

from transformers import PreTrainedTokenizerBase

_WORD = re.compile(r"[^\W_]+")
_TOKEN = re.compile(r"\S+")
_DIGITS = re.compile(r"\d+")

_PLAIN_IDS: dict[str, Any] = {
    "add_special_tokens": False,
    "split_special_tokens": True,
    "return_attention_mask": False,
    "return_token_type_ids": False,
    "verbose": False,
}
_BERT_STEPS = ["BertNormalizer", "BertPreTokenizer"]
# Bounds the memory that the words of a long document take.
_SENTENCES_AT_ONCE = 2000
# About 20 MB.
_MOST_KNOWN_WORDS = 100_000
_known_words: WeakKeyDictionary[Any, dict[str, tuple[int, ...]]] = WeakKeyDictionary()


def normalize(text: str) -> str:
    """Lower-case, and fold each run of digits into `0`."""
    return _DIGITS.sub("0", unicodedata.normalize("NFKC", text).lower())


def split_words(text: str) -> list[str]:
    return _WORD.findall(normalize(text))


def locate_words(text: str, start: int, end: int) -> Iterator[tuple[str, int, int]]:
    """The words of `split_words(text[start:end])`, each with its offsets in `text`."""
    for token in _TOKEN.finditer(text, start, end):
        words, places = split_words(token.group()), list(_WORD.finditer(text, *token.span()))
        # Normalising may join or part words, as with a combining accent.
        for word, place in zip(words, places if len(places) == len(words) else [token] * len(words), strict=True):
            yield word, *place.span()


def tokenize(tokenizer: PreTrainedTokenizerBase, sentences: Sequence[str]) -> list[list[int]]:
    """Token ids of each sentence, uncut. A `[SEP]` in the text stays text, and a wrap is a space."""
    starts = range(0, len(sentences), _SENTENCES_AT_ONCE)
    return [ids for start in starts for ids in _tokenize(tokenizer, sentences[start : start + _SENTENCES_AT_ONCE])]


def _tokenize(tokenizer: PreTrainedTokenizerBase, sentences: Sequence[str]) -> list[list[int]]:
    # Tokenizers refuse the lone surrogates that badly decoded text contains.
    words = [sentence.encode(errors="replace").decode().split() for sentence in sentences]
    if not _reads_words_alone(tokenizer):
        return tokenizer([" ".join(own) for own in words], **_PLAIN_IDS)["input_ids"]
    known = _known_words.get(tokenizer)
    if known is None or len(known) > _MOST_KNOWN_WORDS:
        known = _known_words[tokenizer] = {}
    if new := list(set().union(*words).difference(known)):
        encoding = tokenizer(new, is_split_into_words=True, **_PLAIN_IDS)
        pieces: list[list[int]] = [[] for _ in new]
        for word, id_ in zip(encoding.word_ids(), encoding["input_ids"], strict=True):
            pieces[word].append(id_)
        known.update(zip(new, map(tuple, pieces), strict=True))
    return [list(chain.from_iterable(map(known.__getitem__, own))) for own in words]


def _reads_words_alone(tokenizer: PreTrainedTokenizerBase) -> bool:
    """BERT's pieces for a word never depend on its neighbours, so each word need be cut only once."""
    backend = getattr(tokenizer, "backend_tokenizer", None)
    return (
        backend is not None
        and [type(part).__name__ for part in (backend.normalizer, backend.pre_tokenizer)] == _BERT_STEPS
        and all(token.special for token in backend.get_added_tokens_decoder().values())
    )
