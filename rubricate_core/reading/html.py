"""A web page's article, without its menus and scripts."""

import re
from collections.abc import Iterator
from typing import Any

from rubricate_core.text.records import Record, one_line

from .composing import Composer
from .options import InputError
from .prose import document_record
from .source import Source

_PAGE_START = re.compile(r"\s*(?:<\?xml[^>]*>\s*|<!--.*?-->\s*){0,5}<(?:!doctype html|html|head|body)\b", re.I | re.S)
_UNSHOWN_TAGS = {"script", "style", "template", "noscript", "svg", "iframe", "head", "select", "button", "annotation"}
_FURNITURE_TAGS = {"nav", "aside", "footer", "dialog", "menu"}
_FURNITURE_ROLES = {"navigation", "banner", "contentinfo", "search", "complementary", "dialog", "menu"}
_FURNITURE_NAMES = re.compile(
    r"(?:^|\s)(?:(?:site|main|top|page|global)[-_])?(?:nav|navbar|navigation|navbox|menu|sidebar|footer|toc|breadcrumbs?"
    r"|cookies?(?:[-_]\w+)*|share|social|skip-link|sr-only|visually-hidden|headerlink|noprint|printfooter|catlinks"
    r"|mw-(?:editsection|jump|jump-link|cite-backlink)|sitesub|sphinxsidebar|advert\w*)(?=\s|$)",
    re.IGNORECASE,
)
_HIDDEN_STYLE = re.compile(r"display:\s*none")
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCK_TAGS = {"p", "div", "section", "article", "main", "header", "blockquote", "figure", "figcaption", "ul", "ol"}
_BLOCK_TAGS |= {"li", "dl", "dt", "dd", "table", "tr", "td", "th", "caption", "pre", "hr", "details", "summary", "form"}
_BLOCK_TAGS |= {"address", "center", "fieldset", "body", *_FURNITURE_TAGS, *_HEADINGS}
_FEWEST_MENU_LINKS, _MENU_LINK_SHARE = 3, 0.8


def begins(source: Source) -> bool:
    return _PAGE_START.match(source.head) is not None


def read(source: Source) -> Iterator[Record]:
    page = _parse(source)
    writer, title = _PageWriter(), ""
    if page is not None:
        page_title = one_line(page.findtext(".//title") or "")
        article = _article(page)
        writer.walk(article)
        writer.end_paragraph()
        title = next((block.heading or "" for block in writer.composer.blocks if block.level == 1), page_title)
    yield document_record(source, writer.composer.text, writer.composer.blocks, title)


def _parse(source: Source) -> Any:
    import lxml.etree
    import lxml.html

    data, encoding = source.head_bytes, None
    # A page that names its own encoding is left to the parser, unless it is Unicode after all.
    if source.options.encoding or source.encoding.startswith("utf") or b"charset=" not in data[:4096].lower():
        data, encoding = source.read_all().encode(errors="replace"), "utf-8"
    parser = lxml.html.HTMLParser(encoding=encoding, remove_comments=True, remove_pis=True, huge_tree=True)
    page = lxml.etree.fromstring(data, parser) if data.strip() else None
    depth = 0
    for event, _ in lxml.etree.iterwalk(page, ("start", "end")) if page is not None else ():
        if (depth := depth + (1 if event == "start" else -1)) > 300:
            raise InputError(f"{source.name}: the HTML is nested too deeply.")
    return page


def _article(page: Any) -> Any:
    for element in [element for element in page.iter() if element.tag in _UNSHOWN_TAGS]:
        element.drop_tree()
    whole = _size(page)
    marked = [own for own in page.xpath("//main | //*[@role='main']") or page.xpath("//article") if _size(own)]
    article = max(marked, key=_size, default=page)
    # A list of posts has many articles, and a teaser may be the only one.
    if _size(article) < 0.8 * sum(map(_size, _outermost(marked))) or _size(article) < 0.1 * whole:
        article = page
    half = _size(article) / 2
    furniture = [own for own in article.iterdescendants() if _is_furniture(own, article is page) and _size(own) < half]
    for element in furniture:
        element.drop_tree()
    if not article.xpath(".//h1") and len(titles := page.xpath("//h1[not(ancestor::nav)]")) == 1:
        article.insert(0, titles[0])
        titles[0].tail, article.text = article.text, None
    return article


