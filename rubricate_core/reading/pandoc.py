"""OpenDocument, RTF and LaTeX, which Pandoc turns into HTML. It may read no other file."""

import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from rubricate_core.text.records import Record

from .archives import has_member, open_archive
from .composing import Composer
from .html import write_html
from .options import InputError
from .prose import document_record
from .source import Source

_INSTALL = 'pip install "rubricate[pandoc]", or in a clone: pip install ".[pandoc]"'
_TEMPLATE = """<title>$title$</title>$if(title)$<h1>$title$</h1>$endif$$for(author)$<p>$author$</p>$endfor$
$if(abstract)$<h2>Abstract</h2>$abstract$$endif$$body$"""
# A macro that calls itself would run for ever.
_MOST_SECONDS, _MOST_MEMORY = 120, "2g"
_LATEX_START = re.compile(
    r"(?:\s*(?:%|\\(?:PassOptions|RequirePackage|pdfoutput)).*\n)*+\s*\\document(?:class|style)\b"
)
_NOT_LOADED = re.compile(r"Could not load include file (\S+)")


def begins_odt(source: Source) -> bool:
    return has_member(source, b"mimetype") and b"opendocument.text" in source.head_bytes[:200]


def begins_rtf(source: Source) -> bool:
    return source.head_bytes.startswith(b"{\\rtf")


def begins_latex(source: Source) -> bool:
    return _LATEX_START.match(source.head) is not None


def read_odt(source: Source) -> Iterator[Record]:
    with open_archive(source, "OpenDocument text") as file:
        file.seek(0)
        data = file.read()
    yield _converted(source, data, "odt")


def read_rtf(source: Source) -> Iterator[Record]:
    yield _converted(source, source.all_bytes(), "rtf")


def read_latex(source: Source) -> Iterator[Record]:
    yield _converted(source, source.read_all().encode(errors="replace"), "latex")


def _converted(source: Source, data: bytes, kind: str) -> Record:
    try:
        import pypandoc

        program = pypandoc.get_pandoc_path()
    except (ImportError, OSError):
        raise InputError(f"{source.name} needs Pandoc to be read: {_INSTALL}") from None
    with tempfile.TemporaryDirectory() as folder:
        (template := Path(folder, "page.html")).write_text(_TEMPLATE, encoding="utf-8")
        limits = ["+RTS", f"-M{_MOST_MEMORY}", "-RTS", "--sandbox"]
        command = [program, *limits, "--from", kind, "--to", "html5", "--mathml", "--wrap=none", "--template", template]
        # Under a title, the sections are of the second level.
        command += ["--shift-heading-level-by=1"] * (kind == "latex")
        try:
            done = subprocess.run(command, input=data, capture_output=True, timeout=_MOST_SECONDS, cwd=folder)
        except subprocess.TimeoutExpired:
            raise InputError(f"{source.name} takes Pandoc over {_MOST_SECONDS} seconds.") from None
    complaint = done.stderr.decode(errors="replace")
    if done.returncode:
        raise InputError(f"{source.name} cannot be read as {kind} ({' '.join(complaint.split())[:300]}).")
    if others := [name for name in _NOT_LOADED.findall(complaint) if not name.endswith((".sty", ".cls"))]:
        source.notify(f"the files that it includes are not read with it: {', '.join(others)}.")
    title = write_html(composer := Composer(), done.stdout.decode())
    return document_record(source, composer.text, composer.blocks, re.sub("<[^<>]*>", "", title))
