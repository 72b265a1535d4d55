"""Jupyter notebooks: their Markdown, their code, and what the code printed."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from rubricate_core.text.document import Document
from rubricate_core.text.records import Record

from .composing import Composer
from .html import write_html
from .markdown import without_embedded_data
from .options import InputError
from .prose import document_record
from .source import Source

_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_OBJECT_NAME = re.compile(r"<[^<>]*>")
# A progress bar draws each frame over the last.
_OVERDRAWN = re.compile(r"^[^\n]*\r(?=[^\r\n])", re.MULTILINE)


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
                composer.code(text)
                _write_outputs(composer, cell.get("outputs", ()))
            elif cell["cell_type"] == "heading":
                composer.heading(cell.get("level", 1), text)
            else:
                composer.include(Document(without_embedded_data(text)))
    except (AttributeError, KeyError, TypeError) as error:
        raise InputError(f"{source.name} is no notebook, or a damaged one ({error!r}).") from error
    return document_record(source, composer.text, composer.blocks)


def _write_outputs(composer: Composer, outputs: Iterable[dict[str, Any]]) -> None:
    for stream, group in groupby(outputs, key=lambda output: output.get("name") or output.get("stream")):
        if stream:  # what one stream printed may be stored in several pieces
            composer.code(_as_shown("".join(piece for output in group for piece in output.get("text", ""))))
            continue
        for output in group:
            data = {kind: "".join(parts) for kind, parts in output.get("data", {}).items() if kind.startswith("text/")}
            plain = data.get("text/plain", "".join(output.get("text", "")))
            is_name = not plain or _OBJECT_NAME.fullmatch(plain)
            if "ename" in output:
                composer.code(_as_shown(f"{output['ename']}: {output.get('evalue', '')}"))
            elif "text/markdown" in data:
                composer.include(Document(without_embedded_data(data["text/markdown"])))
            elif is_name and "text/html" in data:
                write_html(composer, data["text/html"])
            elif is_name and "text/latex" in data:
                composer.code(data["text/latex"])
            elif not (is_name and output.get("data", {}).keys() - {"text/plain"}):  # a picture's text is its class
                composer.code(_as_shown(plain))


def _as_shown(printed: str) -> str:
    lines = _OVERDRAWN.sub("", _COLOUR.sub("", printed)).replace("\r", "").split("\n")
    return "\n".join(_rubbed_out(line) if "\b" in line else line for line in lines)


def _rubbed_out(line: str) -> str:
    kept: list[str] = []
    for character in line:
        kept[len(kept) - (character == "\b") :] = character.strip("\b")
    return "".join(kept)
