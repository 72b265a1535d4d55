"""EndNote XML, which Mendeley and Zotero write too."""

import re
from collections.abc import Iterator

from rubricate_core.text.records import Record, citation_fields

from .abstracts import plain_abstract, plain_title
from .source import Source
from .xml_elements import first_text, inline_text, read_elements, root_name

_OPENING = re.compile(r"<records>\s*(?:<record[\s>]|</records>)")


def begins(source: Source) -> bool:
    return root_name(source) in ("xml", "records") and _OPENING.search(source.head) is not None


def read(source: Source) -> Iterator[Record]:
    for record, error in read_elements(source, ("record",)):
        fields = citation_fields(
            list(map(inline_text, record.findall("contributors/authors/author"))),
            first_text(record, "dates/year", "dates"),
            first_text(record, "periodical/full-title", "titles/secondary-title"),
            first_text(record, "electronic-resource-num"),
        )
        id_ = first_text(record, "rec-number", "accession-num") or fields.get("doi", "")
        abstract = "" if error else plain_abstract(first_text(record, "abstract"))
        yield Record(id_, plain_title(first_text(record, "titles/title")), abstract, error, fields)
