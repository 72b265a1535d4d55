"""Parse HTML as browsers do, into a tree of what they would show."""

import re
from html import escape
from typing import Any

from ..options import InputError
from ..source import Source

HEADINGS = {f"h{level}": level for level in range(1, 7)}

_UNSHOWN_TAGS = {"script", "style", "template", "noscript", "iframe", "head", "title", "select", "datalist"}
_UNSHOWN_TAGS |= {"del", "rt", "rp", "rtc", "annotation", "annotation-xml", "noframes", "noembed", "textarea"}
_UNSHOWN_TAGS |= {"desc", "metadata", "defs", "symbol"}  # of SVG
_KEPT_ATTRIBUTES = (
    "class",
    "id",
    "role",
    "href",
    "start",
    "value",
    "rowspan",
    "colspan",
    "style",
    "itemprop",
    "open",
    "close",
    "type",
    "name",
    "reversed",
)
_HIDDEN_STYLE = re.compile(r"display:\s*none")
_CDATA = re.compile(r"<!\[CDATA\[((?:[^\]<]++|\](?!\]>)|<(?!!\[CDATA\[))*+)\]\]>")
_PAGE_BREAK = re.compile(r"(?:^|\s)(?:doc-)?page-?(?:break|num|number|no)(?:\s|$)", re.IGNORECASE)
_PAGE_LABEL, _LONGEST_PAGE_NUMBER = re.compile(r"\W*(?:[a-z]+\.? ?)?(?:\d+|[ivxlc]+)\W*", re.IGNORECASE), 12
_MATH_PREFIX = re.compile(r"^\w+:(?=m[a-z]+$|semantics$|annotation)")
_TAG_NAME = re.compile(r"[a-z][a-z0-9-]*")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# Unclosed tags nest ever deeper. Below these depths, first inline ones and then all only pass their text on.
_DEEPEST_INLINE, _DEEPEST = 60, 120
_MOST_UNCLOSED = 500_000
_INLINE_TAGS = {"font", "span", "b", "i", "u", "em", "strong", "a", "small", "big", "center", "div"}


def parse_source(source: Source) -> tuple[Any, str]:
    """A page that names an encoding is believed, unless it is Unicode after all."""
    import turbohtml

    data = source.all_bytes()
    # Their tree would take a hundred times the file's size.
    if data.count(b"<") - 2 * data.count(b"</") - data.count(b"/>") > _MOST_UNCLOSED:
        raise InputError(
            f"{source.name} is nested too deeply: over {_MOST_UNCLOSED:,} of its elements are never closed."
        )
    if not source.options.encoding and b"charset" in data.lower() and (data.isascii() or not _is_utf8(data)):
        page = turbohtml.parse(data, positions=False)
        if page.encoding_confidence == "certain" and not str(page.encoding).lower().startswith("utf"):
            return _shown(page)
    return parse_text("".join(source.chunks()))


def parse_text(text: str) -> tuple[Any, str]:
    """The tree, and the page's title."""
    import turbohtml

    return _shown(turbohtml.parse(_CDATA.sub(lambda found: escape(found[1]), text), positions=False))


def _is_utf8(data: bytes) -> bool:
    return len(data.decode(errors="ignore").encode()) == len(data)


def _shown(page: Any) -> tuple[Any, str]:
    import lxml.etree
    import lxml.html
    from turbohtml import Element, Text

    builder, title = lxml.etree.TreeBuilder(parser=lxml.html.HTMLParser()), ""
    # What each opener controls is shown at a click.
    opened = {name for own in page.select("[aria-controls]") for name in own.attrs["aria-controls"].split()}
    pending: list[Any] = [page.root]
    depth = 0
    while pending:
        node = pending.pop()
        if isinstance(node, str):
            depth -= 1
            builder.end(node)
        elif isinstance(node, Text):
            builder.data(_NOT_IN_XML.sub(" ", node.text))
        elif isinstance(node, Element):
            tag = name if _TAG_NAME.fullmatch(name := _MATH_PREFIX.sub("", node.tag)) else "span"
            if tag in ("head", "title") and not title and not node.closest("svg"):
                title = node.text if tag == "title" else "".join(own.text for own in node.select("title")[:1])
            if tag in _UNSHOWN_TAGS or (tag == "button" and not _has_content(node)) or _is_page_number(node):
                continue
            if tag == "input" and node.attrs.get("type") == "checkbox" and node.closest("li, td, p"):
                builder.data("☒ " if "checked" in node.attrs else "☐ ")
            elif tag == "text":  # of SVG, where each has a place of its own
                builder.data(" ")
            if depth < (_DEEPEST_INLINE if tag in _INLINE_TAGS else _DEEPEST):
                depth += 1
                builder.start(tag, _attributes(node, opened))
                pending.append(tag)
            elif tag not in _INLINE_TAGS or tag == "div":
                builder.data(" ")
            pending += reversed(node.children)
    return builder.close(), title


def _is_page_number(node: Any) -> bool:
    marks = (node.attrs.get(name) or "" for name in ("epub:type", "role", "class"))
    is_marked = any(_PAGE_BREAK.search(mark if isinstance(mark, str) else " ".join(mark)) for mark in marks)
    return (
        is_marked and len(text := node.text.strip()) <= _LONGEST_PAGE_NUMBER and _PAGE_LABEL.fullmatch(text) is not None
    )


def _attributes(node: Any, opened: set[str]) -> dict[str, str]:
    given = {name: " ".join(own) if isinstance(own, list) else own or "" for name, own in node.attrs.items()}
    kept = {name: _NOT_IN_XML.sub("", given[name]) for name in _KEPT_ATTRIBUTES if name in given}
    is_hidden = given.get("hidden", "until-found").lower() != "until-found" or _HIDDEN_STYLE.search(
        given.get("style", "")
    )
    # A formula's MathML may be hidden behind its picture.
    if is_hidden and given.get("id") not in opened and given.get("role") != "tabpanel" and not node.select_one("math"):
        kept["hidden"] = ""
    return kept


def _has_content(button: Any) -> bool:
    """As an accordion's question has, and "Copy" or "Subscribe" has not."""
    if button.closest(",".join([*HEADINGS, "dt", "th"])) or button.select_one(",".join(HEADINGS)):
        return True
    text = button.text.strip()
    return text.endswith(("?", "？")) or (
        "aria-expanded" in button.attrs and "aria-haspopup" not in button.attrs and text.count(" ") > 1
    )
