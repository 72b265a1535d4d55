"""OpenDocument text. All of it is read, but for comments, deleted and hidden text, and tables of contents."""

import posixpath
import zipfile
from collections.abc import Iterator
from typing import Any

from rubricate_core.text.records import Record

from .archives import has_member, local_name, open_archive, parse_xml
from .composing import Cell, Composer, laid_out
from .formulas import join_runs, math_text
from .list_markers import spelt_number
from .prose import document_record
from .source import Source
from .symbol_fonts import in_font

_UNSHOWN = {"annotation", "tracked-changes", "table-of-content", "binary-data", "title", "desc", "ruby-text", "script"}
_UNSHOWN |= {"forms", "number", "covered-table-cell"}
# They have paragraphs of their own, which follow the one that they are anchored in.
_ANCHORED = {"p", "h", "list", "table"}
_MOST_REPEATS = 100


def begins(source: Source) -> bool:
    return has_member(source, b"mimetype") and b"opendocument.text" in source.head_bytes[:200]


def read(source: Source) -> Iterator[Record]:
    with open_archive(source, "OpenDocument text") as file, zipfile.ZipFile(file) as archive:
        writer = _Writer(archive)
    if writer.has_comments:
        source.notify("its comments are left out.")
    yield document_record(source, writer.composer.text, writer.composer.blocks)


def _get(element: Any, name: str, default: str = "") -> str:
    return next((value for key, value in element.items() if key.rpartition("}")[2] == name), default)


