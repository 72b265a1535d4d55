"""The functions of the HTTP API, which are the MCP tools too. Their docstrings are what an assistant reads."""

import base64
import binascii
import json
import secrets
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import gradio as gr

from .jobs import PASTED, Upload, run_job
from .shelf import KEPT_SECONDS, outlines


@contextmanager
def shown_errors() -> Iterator[None]:
    """Gradio hides any other kind from the caller."""
    try:
        yield
    except (OSError, TypeError, ValueError) as error:
        raise gr.Error(str(error).replace("<", "‹"), print_exception=False) from error


def _uploads(text: str | None, file_name: str | None, file_base64: str | None) -> list[Upload]:
    try:
        files = (
            [(file_name or "upload", base64.b64decode("".join(file_base64.split()), validate=True))]
            if file_base64
            else []
        )
    except binascii.Error as error:
        raise ValueError(
            f"file_base64 must be the file's content in Base64 ({error}). No path or URL is read."
        ) from error
    return files + (
        [(PASTED if files else file_name or PASTED, text.encode(errors="replace"))] if text and text.strip() else []
    )


def _results(job: str, uploads: tuple[str, str, str], labels: str | None = "") -> list[dict[str, Any]]:
    with shown_errors():
        return json.loads(run_job(job, _uploads(*uploads), labels or "").written("json"))


def _as_json(value: Any) -> str:
    """Gradio would give an assistant Python's own spelling of anything but a string."""
    return json.dumps(value, ensure_ascii=False)


_INPUTS = """
    Args:
        text: The document itself. Paths and URLs are not read.
        file_name: The name of the file, whose ending helps to tell its format.
        file_base64: In place of text, the content of a file in Base64, such as a PDF, a Word file or subtitles.
"""


def _with_inputs(function: Any) -> Any:
    summary, _, more = function.__doc__.partition("\n")
    function.__doc__ = f"{summary}\n{_INPUTS}{textwrap.indent(textwrap.dedent(more).strip(), ' ' * 8)}"
    return function


@_with_inputs
def outline(text: str = "", file_name: str = "", file_base64: str = "") -> str:
    """List a long document's sections with their titles, without their text. Then call read_section for one."""
    return _as_json({"documents": list(map(_outlined, _results("sections", (text, file_name, file_base64))))})


def _outlined(record: dict[str, Any]) -> dict[str, Any]:
    shown = ("title", "path", "start", "end", "pages", "seconds")
    entries = [
        {"number": number, **{key: section[key] for key in shown if key in section}}
        for number, section in enumerate(record["sections"], start=1)
    ]
    outlines.put(key := secrets.token_urlsafe(12), record["sections"], entries[-1]["end"] if entries else 0)
    return {**record, "sections": entries, "document": key}


def read_section(document: str, number: int) -> str:
    """Give the text of one section of a document that outline has listed.

    Args:
        document: The key that outline gave for the document.
        number: The section's number in the outline, from 1.
    """
    with shown_errors():
        if (kept := outlines.get(document)) is None:
            raise ValueError(
                f"An outline is kept for {KEPT_SECONDS // 60} minutes, and this one is not. Ask for it again."
            )
        if not 1 <= int(number) <= len(kept):
            raise ValueError(f"The document has the sections 1 to {len(kept)}.")
    return _as_json(kept[int(number) - 1])


@_with_inputs
def sections(text: str = "", file_name: str = "", file_base64: str = "", labels: str = "") -> str:
    """Split a document into titled sections, with their text.

    labels: Optional names for the sections, with commas between.
    """
    return _as_json({"documents": _results("sections", (text, file_name, file_base64), labels)})


@_with_inputs
def chapters(text: str = "", file_name: str = "", file_base64: str = "") -> str:
    """Give a recording's subtitles or timed transcript chapters, each with a title and its start in seconds."""
    return _as_json({"documents": _results("chapters", (text, file_name, file_base64))})


@_with_inputs
def roles(text: str = "", file_name: str = "", file_base64: str = "") -> str:
    """Label each sentence of a scientific abstract, or of an export of abstracts, as background, methods and so on."""
    return _as_json({"documents": _results("roles", (text, file_name, file_base64))})


@_with_inputs
def find(
    text: str = "", file_name: str = "", file_base64: str = "", labels: str = "", is_contract: bool = False
) -> str:
    """Say where a document answers each label or question, in its own words: found, unsure or absent.

    labels: Names or questions, one a line.
    is_contract: Use the model that knows 26 kinds of clause. Without labels, it looks for all of them.
    """
    return _as_json(
        {"documents": _results("clauses" if is_contract else "find", (text, file_name, file_base64), labels)}
    )


TOOLS = (outline, read_section, sections, chapters, roles, find)
