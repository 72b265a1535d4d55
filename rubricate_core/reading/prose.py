"""What all documents share: a file is one record, which may have an abstract."""

import re
from collections.abc import Sequence

from rubricate_core.text.blocks import Block, heading_text
from rubricate_core.text.document import Document
from rubricate_core.text.paragraph_spans import is_closed
from rubricate_core.text.records import Record

from .source import Source

# A heading of its own, or one that runs in.
_ABSTRACT = re.compile(r"[\d.* ]{0,6}a ?b ?s ?t ?r ?a ?c ?t\** *(?:[:.—–-]+\**\s*|\n\s*|$)", re.IGNORECASE)
_AFTER_ABSTRACT = re.compile(r"\W*(?:key ?words|index terms)\b|(?:[\dI]\.? +)?introduction *(?:\n|$)", re.IGNORECASE)
_PART = re.compile(
    r"(?:(?:main|study|trial|principal|key|materials?|patients?) )?(?:and )?(?:background|introduction|context"
    r"|importance|objectives?|aims?|purpose|design|settings?|participants|patients|interventions?|outcomes?|methods?"
    r"|methodology|results?|findings|discussion|conclusions?|interpretation|significance|funding|registration"
    r"|summary|case presentation)(?:(?:,| and| &|/| measures) ?[\w ,]{0,30})?"
)
_LONGEST_UNMARKED_HEADING, _LONGEST_STRUCTURED = 60, 4500


def document_record(source: Source, text: str, blocks: Sequence[Block] | None, title: str = "") -> Record:
    return named_record(source.name, text, blocks, title)


def named_record(name: str, text: str, blocks: Sequence[Block] | None, title: str = "") -> Record:
    """The whole document, with its abstract if it has one."""
    document = Document(text, blocks)
    body = document.blocks
    # "1. Scope" is no title.
    if not title and body and body[0].kind == "heading" and body[0].heading:
        title = body[0].heading
    return Record(name, title, text, blocks=document.blocks).with_abstract(_abstract(document))


def _abstract(document: Document) -> str:
    text, blocks = document.text, document.blocks
    for index, block in enumerate(blocks):
        if block.kind == "heading" and _ABSTRACT.fullmatch(heading_text(text, block)):
            start = block.end
        elif block.kind == "paragraph" and (opening := _ABSTRACT.match(text, block.start, block.end)):
            start = opening.end()
        else:
            continue
        later = blocks[index + 1 :]
        own = _own_headings(text, start, later)
        ends = (after.start for after in later if after not in own and _ends_abstract(text, block, start, after))
        if abstract := text[start : next(ends, len(text))].strip():
            return abstract
    return ""


def _own_headings(text: str, start: int, later: Sequence[Block]) -> list[Block]:
    """Those of a structured abstract, which may be set like the paper's."""
    found: dict[str, Block] = {}
    for block in later:
        if block.kind != "heading":
            continue
        name = heading_text(text, block).rstrip(":. ").casefold()
        is_opening = name in ("introduction", "background")
        # Below any of the abstract's text, such a heading opens the paper itself.
        if not _PART.fullmatch(name) or name in found or (is_opening and text[start : block.start].strip()):
            break
        if block.start - start > _LONGEST_STRUCTURED:
            return []
        found[name] = block
    is_first = bool(found) and not text[start : min(block.start for block in found.values())].strip()
    concludes = len(found) > 1 and any(name.startswith(("conclusion", "interpretation")) for name in found)
    return list(found.values()) if is_first or concludes else []


def _ends_abstract(text: str, opening: Block, start: int, block: Block) -> bool:
    is_heading = block.kind == "heading"
    if is_heading and (opening.kind != "heading" or (block.level or 1) <= (opening.level or 1)):
        return True
    own = heading_text(text, block) if is_heading else text[block.start : block.end]
    if not text[start : min(block.start, start + 100)].strip():  # a structured abstract may open with "Introduction"
        return False
    is_bare_line = len(own) <= _LONGEST_UNMARKED_HEADING and not is_closed(own) and block.kind == "paragraph"
    return bool(_AFTER_ABSTRACT.match(own)) or (opening.kind != "heading" and is_bare_line and own[0].isdigit())
