"""PowerPoint: a slide is a page, and its title a heading. Its notes follow its text."""

from collections.abc import Iterator
from typing import Any

from rubricate_core.text.document import Document
from rubricate_core.text.paragraph_spans import is_closed
from rubricate_core.text.records import Record

from .archives import has_member, open_archive
from .composing import Composer
from .office_drawing import drawn_text, write_graphics
from .prose import document_record
from .source import Source

_FURNITURE = ("SLIDE_NUMBER", "FOOTER", "DATE", "HEADER", "SLIDE_IMAGE")
_LONGEST_TITLE = 90
# Boxes often overlap at their empty edges.
_EDGE_SHARE = 0.15


def begins(source: Source) -> bool:
    return has_member(source, b"ppt/")


def read(source: Source) -> Iterator[Record]:
    from pptx.package import Package

    composer, hidden = Composer(), []
    with open_archive(source, "PowerPoint file") as file:
        # pptx.Presentation would refuse shows and templates.
        for composer.page, slide in enumerate(Package.open(file).main_document_part.presentation.slides, start=1):
            if slide.element.get("show") in ("0", "false"):
                hidden.append(str(composer.page))
            else:
                _write_slide(composer, slide)
    if hidden:
        source.notify(f"its hidden slides are left out: {', '.join(hidden)}.")
    yield document_record(source, composer.text, composer.blocks)


def _write_slide(composer: Composer, slide: Any) -> None:
    # A shape with an equation is wrapped, with a picture of it for older programs.
    for wrapper in slide.element.xpath("//p:spTree//*[local-name()='AlternateContent'][not(ancestor::p:txBody)]"):
        for child in list(wrapper[0]) if len(wrapper) else ():
            wrapper.addprevious(child)
        wrapper.getparent().remove(wrapper)
    shapes, title = list(_shown(slide.shapes)), slide.shapes.title
    if title is None or not _lines(title):
        first = next((shape for shape in shapes if _lines(shape)), None)
        lines = [] if first is None or not first.has_text_frame else _lines(first)
        title = first if len(lines) == 1 and len(lines[0]) <= _LONGEST_TITLE and not is_closed(lines[0]) else None
    body = Composer()
    for shape in shapes:
        if shape != title:
            _write_shape(body, shape, slide.part)
    for shape in _shown(slide.notes_slide.shapes) if slide.has_notes_slide else ():
        for line in _lines(shape):
            body.paragraph(line)
    if title is not None or body.blocks:
        composer.heading(1, f"Slide {composer.page}" if title is None else " ".join(_lines(title)))
        composer.include(Document(body.text, body.blocks))


def _shown(shapes: Any) -> Iterator[Any]:
    from pptx.shapes.group import GroupShape

    visible = [
        shape
        for shape in shapes
        if _kind(shape) not in _FURNITURE and not shape.element.xpath("./*/p:cNvPr[@hidden='1' or @hidden='true']")
    ]
    # A backdrop would tie all the boxes on it together.
    worded = [shape for shape in visible if _lines(shape) or shape.element.xpath(".//a:graphicData")]
    for shape in _in_reading_order(worded):
        yield from _shown(shape.shapes) if isinstance(shape, GroupShape) else [shape]


def _in_reading_order(shapes: list[Any]) -> list[Any]:
    """Row by row; but column by column where low boxes head taller ones."""
    rows, columns = _bands(shapes, "top", "height"), _bands(shapes, "left", "width")
    heights = [max(shape.height or 0 for shape in row) for row in rows]
    are_headed = len(rows) > 1 and len(rows[0]) == len(columns) and 2 * heights[0] < heights[1]
    parts = columns if len(columns) > 1 and (len(rows) == 1 or are_headed) else rows
    if len(parts) < 2:
        return sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0))
    if parts is rows and len(rows[0]) == 1:  # what stands under a title may have columns
        return rows[0] + _in_reading_order([shape for row in rows[1:] for shape in row])
    return [shape for part in parts for shape in _in_reading_order(part)]


def _bands(shapes: list[Any], edge: str, extent: str) -> list[list[Any]]:
    bands: list[list[Any]] = []
    end = 0.0
    for shape in sorted(shapes, key=lambda shape: getattr(shape, edge) or 0):
        start, size = getattr(shape, edge) or 0, getattr(shape, extent) or 0
        if not bands or start + _EDGE_SHARE * size >= end:
            bands.append([])
            end = start
        bands[-1].append(shape)
        end = max(end, start + (1 - _EDGE_SHARE) * size)
    return bands


def _write_shape(composer: Composer, shape: Any, part: Any) -> None:
    if getattr(shape, "has_table", False):
        rows = (row.iterfind("{*}tc") for row in shape.element.iterfind(".//{*}tr"))
        composer.table([" ".join(map(drawn_text, cell.iterfind(".//{*}p"))) for cell in row] for row in rows)
        return
    for paragraph in shape.element.iterfind(".//{*}p"):
        if _kind(shape) in ("BODY", "OBJECT"):
            composer.list_item(drawn_text(paragraph), depth=int("".join(paragraph.xpath("./a:pPr/@lvl")) or 0))
        else:
            composer.paragraph(drawn_text(paragraph))
    write_graphics(composer, shape.element, part)


def _kind(shape: Any) -> str:
    return shape.placeholder_format.type.name if shape.is_placeholder else ""


def _lines(shape: Any) -> list[str]:
    return [text for paragraph in shape.element.iterfind(".//{*}p") if (text := drawn_text(paragraph).strip())]
