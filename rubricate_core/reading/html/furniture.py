"""A web page's article, without its menus."""

import re
from typing import Any

from .tree import HEADINGS

_FURNITURE_TAGS = {"nav", "aside", "footer", "dialog", "menu"}
_FURNITURE_ROLES = {"navigation", "banner", "contentinfo", "search", "complementary", "dialog", "menu"}
_FURNITURE_NAMES = re.compile(
    r"(?:^|\s)(?:(?:site|main|top|page|global)[-_])?(?:nav|navbar|navigation|navbox|menu|sidebar|footer|toc|breadcrumbs?"
    r"|cookies?(?:[-_]\w+)*|share|social|skip-link|sr-only|visually-hidden|headerlink|noprint|printfooter|catlinks"
    r"|mw-(?:editsection|jump|jump-link|cite-backlink)|sitesub|sphinxsidebar|advert\w*)(?=\s|$)",
    re.IGNORECASE,
)
_FEWEST_MENU_LINKS, _MENU_LINK_SHARE = 3, 0.8


def article_of(page: Any) -> Any:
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
    if "footnote" in names or element.tag in HEADINGS or next(element.iterancestors("pre"), None) is not None:
        return False
    if element.tag in _FURNITURE_TAGS or element.get("role") in _FURNITURE_ROLES:
        return True
    if element.get("hidden") is not None:
        return True
    if _FURNITURE_NAMES.search(names):
        # A section's id is made from its heading, which may be "Cookies" or "Navigation".
        parent = element.getparent()
        is_headed = parent.tag in HEADINGS or (len(element) and element[0].tag in HEADINGS)
        return not (is_headed and not _FURNITURE_NAMES.search(element.get("class", "")) and not _is_menu(element))
    # A list of links that follows the text is the article's own.
    is_before_text = is_whole_page and element.tag in ("ul", "div", "header", "td") and _is_menu(element)
    return is_before_text and not element.xpath(".//h1 | preceding::*[self::p or self::h2][1]")


def _is_menu(element: Any) -> bool:
    links = element.xpath(".//a[@href]")
    return len(links) >= _FEWEST_MENU_LINKS and sum(map(_size, links)) >= _MENU_LINK_SHARE * _size(element) - len(links)
