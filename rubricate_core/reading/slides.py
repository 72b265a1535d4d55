"""PowerPoint: a slide is a page, and its title a heading. Its notes follow its text."""

from collections.abc import Iterator
from typing import Any

from rubricate_core.text.records import Record

from .archives import has_member, open_archive, parse_xml
from .composing import Composer
from .formulas import join_runs
from .prose import document_record
from .source import Source

_FURNITURE = ("SLIDE_NUMBER", "FOOTER", "DATE", "HEADER")


def begins(source: Source) -> bool:
    return has_member(source, b"ppt/")


def read(source: Source) -> Iterator[Record]:
    from pptx.package import Package

    composer = Composer()
    with open_archive(source, "PowerPoint file") as file:
        # pptx.Presentation would refuse shows and templates.
        for composer.page, slide in enumerate(Package.open(file).main_document_part.presentation.slides, start=1):
            title = slide.shapes.title
            if title is not None and title.has_text_frame:
                composer.heading(1, " ".join(map(_text, title.text_frame.paragraphs)))
            _write_shapes(composer, [shape for shape in slide.shapes if shape != title], slide)
            if slide.has_notes_slide and (notes := slide.notes_slide.notes_text_frame) is not None:
                for paragraph in notes.paragraphs:
                    composer.paragraph(_text(paragraph))
    yield document_record(source, composer.text, composer.blocks)


def _write_shapes(composer: Composer, shapes: list[Any], slide: Any) -> None:
    from pptx.shapes.group import GroupShape

    for shape in shapes:
        kind = shape.placeholder_format.type.name if shape.is_placeholder else ""
        if isinstance(shape, GroupShape):
            _write_shapes(composer, list(shape.shapes), slide)
        elif getattr(shape, "has_table", False):
            rows = (
                [" ".join(map(_text, cell.text_frame.paragraphs)) for cell in row.cells] for row in shape.table.rows
            )
            composer.table(rows)
        elif getattr(shape, "has_chart", False) and shape.chart.has_title:
            composer.paragraph(shape.chart.chart_title.text_frame.text)
        elif shape.has_text_frame and kind not in _FURNITURE:
            for paragraph in shape.text_frame.paragraphs:
                if kind in ("BODY", "OBJECT"):
                    composer.list_item(_text(paragraph), depth=paragraph.level)
                else:
                    composer.paragraph(_text(paragraph))
        # A diagram keeps its words in a part of its own.
        for link in shape.element.xpath("./a:graphic//*[local-name()='relIds']/@r:dm"):
            for point in parse_xml(slide.part.related_part(link).blob).iterfind(".//{*}p"):
                composer.list_item("".join(point.itertext()))


def _text(paragraph: Any) -> str:
    def run(element: Any) -> tuple[str, str]:
        shift = next((own.get("baseline", "0") for own in element.iterfind("{*}rPr")), "0").rstrip("%")
        text = " " if element.tag.endswith("}br") else "".join(own.text or "" for own in element.iterfind(".//{*}t"))
        return text, "" if shift == "0" else "sub" if shift.startswith("-") else "sup"

    return join_runs(map(run, paragraph._element))
