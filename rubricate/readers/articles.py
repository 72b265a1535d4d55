"""PubMed XML and JATS."""

from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element

from .records import ReadOptions, Record, one_line, without_placeholder
from .streams import TextStream
from .xml_elements import read_elements

PUBMED_TAGS = ("PubmedArticle", "PubmedBookArticle")
JATS_TAGS = ("article", "book-part-wrapper")

_BLOCKS = {"p", "sec", "list", "list-item", "disp-quote", "boxed-text", "caption", "def-item", "statement", "fig"}
_BLOCKS |= {"table-wrap", "title", "def-list", "speech", "preformat", "supplementary-material", "AbstractText"}
# Neither prose nor part of a sentence.
_SKIPPED = {"annotation", "annotation-xml", "object-id", "table", "graphic", "media", "ref-list", "alt-text"}


def read_pubmed(text: TextStream, options: ReadOptions) -> Iterator[Record]:
    for article, error in read_elements(text, PUBMED_TAGS, options):
        title = _first_text(article, ".//ArticleTitle", ".//VernacularTitle", ".//BookTitle")
        # Translations come last.
        others = sorted(article.iter("OtherAbstract"), key=lambda other: other.get("Language", "eng") != "eng")
        abstract = "" if error else next(filter(None, map(_pubmed_abstract, [*article.iter("Abstract"), *others])), "")
        yield Record(_first_text(article, ".//PMID"), title, abstract, error)


def _pubmed_abstract(abstract: Element) -> str:
    """With each part's label before it, as MEDLINE writes the same record."""
    parts = []
    for part in abstract.iter("AbstractText"):
        label, body = part.get("Label", "").strip(" :"), without_placeholder(_inline_text(part))
        if body:
            parts.append(f"{label}: {body}" if label and label.upper() != "UNLABELLED" else body)
    return _join_parts(parts)


def _join_parts(parts: Iterable[str]) -> str:
    """A part without a full stop gets a line break, which ends its sentence."""
    return "".join(part + (" " if part.endswith((".", "!", "?", ":")) else "\n\n") for part in parts).strip()


def read_jats(text: TextStream, options: ReadOptions) -> Iterator[Record]:
    for article, error in read_elements(text, JATS_TAGS, options):
        meta = next((found for tag in ("article-meta", "book-part-meta") for found in article.iter(tag)), article)
        id_paths = (f"article-id[@pub-id-type='{kind}']" for kind in ("pmid", "pmc", "pmcid", "doi"))
        id_ = _first_text(meta, *id_paths, "article-id", "book-part-id")
        title = _first_text(meta, "title-group/article-title", "title-group/title", ".//article-title")
        content = "" if error else (options.full_text and _jats_body(article)) or _jats_abstract(meta)
        yield Record(id_, title, content, error)


def _jats_abstract(meta: Element) -> str:
    # One with a type is a teaser or a lay summary.
    abstracts = sorted(meta.findall(".//abstract"), key=lambda abstract: "abstract-type" in abstract.attrib)
    for abstract in [*abstracts, *meta.findall("trans-abstract")]:
        paragraphs = [(level, text) for level, text in _paragraphs(abstract) if level != 1]
        if any(level == 0 for level, _ in paragraphs):
            return without_placeholder(
                _join_parts(f"{text.rstrip(' .:')}:" if level else text for level, text in paragraphs)
            )
    return ""


def _jats_body(article: Element) -> str:
    """Its section titles are written as Markdown headings."""
    body = next((found for path in ("body", "book-part/body") for found in article.findall(path)), Element("body"))
    return "\n\n".join(f"{'#' * min(level, 6)} {text}".lstrip() for level, text in _paragraphs(body))


def _paragraphs(element: Element, depth: int = 1) -> Iterator[tuple[int, str]]:
    """Each paragraph, with its level if it is a section's title and otherwise 0."""
    run = [element.text or ""]
    for child in element:
        if child.tag in _BLOCKS:
            is_heading = child.tag == "title" and element.tag in ("sec", "abstract", "trans-abstract")
            if is_heading and element.find("label") is not None:  # its number
                run.append(f" {_inline_text(child)}")
                yield from _filled(depth, "".join(run))
            else:
                yield from _filled(0, "".join(run))
                yield from (
                    _filled(depth, _inline_text(child))
                    if is_heading
                    else _paragraphs(child, depth + (child.tag == "sec"))
                )
            run = []
        else:
            run.append(_raw_text(child))
        run.append(child.tail or "")
    yield from _filled(0, "".join(run))


def _filled(level: int, text: str) -> list[tuple[int, str]]:
    return [(level, one_line(text))] if text.strip() else []


def _first_text(element: Element, *paths: str) -> str:
    return next(filter(None, (_inline_text(found) for path in paths for found in element.findall(path)[:1])), "")


def _inline_text(element: Element) -> str:
    return one_line(_raw_text(element))


def _raw_text(element: Element, in_math: bool = False) -> str:
    """All the text, in italics, subscripts and MathML too."""
    if element.tag in _SKIPPED:
        return ""
    if element.tag == "alternatives" and (math := element.find("math")) is not None:
        return _raw_text(math)
    in_math = in_math or element.tag == "math"
    parts = [element.text or ""]
    for child in element:
        parts += [_raw_text(child, in_math), child.tail or ""]
    if element.tag == "tex-math":
        return "".join(parts).rpartition(r"\begin{document}")[2].partition(r"\end{document}")[0]
    # The white space between MathML's elements is only layout.
    text = "".join(part for part in parts if not (in_math and part.isspace()))
    return f" {text} " if element.tag in _BLOCKS or element.tag in ("break", "br", "label") else text
