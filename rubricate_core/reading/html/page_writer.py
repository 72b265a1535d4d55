"""Write a tree of HTML as blocks."""

import re
from typing import Any

from ..composing import Composer, laid_out, marked_cell
from ..formulas import join_runs, math_text
from ..list_markers import spelt_number
from .tree import HEADINGS

BLOCK_TAGS = {"p", "div", "section", "article", "main", "header", "blockquote", "figure", "figcaption", "ul", "ol"}
BLOCK_TAGS |= {"li", "dl", "dt", "dd", "table", "tr", "td", "th", "caption", "pre", "hr", "details", "summary", "form"}
BLOCK_TAGS |= {"address", "center", "fieldset", "body", "nav", "aside", "footer", "dialog", "menu", "button", *HEADINGS}
BLOCK_TAGS |= {"legend", "hgroup"}
_LIST_STYLE = re.compile(r"list-style(?:-type)?\s*:[^;]*?\b(lower|upper)-(alpha|latin|roman)")
# Such an element stands apart from its neighbours, whatever its tag.
_APART_STYLE = re.compile(r"display:(?:block|inline-block|flex|table-cell)|float:(?:left|right)|position:absolute")


class PageWriter:
    """Headings go `below` so many levels."""

    def __init__(self, composer: Composer, below: int = 0) -> None:
        self.composer, self._below = composer, below
        self._runs: list[tuple[str, str]] = []
        self._marker, self._depth = "", 0

    def write(self, element: Any) -> None:
        self._walk(element)
        self._end_paragraph()

    def _walk(self, element: Any) -> None:
        tag = element.tag
        if tag in BLOCK_TAGS or (tag == "br" and _ends_paragraph(element)):
            self._end_paragraph()
        if tag in HEADINGS:
            self.composer.heading(HEADINGS[tag] + self._below, spaced_text(element).strip().removesuffix("¶"))
        elif tag == "pre":
            self.composer.code(spaced_text(element, line_break="\n"))
        elif tag == "table" and (rows := data_rows(element)):
            for caption in element.iterchildren("caption"):
                self.composer.paragraph(spaced_text(caption))
            self.composer.table(rows)
        elif place := _place(element):
            self._runs.append((spaced_text(element), place))
        else:
            self._walk_children(element)

    def _walk_children(self, element: Any) -> None:
        self._runs.append((" " if element.tag == "br" else element.text or "", ""))
        is_list = element.tag in ("ul", "ol")
        self._depth += is_list
        step = -1 if element.get("reversed") is not None else 1
        number = _number(element.get("start"), 1 if step > 0 else len(element.findall("li")))
        for child in element:
            if child.tag == "li":
                self._end_paragraph()
                number = _number(child.get("value"), number)
                spelt = spelt_number(number, _first_item(child) or _first_item(element))
                self._marker, number = f"{spelt}." if element.tag == "ol" else "-", number + step
            self._walk(child)
            self._runs.append((child.tail or "", ""))
        if element.tag in BLOCK_TAGS:
            self._end_paragraph()
        if element.tag == "li":
            self._marker = ""
        self._depth -= is_list

    def _end_paragraph(self) -> None:
        text, self._runs = join_runs(self._runs), []
        if self._marker and text.strip():
            self.composer.list_item(text, self._marker, max(self._depth - 1, 0))
            self._marker = ""
        else:
            self.composer.paragraph(text)


def _number(text: str | None, default: int) -> int:
    return int(text[:9]) if text and text[:9].isdecimal() else default


def _first_item(element: Any) -> str:
    if style := _LIST_STYLE.search(element.get("style", "")):
        letter = "i" if style[2] == "roman" else "a"
        return letter.upper() if style[1] == "upper" else letter
    return element.get("type", "")


def _place(element: Any) -> str:
    if element.tag == "math":
        return "math" if element.find(".//mfrac") is None else "fraction"
    style = element.get("style", "").replace(" ", "")
    if element.tag not in BLOCK_TAGS and element.find(".//p") is None:
        if element.tag in ("s", "strike") or "line-through" in style:
            return "struck"
        # A drop capital floats too, and belongs to its word.
        if _APART_STYLE.search(style) and not (len(text := element.text_content()) == 1 and text.isalpha()):
            return "fraction"
    return next((own for own in ("sup", "sub") if element.tag == own or f"vertical-align:{own}" in style), "")


def _ends_paragraph(line_break: Any) -> bool:
    following = line_break.getnext()
    return following is not None and following.tag == "br" and not (line_break.tail or "").strip()


def spaced_text(element: Any, line_break: str = " ") -> str:
    if element.tag == "math":
        return math_text(element)
    runs = [(element.text or "", "")]
    for child in element:
        runs += [(spaced_text(child, line_break), _place(child)), (child.tail or "", "")]
    return join_runs(runs) + line_break * (element.tag == "br" or element.tag in BLOCK_TAGS)


def data_rows(table: Any) -> list[list[str]]:
    """None for a table that only lays a page out."""
    if table.get("role") == "presentation" or table.xpath(".//table | .//pre | .//h1 | .//h2 | .//h3 | .//td[p[3]]"):
        return []
    rows = laid_out(
        [marked_cell(spaced_text(cell), cell) for cell in row.iterchildren("td", "th")] for row in table.iter("tr")
    )
    return rows if len(rows) > 1 and max(map(len, rows)) > 1 else []