def _outermost(elements: list[Any]) -> list[Any]:
    among = set(elements)
    return [element for element in elements if among.isdisjoint(element.iterancestors())]


def _size(element: Any) -> int:
    return len(element.xpath("normalize-space()"))


def _is_furniture(element: Any, is_whole_page: bool) -> bool:
    names = f"{element.get('class', '')} {element.get('id', '')}"
    if "footnote" in names or element.tag in _HEADINGS or next(element.iterancestors("pre"), None) is not None:
        return False
    if element.tag in _FURNITURE_TAGS or element.get("role") in _FURNITURE_ROLES:
        return True
    if element.get("hidden") is not None or _HIDDEN_STYLE.search(element.get("style", "")):
        return True
    if _FURNITURE_NAMES.search(names):
        # A section's id is made from its heading, which may be "Cookies" or "Navigation".
        parent = element.getparent()
        is_headed = parent.tag in _HEADINGS or (len(element) and element[0].tag in _HEADINGS)
        return not (is_headed and not _FURNITURE_NAMES.search(element.get("class", "")) and not _is_menu(element))
    # A list of links that follows the text is the article's own.
    is_before_text = is_whole_page and element.tag in ("ul", "div", "header", "td") and _is_menu(element)
    return is_before_text and not element.xpath(".//h1 | preceding::*[self::p or self::h2][1]")


def _is_menu(element: Any) -> bool:
    links = element.xpath(".//a[@href]")
    return len(links) >= _FEWEST_MENU_LINKS and sum(map(_size, links)) >= _MENU_LINK_SHARE * _size(element) - len(links)


class _PageWriter:
    def __init__(self) -> None:
        self.composer = Composer()
        self._run: list[str] = []
        self._marker, self._depth = "", 0

    def walk(self, element: Any) -> None:
        tag = element.tag
        if tag in _BLOCK_TAGS or (tag == "br" and _ends_paragraph(element)):
            self.end_paragraph()
        if tag in _HEADINGS:
            self.composer.heading(_HEADINGS[tag], _spaced_text(element).strip().removesuffix("¶"))
        elif tag == "pre":
            self.composer.code(_spaced_text(element, line_break="\n"))
        elif tag == "table" and (rows := _data_rows(element)):
            for caption in element.iterchildren("caption"):
                self.composer.paragraph(_spaced_text(caption))
            self.composer.table(rows)
        else:
            self._walk_children(element)

    def _walk_children(self, element: Any) -> None:
        self._run.append(" " if element.tag == "br" else element.text or "")
        is_list = element.tag in ("ul", "ol")
        self._depth += is_list
        number = int(start) if (start := element.get("start", "")[:9]).isdecimal() else 1
        for child in element:
            if child.tag == "li":
                self.end_paragraph()
                self._marker, number = f"{number}." if element.tag == "ol" else "-", number + 1
            self.walk(child)
            self._run.append(child.tail or "")
        if element.tag in _BLOCK_TAGS:
            self.end_paragraph()
        if element.tag == "li":
            self._marker = ""
        self._depth -= is_list

    def end_paragraph(self) -> None:
        text, self._run = "".join(self._run), []
        if self._marker and text.strip():
            self.composer.list_item(text, self._marker, max(self._depth - 1, 0))
            self._marker = ""
        else:
            self.composer.paragraph(text)


def _ends_paragraph(line_break: Any) -> bool:
    following = line_break.getnext()
    return following is not None and following.tag == "br" and not (line_break.tail or "").strip()


def _spaced_text(element: Any, line_break: str = " ") -> str:
    inner = "".join([element.text or "", *(_spaced_text(child, line_break) + (child.tail or "") for child in element)])
    return inner + line_break if element.tag == "br" or element.tag in _BLOCK_TAGS else inner


def _data_rows(table: Any) -> list[list[str]]:
    """None for a table that only lays a page out."""
    if table.get("role") == "presentation" or table.xpath(".//table | .//pre | .//h1 | .//h2 | .//h3 | .//td[p[3]]"):
        return []
    rows = [[_spaced_text(cell) for cell in row.iterchildren("td", "th")] for row in table.iter("tr")]
    return rows if len(rows) > 1 and max(map(len, rows)) > 1 else []
