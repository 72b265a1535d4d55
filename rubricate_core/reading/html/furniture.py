"""A web page's article, without its menus."""

import re
from typing import Any

from .main_content import PageWeights, drop_leading_links, narrowed
from .tree import HEADINGS

_FURNITURE_TAGS = {"nav", "aside", "footer", "dialog", "menu"}
_FURNITURE_ROLES = {"navigation", "banner", "contentinfo", "search", "complementary", "dialog", "menu"}
_FURNITURE_NAMES = re.compile(
    r"(?:^|\s)(?:(?:site|main|top|page|global)[-_])?(?:nav|navbar|navigation|navbox|menu|sidebar|footer|toc|breadcrumbs?"
    r"|cookies?(?:[-_]\w+)*|share|social|skip-link|sr-only|visually-hidden|headerlink|noprint|printfooter|catlinks"
    r"|mw-(?:editsection|jump|jump-link|cite-backlink)|sitesub|sphinxsidebar|advert\w*)(?=\s|$)",
    re.IGNORECASE,
)
_NAME_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_COMMENT_WORDS, _ONE_COMMENT = (
    re.compile(r"\b(?:comment(?:s|list|arios?|aires?)?|disqus|respond)\b"),
    re.compile("^comment$"),
)
_SITE_WORDS = re.compile(
    r"\b(?:share|sharing|sharedaddy|social|related(?:posts)?|recommended|recirc\w*|promo|newsletter|subscribe|signup"
    r"|trending|popular|most (?:read|viewed)|(?:read|see) more|more (?:stories|news)|outbrain|taboola|sponsored|ads?"
    r"|advert\w*|sidebar|footer|breadcrumbs?|pagination|(?:post|entry|article) (?:tags|meta|nav\w*)"
    r"|author (?:bio|box|info)|masthead|toolbar|modal|popup|login|copyright)\b"
)
# As in "has-sidebar" or "tag-social", which say something of an article.
_STATE = re.compile(r"(?:has|is|no|with|tag|category|sect|language)\b|.* (?:open|closed|enabled|work)$")
_INLINE_TAGS = ("span", "a", "b", "i", "em", "strong", "code", "td", "tr", "th", "dt", "dd")
_WIDGET = re.compile(r"\b(?:widget|teasers?)\b")
_SHORTEST_POST, _TEASER_LINK_SHARE = 200, 0.3
_FEWEST_MENU_LINKS, _MENU_LINK_SHARE = 3, 0.8


def article_of(page: Any) -> Any:
    whole = _size(page)
    marked = [own for own in page.xpath("//main | //*[@role='main']") or page.xpath("//article") if _size(own)]
    article = max(marked, key=_size, default=page)
    # A list of posts has many articles, and a teaser may be the only one.
    if _size(article) < 0.8 * sum(map(_size, _outermost(marked))) or _size(article) < 0.1 * whole:
        article = page
    titles = page.xpath("//h1[not(ancestor::nav)]")
    _drop_comments(article)
    weights = PageWeights(article)
    measure = weights.prose if weights.prose[article] else weights.text
    for element in list(article.iterdescendants()):
        is_linked = weights.links[element] > _TEASER_LINK_SHARE * weights.text[element]
        # Teasers may outweigh a short article.
        is_lesser = measure[element] < measure[article] / 2 or (
            is_linked and weights.prose[article] - weights.prose[element] >= 3 * _SHORTEST_POST
        )
        if is_lesser and (_is_furniture(element, article is page) or (is_linked and _is_named(element, _WIDGET))):
            element.drop_tree()
    titles = article.xpath(".//h1") or titles
    drop_leading_links(article := narrowed(article))
    if not article.xpath(".//h1") and len(titles) == 1:
        article.insert(0, titles[0])
        titles[0].tail, article.text = article.text, None
    return article


def _drop_comments(article: Any) -> None:
    """They may be longer than the text. Where no text stands before them, as in a forum, they are the text."""
    weights, before = PageWeights(article), 0
    pending = [article]
    while pending:
        element = pending.pop()
        if before >= _SHORTEST_POST and _is_named(element, _COMMENT_WORDS):
            if not element.xpath(".//h1") and element.tag not in ("span", "p", "a"):
                element.drop_tree()
        elif element.tag not in ("pre", "code") and (before or not _is_named(element, _ONE_COMMENT)):
            before += weights.prose[element] - sum(weights.prose[child] for child in element)
            pending += reversed(element)


def _is_named(element: Any, words: re.Pattern[str]) -> bool:
    """By its class or its id. A section's id is made from its heading, which may be "Related work"."""
    is_headed = len(element) and element[0].tag in HEADINGS
    is_own_id = (
        is_headed and _name_words(element.get("id", "")).split() == _name_words(element[0].text_content()).split()
    )
    names = (
        _name_words(own) for own in f"{element.get('class', '')} {'' if is_own_id else element.get('id', '')}".split()
    )
    return any(words.search(name) and not _STATE.match(name) for name in names)


def _name_words(name: str) -> str:
    return " ".join(_NAME_WORD.findall(name)).lower()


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
    if element.tag not in _INLINE_TAGS and _is_named(element, _SITE_WORDS):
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
