"""A sentence's word pieces. Their ids are kept as the bytes of C ints, which are quicker to join than lists."""

from array import array
from collections.abc import Callable, Iterable, Sequence

# Bounds the memory that the words of a long document take.
SENTENCES_AT_ONCE = 10_000
# About 15 MB.
_MOST_KNOWN_WORDS = 100_000


class KnownWords:
    """Where a word's pieces never depend on its neighbours, `cut` need see each word only once."""

    def __init__(self, cut: Callable[[list[str]], Iterable[bytes]]) -> None:
        self._cut = cut
        self._known: dict[str, bytes] = {}

    def __call__(self, sentences: Sequence[str]) -> list[bytes]:
        starts = range(0, len(sentences), SENTENCES_AT_ONCE)
        return [ids for start in starts for ids in self._packed(sentences[start : start + SENTENCES_AT_ONCE])]

    def _packed(self, sentences: Sequence[str]) -> list[bytes]:
        # Replaced and never emptied, since another thread may be reading it.
        known = self._known = self._known if len(self._known) <= _MOST_KNOWN_WORDS else {}
        words = list(map(str.split, sentences))
        # In order, they follow nearly the same paths through the vocabulary, which is quicker.
        if new := sorted(set().union(*words).difference(known)):
            known.update(zip(new, self._cut(new), strict=True))
        return [b"".join(map(known.__getitem__, word)) for word in words]


def pack(ids: Iterable[int]) -> bytes:
    return array("i", ids).tobytes()


def unpack(ids: bytes) -> list[int]:
    return array("i", ids).tolist()


def by_word(count: int, word_ids: Iterable[int], ids: Iterable[int]) -> list[bytes]:
    """A tokenizer's answer for `count` words, for each word."""
    pieces = [array("i") for _ in range(count)]
    for word, id_ in zip(word_ids, ids, strict=True):
        pieces[word].append(id_)
    return list(map(bytes, pieces))


def encodable(texts: Iterable[str]) -> list[str]:
    """Tokenizers refuse the lone surrogates that badly decoded text contains."""
    return [text.encode(errors="replace").decode() for text in texts]
