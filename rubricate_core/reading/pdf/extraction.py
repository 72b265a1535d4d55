"""Gather each page's words into runs that stand on one line."""

import threading
from collections.abc import Iterator, Mapping
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

from ..formulas import raised
from ..options import InputError
from ..source import Source
from .lines import Bookmark, Line, Word, named_pages
from .overprint import without_line_numbers, without_watermarks
from .ruled_tables import ruled_rows
from .unmapped_fonts import is_legible, read_again
from .words import PageText

# In ems. A narrower gap is a space, and a wider one may be the gutter between two columns.
_GAP = 0.9
_UNMAPPED_SHARE = 0.1
# PDFium is not thread-safe, not even for separate documents.
_PDFIUM = threading.Lock()


def extract(source: Source) -> tuple[list[list[Line]], list[Bookmark]]:
    """Each page's runs of words, in the file's own order, and the outline."""
    pages, tables, garbled, size = [], [], [], 0
    try:
        with source.seekable() as file, _PDFIUM, pypdfium2.PdfDocument(file) as document:
            for number, page in enumerate(document, start=1):
                text = PageText(page)
                is_unmapped = text.unmapped_share() > _UNMAPPED_SHARE
                pages.append(without_watermarks(list(text.words())))
                tables.append(ruled_rows(page, text.turn, pages[-1], number))
                if is_unmapped and not is_legible(pages[-1]):
                    if is_legible(again := read_again(file, number)):
                        pages[-1], tables[-1] = again, {}
                    else:
                        garbled.append(number)
                page.close()
                if (size := size + sum(len(word.text) + 1 for word in pages[-1])) > source.options.max_record_chars:
                    raise InputError(f"{source.name}: {source.options.too_long}.")
            outline = [_bookmark(entry) for entry in document.get_toc()]
    except pypdfium2.PdfiumError as error:
        if getattr(error, "err_code", None) in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
            raise InputError(f"{source.name} is locked with a password. Save a copy without one.") from error
        raise InputError(f"{source.name} is a damaged PDF, or is cut off ({str(error).rstrip('.')}).") from error
    if garbled and len(garbled) == sum(map(bool, pages)):
        raise InputError(f"{source.name} has fonts that do not say which letters they draw. Run it through OCR.")
    if garbled:
        source.notify(
            f"a font on {named_pages(garbled)} does not say which letters it draws. That text may be garbled."
        )
    running = without_line_numbers(
        [[word for word in words if word not in rows or rows[word]] for words, rows in zip(pages, tables, strict=True)]
    )
    return [list(_runs(*page, number)) for number, page in enumerate(zip(running, tables, strict=True), 1)], outline


def _bookmark(entry: Any) -> Bookmark:
    index = (destination := entry.get_dest()) and destination.get_index()
    return Bookmark(entry.level + 1, entry.get_title(), None if index is None else index + 1)


def _runs(words: list[Word], rows: Mapping[Word, list[Line]], page: int) -> Iterator[Line]:
    run: list[Word] = []
    for word in words:
        if run and (word in rows or not _goes_on(run[-1], word)):
            yield _line(run, page)
            run = []
        if word in rows:
            yield from rows[word]
        elif run and _is_exponent(run[-1], word):
            run[-1] = run[-1]._replace(text=run[-1].text + raised(word.text), right=word.right)
        else:
            run.append(word)
    if run:
        yield _line(run, page)


def _is_exponent(before: Word, word: Word) -> bool:
    """PDFium may take a raised number for a word of its own."""
    is_raised = word.size < 0.9 * before.size and before.baseline - word.baseline > 0.12 * before.size
    return (
        is_raised and word.is_upright and abs(word.left - before.right) < 0.15 * before.size and word.text[-1].isdigit()
    )


def _goes_on(before: Word, word: Word) -> bool:
    if not (before.is_upright and word.is_upright):
        return before.is_upright == word.is_upright
    size = max(before.size, word.size)
    gap = max(word.left - before.right, before.left - word.right)  # in either direction of writing
    return abs(word.baseline - before.baseline) < 0.6 * size and gap < _GAP * size


def _line(words: list[Word], page: int) -> Line:
    def share(name: str) -> float:
        return sum(len(word.text) for word in words if getattr(word, name)) / sum(len(word.text) for word in words)

    typical = sorted((word for word in words for _ in word.text), key=lambda word: word.size)
    middle = typical[len(typical) // 2]
    left, right = min(word.left for word in words), max(word.right for word in words)
    # A line of code may have its number in another type.
    is_monospaced = all(word.is_monospaced for word in words[len(words) > 1 and words[0].text.isdecimal() :])
    style = (middle.size, share("is_bold") > 0.85, is_monospaced, middle.is_upright)
    return Line([" ".join(word.text for word in words)], page, left, right, middle.baseline, *style)
