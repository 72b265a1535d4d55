"""Word documents. Tracked changes are read as accepted; headers, footers and comments are no part of the text."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from rubricate_core.text.paragraph_spans import is_closed
from rubricate_core.text.records import Record

from .archives import has_member, open_archive
from .composing import Composer
from .prose import document_record
from .source import Source

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_CHARACTERS = {"tab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# The fallback repeats a text box for older programs.
_UNSHOWN = {"del", "moveFrom", "Fallback", "pPr", "sdtPr", "rt"}
_HEADING_STYLE = re.compile(r"heading ?([1-9])")
_CODE_STYLE = re.compile(r"\bcode\b|preformatted|verbatim")
_CLAUSE_NUMBER = re.compile(r"\d+((?:\.\d+)*)\.?\s")
_BODY_TEXT_LEVEL, _LONGEST_BOLD_HEADING = 9, 90


def begins(source: Source) -> bool:
    return has_member(source, b"word/")


def read(source: Source) -> Iterator[Record]:
    from docx.oxml import parse_xml
    from docx.package import Package

    with open_archive(source, "Word document") as file:
        # docx.Document would refuse templates, and files with macros.
        main = Package.open(file).main_document_part
        related = {link.reltype.rpartition("/")[2]: link for link in main.rels.values() if not link.is_external}
        names = ("styles", "numbering", "footnotes", "endnotes")
        parts = {name: parse_xml(related[name].target_part.blob) for name in names if name in related}
        writer = _BodyWriter(parse_xml(main.blob), parts)
    yield document_record(source, writer.composer.text, writer.composer.blocks)


class _BodyWriter:
    def __init__(self, document: Any, parts: dict[str, Any]) -> None:
        self.composer = Composer()
        self._styles = {style.get(f"{_W}styleId"): style for style in _descendants(parts.get("styles"), "style")}
        self._bullets = _bulleted_levels(parts.get("numbering"))
        self._counts: Counter[tuple[str, int]] = Counter()
        self._code: list[str] = []
        paragraphs = [paragraph for paragraph in _descendants(document, "p") if _text(paragraph).strip()]
        self._has_title = any(self._style_name(paragraph) == "title" for paragraph in paragraphs)
        self._has_headings = any(map(self._outline_level, paragraphs))
        self._write(document)
        for note in (
            *_descendants(parts.get("footnotes"), "footnote"),
            *_descendants(parts.get("endnotes"), "endnote"),
        ):
            self._write(note)
        self._end_code()

    def _write(self, container: Any) -> None:
        for child in container:
            if child.tag == f"{_W}p":
                self._write_paragraph(child)
            elif child.tag == f"{_W}tbl" and (rows := self._data_rows(child)):
                self._end_code()
                self.composer.table(rows)
            elif _name(child) not in _UNSHOWN:
                self._write(child)

    def _data_rows(self, table: Any) -> list[list[str]]:
        """None for a table that only frames or lays out text."""
        if any(map(self._outline_level, _descendants(table, "p"))) or len(_descendants(table, "tbl")) > 1:
            return []
        rows = [[_text(cell) for cell in _descendants(row, "tc")] for row in _descendants(table, "tr")]
        return rows if any(len(row) > 1 for row in rows) else []

    def _write_paragraph(self, paragraph: Any) -> None:
        text, style = _text(paragraph), self._style_name(paragraph)
        if _CODE_STYLE.search(style):
            self._code.append(text.rstrip())
            return
        self._end_code()
        if not text.strip() or style.startswith("toc "):
            return
        level = self._outline_level(paragraph) or (0 if self._has_headings else _typed_level(paragraph, text.strip()))
        list_id, depth = self._setting(paragraph, "numPr/numId"), int(self._setting(paragraph, "numPr/ilvl") or 0)
        if style == "title":
            self.composer.heading(1, text)
        elif level:
            self.composer.heading(level + self._has_title, text)
        elif list_id not in (None, "0"):
            self.composer.list_item(text, self._marker(str(list_id), depth), min(depth, 8))
        else:
            self.composer.paragraph(text)

    def _marker(self, list_id: str, depth: int) -> str:
        self._counts[list_id, depth] += 1
        del self._counts[list_id, depth + 1]
        return "-" if (list_id, depth) in self._bullets else f"{self._counts[list_id, depth]}."

    def _end_code(self) -> None:
        self.composer.code("\n".join(self._code))
        self._code = []

    def _style_chain(self, paragraph: Any) -> list[Any]:
        """Its style, and those that this is based on."""
        chain, style = [], self._styles.get(_value(paragraph, "pPr/pStyle"))
        while style is not None and style not in chain:
            chain.append(style)
            style = self._styles.get(_value(style, "basedOn"))
        return chain

    def _style_name(self, paragraph: Any) -> str:
        """Word stores the English name of its own styles, in any language."""
        return next(((_value(style, "name") or "").lower() for style in self._style_chain(paragraph)), "")

    def _setting(self, paragraph: Any, path: str) -> str | None:
        values = (_value(element, f"pPr/{path}") for element in (paragraph, *self._style_chain(paragraph)))
        return next((value for value in values if value is not None), None)

    def _outline_level(self, paragraph: Any) -> int:
        """From 1, or 0 for body text."""
        if named := _HEADING_STYLE.fullmatch(self._style_name(paragraph)):
            return int(named[1])
        level = int(self._setting(paragraph, "outlineLvl") or _BODY_TEXT_LEVEL)
        return level + 1 if 0 <= level < _BODY_TEXT_LEVEL else 0


def _typed_level(paragraph: Any, text: str) -> int:
    """Writers who use no styles make a heading short, and bold or numbered."""
    number = _CLAUSE_NUMBER.match(text)
    if len(text) > _LONGEST_BOLD_HEADING or (is_closed(text) and not number):
        return 0
    bolds = [run.find(f"{_W}rPr/{_W}b") for run in _descendants(paragraph, "r") if _text(run).strip()]
    if not all(bold is not None and bold.get(f"{_W}val") not in ("0", "false") for bold in bolds):
        return 0
    return 1 + (number[1].count(".") if number else 0)


def _bulleted_levels(numbering: Any) -> set[tuple[str, int]]:
    kinds = {kind.get(f"{_W}abstractNumId"): kind for kind in _descendants(numbering, "abstractNum")}
    return {
        (own.get(f"{_W}numId"), int(level.get(f"{_W}ilvl", 0)))
        for own in _descendants(numbering, "num")
        for level in _descendants(kinds.get(_value(own, "abstractNumId")), "lvl")
        if _value(level, "numFmt") == "bullet"
    }


def _descendants(element: Any, name: str) -> list[Any]:
    return [] if element is None else list(element.iter(f"{_W}{name}"))


def _value(element: Any, path: str) -> str | None:
    found = element.find("/".join(f"{_W}{name}" for name in path.split("/")))
    return None if found is None else found.get(f"{_W}val")


def _name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def _text(element: Any) -> str:
    name = _name(element)
    if name == "t":
        return element.text or ""
    inner = "" if name in _UNSHOWN else _CHARACTERS.get(name) or "".join(map(_text, element))
    return f"{inner} " if name == "p" else f" {inner}" if name == "txbxContent" else inner
