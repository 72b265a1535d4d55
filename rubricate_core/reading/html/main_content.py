"""Close in on the part of a page that has its prose. What might be the author's own stays."""

from collections import Counter
from typing import Any

from rubricate_core.text.paragraph_spans import is_closed

from .page_writer import BLOCK_TAGS, data_rows
from .tree import HEADINGS

_CONTAINERS = {
    "body",
    "div",
    "main",
    "article",
    "section",
    "form",
    "center",
    "span",
    "font",
    "table",
    "tbody",
    "tr",
    "td",
}
_FLOW = {"p", "pre", "blockquote", "dl", "ol", *HEADINGS} - {"h1"}
_SHORTEST_PROSE, _SHORTEST_OPEN_PROSE = 30, 120
# A part is the article if it has this much of the prose, and the rest is mostly links and scraps.
_ARTICLE_SHARE, _PROSE_OUTSIDE = 0.65, 0.5


class PageWeights:
    """For each element, its characters in all, in links, and in prose outside links."""

    def __init__(self, root: Any) -> None:
        self.text, self.links, self.prose = Counter[Any](), Counter[Any](), Counter[Any]()
        # The text of each element that is in no block of its own, less that of its links.
        self.loose: dict[Any, str] = {}
        for element in reversed(list(root.iter())):
            own = [element.text or "", *(child.tail or "" for child in element)]
            self.text[element] = sum(len(part.strip()) for part in own) + sum(self.text[child] for child in element)
            is_link = element.tag == "a" and element.get("href") is not None
            self.links[element] = self.text[element] if is_link else sum(self.links[child] for child in element)
            inline = [self.loose.pop(child, "") if child.tag not in BLOCK_TAGS else "" for child in element]
            joined = "" if is_link else own[0] + "".join(map(str.__add__, inline, own[1:]))
            self.loose[element] = " ".join(joined.split()) if element.tag in BLOCK_TAGS else joined
            self.prose[element] = 0 if is_link else sum(self.prose[child] for child in element)
            if element.tag in BLOCK_TAGS and _is_prose(self.loose[element]):
                self.prose[element] += len(self.loose[element])


def _is_prose(text: str) -> bool:
    size = len(text.encode())  # a character of Chinese says more than a letter
    return size >= _SHORTEST_OPEN_PROSE or (size >= _SHORTEST_PROSE and is_closed(text))


def narrowed(root: Any) -> Any:
    weights, best, element = PageWeights(root), root, root
    while len(element) and not _is_prose(weights.loose.get(element, "")):
        child = max(element, key=weights.prose.__getitem__)
        if child.tag not in _CONTAINERS or weights.prose[child] < max(_ARTICLE_SHARE * weights.prose[element], 1):
            break
        if any(_goes_with(own, child, weights) for own in element if own is not child and weights.text[own]):
            break
        element = child
        left_out = weights.text[best] - weights.text[element]
        is_scraps = weights.prose[best] - weights.prose[element] <= _PROSE_OUTSIDE * left_out
        if is_scraps and (weights.links[root] > weights.links[element] or not left_out):
            best = element
    return best


def drop_leading_links(article: Any) -> None:
    """Those between the top and the first prose: a trail, a row of tags, a table of contents."""
    weights, pending = PageWeights(article), [article]
    while pending and weights.prose[article] and not _is_prose(weights.loose.get(element := pending.pop(), "")):
        is_links = not weights.prose[element] and 2 * weights.links[element] > weights.text[element]
        if element.tag in ("ul", "div", "header") and is_links and not any(True for _ in element.iter(*HEADINGS)):
            element.drop_tree()
        elif element.tag in set(HEADINGS) - {"h1"} or (element.tag == "table" and data_rows(element)):
            return
        else:
            pending += reversed(element)


def _goes_with(sibling: Any, part: Any, weights: PageWeights) -> bool:
    """It is more of the same text: a paragraph, another such part, code or a table."""
    if 2 * weights.links[sibling] > weights.text[sibling]:
        return False
    is_alike = (sibling.tag, sibling.get("class")) == (part.tag, part.get("class"))
    is_much = weights.prose[sibling] > _PROSE_OUTSIDE * weights.text[sibling]
    if (is_alike and (is_much or sibling.tag == "section")) or sibling.tag in _FLOW:
        return True
    is_headed = len(sibling) > 1 and sibling[0].tag in ("h2", "h3") and sibling[1].tag == "p"
    if is_headed and 10 * weights.links[sibling] < weights.text[sibling]:
        return True
    return any(own.tag == "pre" or len(data_rows(own)) > 2 for own in sibling.iter("pre", "table"))
