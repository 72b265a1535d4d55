"""Any document that can be read, as an article: its headings are the supervision, and leave the text."""

import logging
from collections.abc import Iterator
from pathlib import Path

from rubricate_core.reading import InputError, ReadOptions, Record, read_records
from rubricate_core.text.blocks import HeadingPath, heading_text
from rubricate_core.text.markdown_blocks import front_matter_end

from ..schema import HEADING_SEPARATOR, CorpusError, Row
from .rows import join_sections, storable

logger = logging.getLogger(__name__)


def read_headed_documents(path: Path, id_: str, is_alone: bool) -> Iterator[Row]:
    """In a folder, a file that cannot be read is reported and left out."""
    try:
        records = list(read_records(path, ReadOptions(full_text=True)))
    except InputError as error:
        records = [Record(error=str(error))]
    for record in records:
        if record.error and is_alone:
            raise CorpusError(record.error)
        if record.error:
            logger.warning("Left out: %s", record.error)
        elif (article := _article(record, f"{id_}#{record.id}" if records[1:] else id_, path))["sections"]:
            yield article


def _article(record: Record, id_: str, file: Path) -> Row:
    """A lone top heading above all others is the title. Text before any section has no heading."""
    text = record.document.text
    headings = [block for block in record.document.blocks if block.kind == "heading"]
    has_title = (
        len(headings) > 1 and headings[0].level == 1 and all((heading.level or 1) > 1 for heading in headings[1:])
    )
    ends = [*(heading.start for heading in headings), len(text)]
    parts, path = [("", text[front_matter_end(text) : ends[0]])], HeadingPath()
    for index, heading in enumerate(headings):
        names = [] if has_title and index == 0 else path.enter(heading.level or 1, heading_text(text, heading))
        parts.append((HEADING_SEPARATOR.join(names), text[heading.end : ends[index + 1]]))
    title = heading_text(text, headings[0]) if has_title else file.name.removesuffix(".gz").rsplit(".", 1)[0]
    return join_sections(
        id_, storable(title), ((storable(name), storable(body.strip())) for name, body in parts), "\n\n"
    )
