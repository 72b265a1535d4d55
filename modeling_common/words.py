"""Turn a sentence into words or word pieces."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from transformers import PreTrainedTokenizerBase

_WORD = re.compile(r"[^\W_]+")
_TOKEN = re.compile(r"\S+")
_DIGITS = re.compile(r"\d+")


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
    if not sentences:
        return []
    # Tokenizers refuse the lone surrogates that badly decoded text contains.
    cleaned = [" ".join(sentence.split()).encode(errors="replace").decode() for sentence in sentences]
    encoding = tokenizer(
        cleaned,
        add_special_tokens=False,
        split_special_tokens=True,
        return_attention_mask=False,
        return_token_type_ids=False,
        verbose=False,
    )
    return encoding["input_ids"]
