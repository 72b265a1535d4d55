"""Plain text and Markdown, and what all documents share: a file is one record."""

import re
from collections.abc import Iterator, Sequence

from rubricate_core.text.blocks import Block, heading_text
from rubricate_core.text.document import Document
from rubricate_core.text.markdown_blocks import front_matter_end
from rubricate_core.text.paragraph_spans import is_closed
from rubricate_core.text.records import Record, one_line

from .source import Source

_TITLE_FIELD = re.compile(r"^title:[ \t]*(.+)", re.MULTILINE | re.IGNORECASE)
# A heading of its own, or one that runs in.
_ABSTRACT = re.compile(r"[\d.* ]{0,6}a ?b ?s ?t ?r ?a ?c ?t\** *(?:[:.—–-]+\**\s*|\n\s*|$)", re.IGNORECASE)
_AFTER_ABSTRACT = re.compile(r"\W*(?:key ?words|index terms)\b|(?:[\dI]\.? +)?introduction *(?:\n|$)", re.IGNORECASE)
_LONGEST_UNMARKED_HEADING = 60


def read(source: Source) -> Iterator[Record]:
    text = source.read_all()
    field = _TITLE_FIELD.search(text, 0, front_matter_end(text))
    yield document_record(source, text, None, one_line(field[1]).strip("\"'") if field else "")


def document_record(source: Source, text: str, blocks: Sequence[Block] | None, title: str = "") -> Record:
    """The whole document, with its abstract if it has one."""
    document = Document(text, blocks)
    body = [block for block in document.blocks[:2] if block.end > front_matter_end(text)]
    # "1. Scope" is no title.
    if not title and body and body[0].kind == "heading" and body[0].heading:
        title = body[0].heading
    return Record(source.name, title, text, blocks=document.blocks).with_abstract(_abstract(document))


def _abstract(document: Document) -> str:
    text, blocks = document.text, document.blocks
    for index, block in enumerate(blocks):
        if block.kind == "heading" and _ABSTRACT.fullmatch(heading_text(text, block)):
            start = block.end
        elif block.kind == "paragraph" and (opening := _ABSTRACT.match(text, block.start, block.end)):
            start = opening.end()
        else:
            continue
        ends = (after.start for after in blocks[index + 1 :] if _ends_abstract(text, block, start, after))
        if abstract := text[start : next(ends, len(text))].strip():
            return abstract
    return ""


def _ends_abstract(text: str, opening: Block, start: int, block: Block) -> bool:
    is_heading = block.kind == "heading"
    if is_heading and (opening.kind != "heading" or (block.level or 1) <= (opening.level or 1)):
        return True
    own = heading_text(text, block) if is_heading else text[block.start : block.end]
    if not text[start : min(block.start, start + 100)].strip():  # a structured abstract may open with "Introduction"
        return False
    is_bare_line = len(own) <= _LONGEST_UNMARKED_HEADING and not is_closed(own) and block.kind == "paragraph"
    return bool(_AFTER_ABSTRACT.match(own)) or (opening.kind != "heading" and is_bare_line and own[0].isdigit())
