"""An exported abstract as plain text."""

import re
from collections.abc import Iterable
from html import unescape
from html.entities import html5
from xml.etree.ElementTree import ParseError, fromstring

from rubricate_core.text.records import one_line

from .formulas import join_runs, math_text

_MISSING = r"nan|n/?a|null|none|no abstract(?: is)?(?: available| provided| found)?|abstract (?:not |un)available"
_PLACEHOLDER = re.compile(rf"[\W_]*(?:{_MISSING})?[\W_]*", re.IGNORECASE)
_LONGEST_PLACEHOLDER = 40

# An HTML parser would take "a<b and c>d" for a tag, so attributes must have values here.
_TAG = re.compile(
    r"""<(?P<closes>/?)(?P<prefix>[A-Za-z]\w{0,9}:)?(?P<name>[A-Za-z][\w-]{0,30})"""
    r"""(?P<attributes>(?:\s+[\w:-]+=(?:"[^"<]*"|'[^'<]*'|[^\s"'<>]+))*+)\s*/?>"""
)
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|(\w{2,32}));")
_LABEL = re.compile(r"""\bLabel=["']([^"']*)""")
_HEADING_TAGS = {"h1", "h2", "h3", "h4", "h5", "h6", "title", "st", "section-title"}
_BLOCK_TAGS = {"p", "sec", "div", "br", "li", "ul", "ol", "tr", "list", "list-item", "para", "abstracttext"}
_BLOCK_TAGS |= {"copyrightinformation", "abstract", "section", "break", "simple-para", "hr"}
_CELL_TAGS = {"td", "th", "label"}
_INLINE_TAGS = {"i", "b", "u", "em", "strong", "sub", "sup", "inf", "span", "italic", "bold", "scp", "sc", "img"}
_PLACES = {"sup": "sup", "sub": "sub", "inf": "sub"}
_MATH = re.compile(r"<(\w+:|)math\b[^<>]*>.{0,5000}?</\1math>", re.DOTALL)
_KNOWN_TAGS = _HEADING_TAGS | _BLOCK_TAGS | _CELL_TAGS | _INLINE_TAGS


def plain_abstract(text: str) -> str:
    """Without markup, and blank in place of `NaN` or `[No abstract available]`."""
    text = _without_markup(text)
    stripped = text.strip()
    return "" if len(stripped) <= _LONGEST_PLACEHOLDER and _PLACEHOLDER.fullmatch(stripped) else text


def plain_title(text: str) -> str:
    return one_line(_without_markup(text))


def join_parts(parts: Iterable[str]) -> str:
    """A part without a full stop gets a line break, which ends its sentence."""
    return "".join(part + (" " if part.endswith((".", "!", "?", ":")) else "\n\n") for part in parts).strip()


def as_label(heading: str) -> str:
    """A heading within an abstract, as MEDLINE writes it. "Abstract" itself says nothing."""
    label = one_line(heading).rstrip(" .:")
    return "" if label.casefold() in ("", "abstract", "unlabelled") else f"{label}:"


def _without_markup(text: str) -> str:
    # Some exports escape their markup, and some do so twice.
    for _ in range(2):
        if "&" in text:
            text = _ENTITY.sub(
                lambda found: found[0] if found[1] and f"{found[1]};" not in html5 else unescape(found[0]), text
            )
    if "math>" in text:
        text = _MATH.sub(_formula, text)
    tags = list(_TAG.finditer(text)) if "<" in text else []
    closed = {tag["name"].lower() for tag in tags if tag["closes"]}
    tags = [tag for tag in tags if tag["prefix"] or tag["name"].lower() in _KNOWN_TAGS or tag["name"].lower() in closed]
    if not tags:
        return text
    parts: list[str] = []
    run, position, place = list[tuple[str, str]](), 0, ""
    for tag in tags:
        run.append((text[position : tag.start()], place))
        name, position = tag["name"].lower(), tag.end()
        if name in _HEADING_TAGS or name in _BLOCK_TAGS:
            parts.append((as_label if name in _HEADING_TAGS and tag["closes"] else one_line)(join_runs(run)))
            parts += map(as_label, _LABEL.findall(tag["attributes"]))
            run = []
        elif name in _CELL_TAGS:
            run.append((" ", ""))
        elif name in _PLACES:
            place = "" if tag["closes"] else _PLACES[name]
    return join_parts(filter(None, [*parts, one_line(join_runs([*run, (text[position:], "")]))]))


def _formula(found: re.Match[str]) -> str:
    try:
        text = math_text(fromstring(re.sub(r"(?<=[</])\w+:|\s[\w:]*xmlns[\w:]*=\"[^\"]*\"", "", found[0])))
    except (ParseError, RecursionError):
        return found[0]
    return f" {text}" if "mfrac" in found[0] else text
