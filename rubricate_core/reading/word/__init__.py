"""Word documents. Tracked changes are read as accepted; headers, footers and comments are no part of the text."""

import re
from collections.abc import Iterator
from typing import Any

from rubricate_core.text.paragraph_spans import is_closed
from rubricate_core.text.records import Record

from ..archives import has_member, open_archive, parse_xml
from ..composing import Cell, Composer, laid_out
from ..office_drawing import write_graphics
from ..source import Source
from ..timed_lines import transcript_or_document
from .markup import Styles, W, descendants, find, value
from .numbering import BULLET, Numbering
from .runs import is_unshown, text_boxes, text_of

_LINK = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
_HEADING_STYLE = re.compile(r"heading ?([1-9])")
_CODE_STYLE = re.compile(r"\bcode\b|preformatted|verbatim")
_CLAUSE_NUMBER = re.compile(r"\d+((?:\.\d+)*)\.?\s")
_BODY_TEXT_LEVEL, _LONGEST_BOLD_HEADING = 9, 90


def begins(source: Source) -> bool:
    return has_member(source, b"word/")


def read(source: Source) -> Iterator[Record]:
    from docx.package import Package

    with open_archive(source, "Word document") as file:
        # docx.Document would refuse templates, and files with macros.
        writer = _BodyWriter(source, Package.open(file).main_document_part)
    yield transcript_or_document(source, writer.composer, writer.lines)


class _BodyWriter:
    def __init__(self, source: Source, main: Any) -> None:
        self.composer, self._source, self._part = Composer(), source, main
        related = {link.reltype.rpartition("/")[2]: link for link in main.rels.values() if not link.is_external}
        names = ("styles", "numbering", "footnotes", "endnotes")
        parts = {name: parse_xml(related[name].target_part.blob) for name in names if name in related}
        document, self._styles = parse_xml(main.blob), Styles(parts.get("styles"))
        self._numbering = Numbering(parts.get("numbering"), self._styles)
        self._code: list[str] = []
        self.lines: list[str] = []
        paragraphs = [
            own for own in descendants(document, "p") if find(own, "pPr") is not None and self._text(own).strip()
        ]
        self._has_title = any(self._styles.name(paragraph) == "title" for paragraph in paragraphs)
        self._has_headings = any(map(self._outline_level, paragraphs))
        self._write(document)
        for kind in ("footnote", "endnote"):
            for note in descendants(parts.get(f"{kind}s"), kind):
                self._part = related[f"{kind}s"].target_part
                self._write(note)
        self._end_code()
        if "comments" in related and descendants(parse_xml(related["comments"].target_part.blob), "t"):
            source.notify("its comments are left out.")

    def _text(self, element: Any) -> str:
        return text_of(element, self._styles)

    def _write(self, container: Any) -> None:
        for child in container:
            if child.tag == f"{W}p":
                self._write_paragraph(child)
                for box in text_boxes(child):
                    self._write(box)
                if next(child.iterancestors(f"{W}txbxContent"), None) is None:
                    write_graphics(self.composer, child, self._part)
            elif child.tag == f"{W}tbl" and self._holds_data(child):
                self._end_code()
                self.composer.table(self._rows(child))
                write_graphics(self.composer, child, self._part)
            elif child.tag == f"{W}altChunk":
                self._end_code()
                part = self._part.rels[child.get(_LINK)].target_part
                if document := self._source.embedded(part.partname.filename, part.blob):
                    self.composer.include(document)
            elif not is_unshown(child):
                self._write(child)

    def _holds_data(self, table: Any) -> bool:
        """As opposed to one that only frames or lays out text."""
        if any(map(self._outline_level, descendants(table, "p"))) or descendants(table, "altChunk"):
            return False
        widths = [len(_parts(row, "tc")) for row in _parts(table, "tr")]
        if len(descendants(table, "tbl")) > 1:
            return len(widths) > 1 and min(widths) > 1
        return max(widths, default=0) > 1

    def _rows(self, table: Any) -> list[list[str]]:
        rows: list[list[Cell]] = []
        above: dict[int, str] = {}
        for row in (row for row in _parts(table, "tr") if find(row, "trPr/del") is None):
            column = int(value(row, "trPr/gridBefore") or 0)
            rows.append([Cell("", columns=column)] * bool(column))
            for cell in _parts(row, "tc"):
                goes_on = find(cell, "tcPr/vMerge") is not None and value(cell, "tcPr/vMerge") != "restart"
                above[column] = self._cell_text(cell) or (above.get(column, "") if goes_on else "")
                rows[-1].append(Cell(above[column], columns=int(value(cell, "tcPr/gridSpan") or 1)))
                column += rows[-1][-1].columns
        return laid_out(rows)

    def _cell_text(self, cell: Any) -> str:
        markers = [self._numbering.next_marker(own) for own in descendants(cell, "p")]
        number = markers[0][0] if markers and markers[0] and markers[0][0] != BULLET else ""
        return f"{number} {text_of(cell, self._styles, with_boxes=True)}".strip()

    def _write_paragraph(self, paragraph: Any) -> None:
        text, style = self._text(paragraph), self._styles.name(paragraph)
        self.lines += text.split("\n")
        if _CODE_STYLE.search(style):
            self._code.append(text.rstrip())
            return
        self._end_code()
        # An empty paragraph has its number too, unless it is gone.
        is_gone = not text.strip() and any(find(paragraph, f"pPr/rPr/{own}") is not None for own in ("del", "vanish"))
        marker, depth = (None if is_gone else self._numbering.next_marker(paragraph)) or ("", 0)
        if not text.strip() or style.startswith("toc "):
            return
        numbered = text if marker == BULLET else f"{marker} {text}".strip()
        level = self._outline_level(paragraph) or (0 if self._has_headings else self._typed_level(paragraph, numbered))
        if style == "title":
            self.composer.heading(1, text)
        elif level:
            self.composer.heading(level + self._has_title, numbered)
        elif marker:
            self.composer.list_item(text, marker, depth)
        else:
            self.composer.paragraph(text)

    def _end_code(self) -> None:
        self.composer.code("\n".join(self._code))
        self._code = []

    def _outline_level(self, paragraph: Any) -> int:
        """From 1, or 0 for body text."""
        if named := _HEADING_STYLE.fullmatch(self._styles.name(paragraph)):
            return int(named[1])
        level = int(self._styles.of_paragraph(paragraph, "outlineLvl") or _BODY_TEXT_LEVEL)
        return level + 1 if 0 <= level < _BODY_TEXT_LEVEL else 0

    def _typed_level(self, paragraph: Any, text: str) -> int:
        """Writers who use no styles make a heading short, and bold or numbered."""
        number, text = _CLAUSE_NUMBER.match(text), text.strip()
        if (
            len(text) > _LONGEST_BOLD_HEADING
            or (is_closed(text) and not number)
            or paragraph.find(".//{*}oMath") is not None
        ):
            return 0
        boxed = {run for box in descendants(paragraph, "txbxContent") for run in descendants(box, "r")}
        runs = [run for run in descendants(paragraph, "r") if run not in boxed and self._text(run).strip()]
        if not all(self._styles.is_on(run, "b") for run in runs):
            return 0
        return 1 + (number[1].count(".") if number else 0)


def _parts(holder: Any, name: str) -> list[Any]:
    """A table's rows or a row's cells, without those of the tables inside them."""
    return [part for part in descendants(holder, name) if next(part.iterancestors(holder.tag)) is holder]
