"""Ask PDFium for a page's words, each with its place and its type."""

import cmath
import ctypes
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import pypdfium2.raw as pdfium

from ..formulas import join_runs
from .lines import Word

# PDFium gives U+0002 for a hyphen that ends a line. U+0001 stands here for a character that has moved.
_WORD, _GONE = re.compile(r"[^\s\x02]+\x02?"), "\x01"
_BOLD = re.compile(rb"Bold|Medi(?!um)|Black|Heavy|Demi|CMBX|SFBX|CMB10|\.B$", re.IGNORECASE)
_MONOSPACED = re.compile(
    rb"Mono(?!type)|Courier|Consolas|Menlo|Monaco|Consol|Typewriter|SourceCode|FiraCode|CMTT|SFTT|txtt|NimbusMon",
    re.IGNORECASE,
)
_BOLD_WEIGHT = 600
_SPELLINGS: dict[int, str] = {
    **{code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)},  # ligatures
    **{code: unicodedata.normalize("NFKC", chr(code)) for code in range(0x2E80, 0x2FD6)},  # radicals, for ideographs
    **{0xF700 + code: chr(code) for code in range(0x30, 0x7B)},  # Adobe's small capitals and old-style digits
    **dict.fromkeys([*range(0x20), 0xFFFE, 0xFFFF], ""),
    **dict.fromkeys((0xF0B7, 0xF0A7), "•"),  # as Word writes its bullets
    **dict.fromkeys((0x02, 0xAD), "-"),
}
# TeX draws an accent as a glyph of its own, before or after its letter, or at the end of the line.
_ACCENTS = dict(
    zip(
        "`´ˆ˜¯˘˙¨˚˝ˇ¸˛^~",
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328\u0302\u0303",
        strict=True,
    )
)
_ACCENT = re.compile(f"[{re.escape(''.join(_ACCENTS))}]")
_LETTERS_SEARCHED = 120
_ARABIC_WORD = re.compile("[\u0621-\u06d3]{2,}")
_SAMPLED_CHARACTERS = 40
# A smaller type that far above or below the baseline, in ems, is raised or lowered.
_SMALLER, _SHIFT = 0.9, 0.12


