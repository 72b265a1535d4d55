"""Pages whose fonts do not tell PDFium which letters they draw. pypdf knows some other ways to find out."""

import re
from typing import IO

from .lines import Word

_WORD = re.compile(r"\W*(?:[A-Z]?(?=[a-z]*[aeiouy])[a-zß-ÿĀ-ž]{2,}|[^\W\d\x00-\u036f]+)\W*")
_LEGIBLE_SHARE, _SIZE = 0.4, 10.0


def legibility(text: str) -> float:
    """The share of the characters that are in what could be words."""
    words = text.split()
    return sum(len(word) for word in words if _WORD.fullmatch(word)) / max(sum(map(len, words)), 1)


def is_legible(words: list[Word]) -> bool:
    return legibility(" ".join(word.text for word in words)) >= _LEGIBLE_SHARE


def read_again(file: IO[bytes], number: int) -> list[Word]:
    """That page's words, set as plain lines."""
    import pypdf

    try:
        text = pypdf.PdfReader(file).pages[number - 1].extract_text()
    except Exception:  # it passes on whatever a damaged part raises
        return []
    return [
        Word(
            word[0], _SIZE / 2 * word.start(), _SIZE / 2 * word.end(), 1.2 * _SIZE * row, _SIZE, False, False, 0, False
        )
        for row, line in enumerate(text.splitlines(), start=1)
        for word in re.finditer(r"\S+", line)
    ]
