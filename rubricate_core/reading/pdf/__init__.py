"""PDF: its pages' lines in reading order, joined into paragraphs, with headings from the outline or the type."""

from collections.abc import Iterator

from rubricate_core.text.records import Record

from ..composing import Composer
from ..options import InputError
from ..prose import document_record
from ..source import Source
from .headings import mark_headings
from .layout import in_reading_order, without_margins
from .lines import named_pages
from .paragraphs import Paragraph, join_lines


def begins(source: Source) -> bool:
    """Readers allow some bytes before the signature, but an essay may mention it too."""
    return source.head_bytes.lstrip()[:5] == b"%PDF-" or (
        source.suffix == ".pdf" and b"%PDF-" in source.head_bytes[:1024]
    )


def read(source: Source) -> Iterator[Record]:
    from .extraction import extract

    pages, outline = extract(source)
    blank = [number for number, lines in enumerate(pages, start=1) if not lines]
    if len(blank) == len(pages):
        raise InputError(
            f"{source.name} has no text. "
            "If it is a scan, convert it with Docling, and pass its JSON; or run it through OCR."
        )
    if blank:
        source.notify(f"no text on {named_pages(blank)}. A scanned page needs OCR.")
    paragraphs = join_lines([line for lines in without_margins(pages) for line in in_reading_order(lines)], outline)
    title = mark_headings(paragraphs)
    composer = Composer()
    for paragraph in paragraphs:
        _compose(composer, paragraph)
    yield document_record(source, composer.text, composer.blocks, title)


def _compose(composer: Composer, paragraph: Paragraph) -> None:
    lines = paragraph.lines
    if paragraph.level:
        composer.heading(paragraph.level, paragraph.text, lines[0].page)
    elif paragraph.kind == "table":
        composer.table((line.cells for line in lines), lines[0].page)
    elif paragraph.kind == "code":
        margin = min(line.left for line in lines)
        indented = (" " * round((line.left - margin) / (0.6 * line.size)) + line.text for line in lines)
        composer.code("\n".join(indented), lines[0].page)
    else:
        composer.placed(list(zip(paragraph.pieces, (line.page for line in lines), strict=True)), "page", paragraph.kind)
