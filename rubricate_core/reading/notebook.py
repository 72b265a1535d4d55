"""Jupyter notebooks: their Markdown, their code, and what the code printed."""

import json
import re
from collections.abc import Iterator
from typing import Any

from rubricate_core.text.document import Document
from rubricate_core.text.records import Record

from .composing import Composer
from .options import InputError
from .prose import document_record
from .source import Source

_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_INLINE_PICTURE = re.compile(r"data:[\w/+.-]+;base64,[A-Za-z0-9+/=\s]+")


def is_notebook(value: Any) -> bool:
    return isinstance(value, dict) and "nbformat" in value and ("cells" in value or "worksheets" in value)


def read(source: Source) -> Iterator[Record]:
    try:
        notebook = json.loads(source.all_bytes())  # most of it may be pictures, so its size is not the record's
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source.name} is no notebook, or a damaged one ({error}).") from error
    yield notebook_record(source, notebook)


def notebook_record(source: Source, notebook: Any) -> Record:
    composer = Composer()
    try:
        # Version 3 had worksheets, and cells that are headings.
        for cell in (cell for sheet in notebook.get("worksheets", [notebook]) for cell in sheet["cells"]):
            text = "".join(cell.get("source", cell.get("input", "")))
            if cell["cell_type"] == "code":
                for own in (text, *map(_printed, cell.get("outputs", ()))):
                    composer.code(own)
            elif cell["cell_type"] == "heading":
                composer.heading(cell.get("level", 1), text)
            else:
                composer.include(Document(_INLINE_PICTURE.sub("", text)))
    except (AttributeError, KeyError, TypeError) as error:
        raise InputError(f"{source.name} is no notebook, or a damaged one ({error!r}).") from error
    return document_record(source, composer.text, composer.blocks)


def _printed(output: dict[str, Any]) -> str:
    data = output.get("data", {})
    if any(kind.startswith("image/") for kind in data):  # its text is only the picture's class
        return ""
    error = f"{output['ename']}: {output.get('evalue', '')}" if "ename" in output else ""
    return _COLOUR.sub("", "".join(output.get("text") or data.get("text/plain") or error))
