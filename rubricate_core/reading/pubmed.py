"""PubMed XML."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from rubricate_core.text.records import Record, citation_fields

from .abstracts import as_label, join_parts, plain_abstract
from .source import Source
from .xml_elements import first_text, inline_text, read_elements, root_name

_RECORD_TAGS = ("PubmedArticle", "PubmedBookArticle")
_OPENING = re.compile(r"<Pubmed(?:Book)?Article(?:Set)?[\s>/]")


def begins(source: Source) -> bool:
    return root_name(source).lower() not in ("", "html", "p", "div") and _OPENING.search(source.head) is not None


def read(source: Source) -> Iterator[Record]:
    for article, error in read_elements(source, (*_RECORD_TAGS, "DeleteCitation")):
        if article.tag == "DeleteCitation" and not error:
            source.notify(f"it lists {len(article)} deleted citations, which have no text and are skipped.")
            continue
        title = first_text(article, ".//ArticleTitle", ".//VernacularTitle", ".//BookTitle")
        # Translations come last.
        others = sorted(article.iter("OtherAbstract"), key=lambda other: other.get("Language", "eng") != "eng")
        abstract = "" if error else next(filter(None, map(_abstract, [*article.iter("Abstract"), *others])), "")
        pmid = first_text(article, ".//PMID")
        fields = citation_fields(
            list(map(_author, article.iter("Author"))),
            first_text(article, ".//PubDate/Year", ".//PubDate/MedlineDate"),
            first_text(article, ".//Journal/Title"),
            first_text(article, ".//ELocationID[@EIdType='doi']", "*/ArticleIdList/ArticleId[@IdType='doi']"),
            pmid,
        )
        yield Record(pmid, title, abstract, error, fields)


def _author(author: Element) -> str:
    return ", ".join(filter(None, map(author.findtext, ("LastName", "ForeName")))) or first_text(
        author, "CollectiveName"
    )


def _abstract(abstract: Element) -> str:
    """With each part's label before it, as MEDLINE writes the same record."""
    parts = ((part.get("Label", ""), plain_abstract(inline_text(part))) for part in abstract.iter("AbstractText"))
    return join_parts(f"{as_label(label)} {body}".lstrip() for label, body in parts if body)