class _Writer:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.composer, self._archive = Composer(), archive
        content = parse_xml(archive.read("content.xml"))
        parts = [*([parse_xml(archive.read("styles.xml"))] if "styles.xml" in archive.namelist() else ()), content]
        self._styles = {_get(style, "name"): style for part in parts for style in part.iter("{*}style")}
        self._lists = {_get(style, "name"): style for part in parts for style in part.iter("{*}list-style")}
        self._counts: dict[str, list[int]] = {}
        self._notes: list[Any] = []
        self._marker, body = ("", 0), content.find("{*}body")
        self.has_comments = body.find(".//{*}annotation") is not None
        self._has_title = any("Title" in self._lineage(paragraph) for paragraph in body.iter("{*}p"))
        self._write(body)
        for note in self._notes:
            self._marker = (f"[{note.findtext('{*}note-citation')}]", 0)
            self._write(note.find("{*}note-body"))

    def _lineage(self, element: Any) -> list[str]:
        """Its style, and those that this is based on."""
        names = [_get(element, "style-name")]
        while (style := self._styles.get(names[-1])) is not None and _get(style, "parent-style-name") not in names:
            names.append(_get(style, "parent-style-name"))
        return names

    def _property(self, element: Any, name: str) -> str:
        styles = (self._styles[style] for style in self._lineage(element) if style in self._styles)
        values = (_get(settings, name) for style in styles for settings in style.iterfind("{*}text-properties"))
        return next(filter(None, values), "")

    def _is_hidden(self, element: Any) -> bool:
        is_field = local_name(element) == "title" and "xmlns:text" in element.tag  # the document's, and no picture's
        if (local_name(element) in _UNSHOWN and not is_field) or _get(element, "is-hidden") == "true":
            return True
        return "none" in (self._property(element, "display"), _get(element, "display"))

    def _write(self, element: Any) -> None:
        name = local_name(element)
        if self._is_hidden(element):
            return
        if name in ("p", "h"):
            self._write_paragraph(element)
        elif name == "list":
            self._write_list(element)
        elif name == "table" and element.find(".//{*}h") is None and element.find(".//{*}table") is None:
            rows = ([*self._cells(row)] for row in element.iter("{*}table-row"))
            self.composer.table(laid_out(rows))
        else:
            for child in element:
                self._write(child)

    def _write_paragraph(self, paragraph: Any) -> None:
        anchored: list[Any] = []
        text, styles = join_runs(self._runs(paragraph, "", anchored)), self._lineage(paragraph)
        (marker, depth), self._marker = self._marker, ("", 0)
        if local_name(paragraph) == "h" or "Title" in styles:
            level = int(_get(paragraph, "outline-level", "0")) + self._has_title
            self.composer.heading(max(level, 1), f"{paragraph.findtext('{*}number') or marker.strip('-')} {text}")
        elif "Preformatted_20_Text" in styles:
            self.composer.code(text)
        elif marker:
            self.composer.list_item(text, marker, depth)
        else:
            self.composer.paragraph(text)
        for element in anchored:
            self._write(element)

    def _write_list(self, element: Any) -> None:
        lists = [element, *element.iterancestors(element.tag)]
        name, depth = next(filter(None, (_get(outer, "style-name") for outer in lists)), ""), len(lists) - 1
        levels = list(self._lists.get(name, ()))
        counts = self._counts.setdefault(name, [])
        if not any(_get(outer, "continue-numbering") == "true" or _get(outer, "continue-list") for outer in lists):
            del counts[depth:]
        for item in element:
            if local_name(item) == "list-item" and len(item) and local_name(item[0]) != "list":
                self._marker = (_next_marker(levels, counts, depth, _get(item, "start-value")), depth)
            self._write(item)

    def _cells(self, row: Any) -> Iterator[Cell]:
        for cell in row.iterfind("{*}table-cell"):
            spans = (int(_get(cell, f"number-{axis}-spanned", "1")) for axis in ("rows", "columns"))
            repeats = min(int(_get(cell, "number-columns-repeated", "1")), _MOST_REPEATS)
            yield from [Cell(join_runs(self._runs(cell, "", None)), *spans)] * repeats

    def _runs(self, element: Any, place: str, anchored: list[Any] | None) -> Iterator[tuple[str, str]]:
        """Inner paragraphs go to `anchored`, or else are part of the text."""
        place, font = self._place(element) or place, self._property(element, "font-name")
        is_text = "xmlns:text" in element.tag and local_name(element) not in ("list", "list-item")
        yield in_font(element.text or "", font) * is_text, place
        for child in element:
            name = local_name(child)
            if self._is_hidden(child):
                pass
            elif name in ("s", "tab", "line-break"):
                yield "\n" if name == "line-break" else " " * min(int(_get(child, "c", "1")), _MOST_REPEATS), place
            elif name == "note":
                self._notes.append(child)
                yield f"[{child.findtext('{*}note-citation')}]", ""
            elif name == "object":
                yield self._embedded(child), "fraction"
            elif name in _ANCHORED and anchored is not None:
                anchored.append(child)
            else:
                yield from self._runs(child, place, anchored)
                yield " " * (name in _ANCHORED), ""
            yield in_font(child.tail or "", font) * is_text, place

    def _place(self, element: Any) -> str:
        if self._property(element, "text-line-through-style") not in ("", "none"):
            return "struck"
        shift = self._property(element, "text-position").partition(" ")[0]
        return "" if shift in ("", "0%") else "sub" if shift.startswith(("sub", "-")) else "sup"

    def _embedded(self, link: Any) -> str:
        """A formula, or the words of a chart."""
        name = posixpath.normpath(f"{_get(link, 'href')}/content.xml")
        inner = parse_xml(self._archive.read(name)) if name in self._archive.namelist() else link
        if (formula := next(inner.iter("{*}math"), None)) is None:
            return "; ".join(filter(None, ("".join(line.itertext()) for line in inner.iter("{*}p"))))
        for part in formula.iter():
            part.tag = local_name(part)
        return math_text(formula)


def _next_marker(levels: list[Any], counts: list[int], depth: int, start: str) -> str:
    if depth >= len(levels) or not _get(levels[depth], "num-format"):
        return "-"
    level, goes_on = levels[depth], len(counts) > depth
    counts += [int(_get(outer, "start-value", "1")) for outer in levels[len(counts) : depth + 1]]
    counts[depth:] = [int(start) if start else counts[depth] + goes_on]
    shown = range(max(depth + 1 - int(_get(level, "display-levels", "1")), 0), depth + 1)
    number = ".".join(spelt_number(counts[at], _get(levels[at], "num-format")) for at in shown)
    return f"{_get(level, 'num-prefix')}{number}{_get(level, 'num-suffix')}"
