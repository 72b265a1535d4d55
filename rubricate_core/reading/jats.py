"""JATS, the XML of PubMed Central and most publishers."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from rubricate_core.text.blocks import heading_text
from rubricate_core.text.records import Record, citation_fields, one_line

from .abstracts import as_label, join_parts, plain_abstract
from .composing import Composer, laid_out, marked_cell
from .formulas import join_runs
from .source import Source
from .xml_elements import first_text, inline_runs, inline_text, raw_text, read_elements, root_name

_RECORD_TAGS = ("article", "book-part-wrapper")
# HTML has an <article> too.
_OPENING = re.compile(
    r"<(?:article|book-part-wrapper)[\s>][^<]*(?:<[?!][^<]*)*<(?:front|processing-meta|body|book-meta)\b"
)
_BLOCKS = {"p", "sec", "list", "list-item", "disp-quote", "boxed-text", "caption", "def-item", "statement", "fig"}
_BLOCKS |= {"table-wrap", "table-wrap-foot", "title", "def-list", "speech", "supplementary-material", "fn"}
_BLOCKS |= {"table", "preformat", "code", "fig-group", "table-wrap-group", "app-group"}
# The parts that have a heading, each with the one that publishers print if it has none.
_PARTS = {"sec": "", "app": "Appendix", "ack": "Acknowledgements", "notes": "Notes", "glossary": "Glossary"}
_PARTS |= {"fn-group": "Notes", "bio": "Biography"}
_BLOCKS |= set(_PARTS)
_TITLED = (*_PARTS, "abstract", "trans-abstract")


def begins(source: Source) -> bool:
    return root_name(source).lower() not in ("", "html", "p", "div") and _OPENING.search(source.head) is not None


def read(source: Source) -> Iterator[Record]:
    for article, error in read_elements(source, _RECORD_TAGS):
        meta = next((found for tag in ("article-meta", "book-part-meta") for found in article.iter(tag)), article)
        ids = {kind: first_text(meta, f"article-id[@pub-id-type='{kind}']") for kind in ("pmid", "pmc", "pmcid", "doi")}
        id_ = next(filter(None, ids.values()), first_text(meta, "article-id", "book-part-id"))
        title = first_text(meta, "title-group/article-title", "title-group/title", ".//article-title")
        authors = [
            own for own in meta.findall("contrib-group/contrib") if own.get("contrib-type", "author") == "author"
        ]
        fields = citation_fields(
            list(map(_author, authors)),
            first_text(meta, "pub-date/year"),
            first_text(article, ".//journal-title"),
            ids["doi"],
            ids["pmid"],
        )
        body = Composer()
        if not error:
            for path in ("body", "book-part/body", "floats-group", "floats-wrap", "back", "book-part/back"):
                if path.endswith("back") and not body.blocks:  # thanks alone are no full text
                    break
                for part in article.findall(path):
                    _write(part, body)
        yield Record(id_, title, body.text, error, fields, body.blocks).with_abstract("" if error else _abstract(meta))


def _author(contributor: Element) -> str:
    if (group := contributor.find("collab")) is not None:  # its members may be listed inside it
        return one_line(
            "".join(
                [group.text or "", *(raw_text(own) * (own.tag != "contrib-group") + (own.tail or "") for own in group)]
            )
        )
    parts = (first_text(contributor, ".//surname"), first_text(contributor, ".//given-names"))
    return ", ".join(filter(None, parts)) or first_text(contributor, ".//string-name")


def _abstract(meta: Element) -> str:
    # One with a type is a teaser or a lay summary.
    abstracts = sorted(meta.findall(".//abstract"), key=lambda abstract: "abstract-type" in abstract.attrib)
    for abstract in [*abstracts, *meta.findall("trans-abstract")]:
        _write(abstract, composer := Composer())
        text, blocks = composer.text, [block for block in composer.blocks if block.level != 1]
        if any(block.kind != "heading" for block in blocks):
            parts = (
                as_label(heading_text(text, block)) if block.level else text[block.start : block.end]
                for block in blocks
            )
            return plain_abstract(join_parts(filter(None, parts)))
    return ""


def _write(element: Element, composer: Composer, depth: int = 1) -> None:
    if element.find("title") is None:
        composer.heading(depth, _PARTS.get(element.tag, ""))
    run = [(element.text or "", "")]
    for child in element:
        if child.tag == "title" and element.tag in _TITLED:
            composer.heading(depth, f"{join_runs(run)} {inline_text(child)}")  # after its number
            run = [(child.tail or "", "")]
        elif child.tag in _BLOCKS or (child.tag == "alternatives" and child.find("table") is not None):
            composer.paragraph(join_runs(run))
            _write_block(child, composer, depth)
            run = [(child.tail or "", "")]
        else:
            run += inline_runs(child)
    composer.paragraph(join_runs(run))


def _write_block(element: Element, composer: Composer, depth: int) -> None:
    if element.tag == "table":
        rows = (row for row in element.iter() if row.tag in ("tr", "row"))
        composer.table(laid_out([marked_cell(inline_text(cell), cell) for cell in row] for row in rows))
    elif element.tag in ("preformat", "code"):
        composer.code("".join(element.itertext()))
    elif element.tag == "list-item" and element.find(".//list") is None:
        composer.list_item(raw_text(element))
    else:
        _write(element, composer, depth + (element.tag in _PARTS))