class PageText:
    """The page is turned until most of its text is upright, since PDFium orders text as it would be displayed."""

    def __init__(self, page: Any) -> None:
        self._page, self._text = page, page.get_textpage()
        self._matrix, self._rectangle = pdfium.FS_MATRIX(), pdfium.FS_RECTF()
        count = self._text.count_chars()
        sample = [
            index
            for index in range(0, count, count // _SAMPLED_CHARACTERS + 1)
            if not pdfium.FPDFText_IsGenerated(self._text, index)
        ]
        quarters = Counter(round(cmath.phase(self._direction(index)) / math.pi * 2) % 4 for index in sample)
        rotation = 90 * max(quarters, key=quarters.__getitem__, default=0)
        if rotation != page.get_rotation():
            self._text.close()
            page.set_rotation(rotation)
            self._text = page.get_textpage()
        self.turn = complex(0, 1) ** (-rotation // 90)
        codes = (pdfium.FPDFText_GetUnicode(self._text, index) for index in range(self._text.count_chars()))
        self._spellings = [chr(code) if code <= 0x10FFFF else "\ufffd" for code in codes]
        self._attach_accents()
        self._order_ligatures()

    def unmapped_share(self) -> float:
        """Of its characters, those whose font does not say what they are."""
        sample = range(0, len(self._spellings), len(self._spellings) // _SAMPLED_CHARACTERS // 5 + 1)
        return sum(pdfium.FPDFText_HasUnicodeMapError(self._text, index) == 1 for index in sample) / max(len(sample), 1)

    def words(self) -> Iterator[Word]:
        font = ctypes.create_string_buffer(256)
        for found in _WORD.finditer("".join(spelling[0] for spelling in self._spellings)):
            if not (indices := [index for index in range(*found.span()) if self._spellings[index] != _GONE]):
                continue
            # A footnote's mark or a quote may open a word, in a type of its own.
            middle, runs = indices[(len(indices) - 1) // 2], [("".join(self._spellings[slice(*found.span())]), "")]
            if len(indices) > 1 and any(map(str.isdigit, found[0])):
                middle, runs = self._with_scripts(indices)
            edges = [*self._box(indices[0])[:2], *self._box(indices[-1])[:2]]
            size, baseline = self._size(middle), self._baseline(middle)
            if (text := _spelt(join_runs(runs))) and math.isfinite(size + baseline + sum(edges)):
                font.value = b""
                pdfium.FPDFText_GetFontInfo(self._text, middle, font, len(font), None)
                is_bold = bool(_BOLD.search(font.value)) or (
                    not re.search(rb"[a-z]{3}|CM|SF", font.value)
                    and pdfium.FPDFText_GetFontWeight(self._text, middle) >= _BOLD_WEIGHT
                )
                style = (max(round(size, 1), 1.0), is_bold, bool(_MONOSPACED.search(font.value)))
                angle = math.degrees(cmath.phase(self._direction(middle) * self.turn))
                yield Word(text, min(edges), max(edges), baseline, *style, angle, self._is_faint(middle))
        self._text.close()

    def _direction(self, index: int) -> complex:
        pdfium.FPDFText_GetMatrix(self._text, index, self._matrix)
        return complex(self._matrix.a, self._matrix.b)

    def _size(self, index: int) -> float:
        pdfium.FPDFText_GetMatrix(self._text, index, self._matrix)
        return abs(pdfium.FPDFText_GetFontSize(self._text, index)) * math.hypot(self._matrix.c, self._matrix.d)

    def _baseline(self, index: int) -> float:
        x, y = ctypes.c_double(), ctypes.c_double()
        pdfium.FPDFText_GetCharOrigin(self._text, index, x, y)
        return -(complex(x.value, y.value) * self.turn).imag

    def _box(self, index: int) -> list[float]:
        """Its left and right edge."""
        pdfium.FPDFText_GetLooseCharBox(self._text, index, box := self._rectangle)
        return sorted((complex(*corner) * self.turn).real for corner in ((box.left, box.top), (box.right, box.bottom)))

    def _is_faint(self, index: int) -> bool:
        *colour, opacity = parts = [ctypes.c_uint(own) for own in (0, 0, 0, 255)]
        pdfium.FPDFText_GetFillColor(self._text, index, *parts)
        return opacity.value * (1 - sum(own.value for own in colour) / 765) < 110

    def _with_scripts(self, indices: list[int]) -> tuple[int, list[tuple[str, str]]]:
        """The character that sets the word's type, and each one's text with its place on the line."""
        sizes = {index: self._size(index) for index in indices}
        main = max(sizes, key=sizes.__getitem__)
        baseline, runs = self._baseline(main), []
        for index, size in sizes.items():
            rise = (baseline - self._baseline(index)) / sizes[main] if size < _SMALLER * sizes[main] else 0
            runs.append((self._spellings[index], "sup" if rise > _SHIFT else "sub" if rise < -_SHIFT / 2 else ""))
        return main, runs

    def _attach_accents(self) -> None:
        spellings = self._spellings
        for accent in [found.start() for found in _ACCENT.finditer("".join(spellings))]:
            centre, baseline, size = sum(self._box(accent)) / 2, self._baseline(accent), self._size(accent)
            reach = _LETTERS_SEARCHED if spellings[accent] > "~" else 2
            near = sorted(
                range(max(accent - reach, 0), min(accent + 4, len(spellings))), key=lambda own: abs(own - accent)
            )
            for letter in near:
                if spellings[letter][0].isalpha() and spellings[letter] not in _ACCENTS:
                    left, right = self._box(letter)
                    if left < centre < right and abs(self._baseline(letter) - baseline) < 0.5 * size:
                        spellings[letter] = (
                            spellings[letter].replace("ı", "i").replace("ȷ", "j") + _ACCENTS[spellings[accent]]
                        )
                        self._take_out(accent, size)
                        break

    def _take_out(self, index: int, size: float) -> None:
        """With the spaces that PDFium has imagined around it, if the letters on both sides touch."""
        spellings, first, last = self._spellings, index, index
        while first and (spellings[first - 1].isspace() or spellings[first - 1] == _GONE):
            first -= 1
        while last + 1 < len(spellings) and spellings[last + 1].isspace():
            last += 1
        spellings[index] = _GONE
        if first and last + 1 < len(spellings) and abs(self._box(last + 1)[0] - self._box(first - 1)[1]) < 0.12 * size:
            spellings[first : last + 1] = _GONE * (last + 1 - first)

    def _order_ligatures(self) -> None:
        """PDFium turns a right-to-left word round letter by letter, and with it the letters of one glyph."""
        for word in _ARABIC_WORD.finditer("".join(spelling[0] for spelling in self._spellings)):
            for _, glyph in groupby(range(*word.span()), key=self._box):
                first, *others = glyph
                if others and self._spellings[others[-1]] == "ل":
                    self._spellings[first : others[-1] + 1] = self._spellings[first : others[-1] + 1][::-1]


def _spelt(word: str) -> str:
    if word.isascii() and word.isprintable():
        return word
    # PDFium may hand over a character beyond the first plane as two.
    return unicodedata.normalize(
        "NFC", word.encode("utf-16", "surrogatepass").decode("utf-16", "replace").translate(_SPELLINGS)
    )
