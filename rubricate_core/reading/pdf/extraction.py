"""Ask PDFium for each page's words, and gather them into runs that stand on one line."""

import ctypes
import math
import re
import unicodedata
from collections.abc import Iterator
from typing import Any, NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium

from ..options import InputError
from ..source import Source
from .lines import Bookmark, Line

# PDFium gives U+0002 for a hyphen that ends a line.
_WORD = re.compile(r"[^\s\x02]+\x02?")
_BOLD = re.compile(rb"Bold|Medi(?!um)|Black|Heavy|Demi|CMBX|SFBX|CMB10|\.B$", re.IGNORECASE)
_MONOSPACED = re.compile(rb"Mono(?!type)|Courier|Consolas|Menlo|CMTT|SFTT|NimbusMon", re.IGNORECASE)
_BOLD_WEIGHT = 600
# In ems. A narrower gap is a space, and a wider one may be the gutter between two columns.
_GAP = 0.9
_SPELLINGS: dict[int, str] = {
    **{code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)},  # ligatures
    **{code: unicodedata.normalize("NFKC", chr(code)) for code in range(0x2E80, 0x2FD6)},  # radicals, for ideographs
    **{0xF700 + code: chr(code) for code in range(0x30, 0x7B)},  # Adobe's small capitals and old-style digits
    **dict.fromkeys([*range(0x20), 0xFFFE, 0xFFFF], ""),
    **dict.fromkeys((0xF0B7, 0xF0A7), "•"),  # as Word writes its bullets
    **dict.fromkeys((0x02, 0xAD), "-"),
}
# TeX sets an accent before its letter.
_LOOSE_ACCENT = re.compile("([¨´ˆ˜ˇ¸])([A-Za-zı])")
_ACCENTS = dict(zip("¨´ˆ˜ˇ¸", "\u0308\u0301\u0302\u0303\u030c\u0327", strict=True))


class _Word(NamedTuple):
    text: str
    left: float
    right: float
    baseline: float
    size: float
    is_bold: bool
    is_monospaced: bool
    is_upright: bool


def extract(source: Source) -> tuple[list[list[Line]], list[Bookmark]]:
    """Each page's runs of words, in the file's own order, and the outline."""
    try:
        with source.seekable() as file, pypdfium2.PdfDocument(file) as document:
            pages, size = [], 0
            for number, page in enumerate(document, start=1):
                pages.append(_runs(_words(page), number))
                page.close()
                if (size := size + sum(len(line.text) for line in pages[-1])) > source.options.max_record_chars:
                    raise InputError(f"{source.name}: {source.options.too_long}.")
            return pages, [_bookmark(entry) for entry in document.get_toc()]
    except pypdfium2.PdfiumError as error:
        if getattr(error, "err_code", None) in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
            raise InputError(f"{source.name} is locked with a password. Save a copy without one.") from error
        raise InputError(f"{source.name} is a damaged PDF, or is cut off ({str(error).rstrip('.')}).") from error


def _bookmark(entry: Any) -> Bookmark:
    index = (destination := entry.get_dest()) and destination.get_index()
    return Bookmark(entry.level + 1, entry.get_title(), None if index is None else index + 1)


def _words(page: Any) -> Iterator[_Word]:
    text_page = page.get_textpage()
    raw, matrix, box, font = text_page.raw, pdfium.FS_MATRIX(), pdfium.FS_RECTF(), ctypes.create_string_buffer(256)
    codes = (pdfium.FPDFText_GetUnicode(raw, index) for index in range(text_page.count_chars()))
    characters = "".join(chr(code) if code <= 0x10FFFF else "\ufffd" for code in codes)
    turn = complex(0, 1) ** (-page.get_rotation() // 90)
    x, y = ctypes.c_double(), ctypes.c_double()
    for word in _WORD.finditer(characters):
        first, last = word.start(), word.end() - 1
        # A footnote's mark or a quote may open a word, in a type of its own.
        middle = (first + last) // 2
        pdfium.FPDFText_GetMatrix(raw, middle, matrix)
        pdfium.FPDFText_GetCharOrigin(raw, middle, x, y)
        font.value = b""
        pdfium.FPDFText_GetFontInfo(raw, middle, font, len(font), None)
        edges = []
        for index in (first, last):
            pdfium.FPDFText_GetLooseCharBox(raw, index, box)
            edges += [(complex(box.left, box.top) * turn).real, (complex(box.right, box.bottom) * turn).real]
        direction = complex(matrix.a, matrix.b) * turn
        size = abs(pdfium.FPDFText_GetFontSize(raw, middle)) * math.hypot(matrix.c, matrix.d)
        baseline = -(complex(x.value, y.value) * turn).imag
        if (text := _spelt(word[0])) and math.isfinite(size + baseline + sum(edges)):
            is_bold = bool(_BOLD.search(font.value)) or (
                not re.search(rb"[a-z]{3}|CM|SF", font.value)
                and pdfium.FPDFText_GetFontWeight(raw, middle) >= _BOLD_WEIGHT
            )
            style = (max(round(size, 1), 1.0), is_bold, bool(_MONOSPACED.search(font.value)))
            yield _Word(text, min(edges), max(edges), baseline, *style, direction.real > abs(direction.imag))
    text_page.close()


def _spelt(word: str) -> str:
    if word.isascii() and word.isprintable():
        return word
    # PDFium may hand over a character beyond the first plane as two.
    word = word.encode("utf-16", "surrogatepass").decode("utf-16", "replace").translate(_SPELLINGS)
    return unicodedata.normalize(
        "NFC", _LOOSE_ACCENT.sub(lambda found: found[2].replace("ı", "i") + _ACCENTS[found[1]], word)
    )


def _runs(words: Iterator[_Word], page: int) -> list[Line]:
    runs: list[list[_Word]] = []
    for word in words:
        if runs and _goes_on(runs[-1][-1], word):
            runs[-1].append(word)
        else:
            runs.append([word])
    return [_line(run, page) for run in runs]


def _goes_on(before: _Word, word: _Word) -> bool:
    if not (before.is_upright and word.is_upright):
        return before.is_upright == word.is_upright
    size = max(before.size, word.size)
    gap = max(word.left - before.right, before.left - word.right)  # in either direction of writing
    return abs(word.baseline - before.baseline) < 0.6 * size and gap < _GAP * size


def _line(words: list[_Word], page: int) -> Line:
    def share(name: str) -> float:
        return sum(len(word.text) for word in words if getattr(word, name)) / sum(len(word.text) for word in words)

    typical = sorted((word for word in words for _ in word.text), key=lambda word: word.size)
    middle = typical[len(typical) // 2]
    left, right = min(word.left for word in words), max(word.right for word in words)
    style = (middle.size, share("is_bold") > 0.85, share("is_monospaced") == 1, middle.is_upright)
    return Line([" ".join(word.text for word in words)], page, left, right, middle.baseline, *style)
