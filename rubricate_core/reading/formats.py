"""The table of input formats, and the choice of one for a file."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from rubricate_core.text.records import Record

from . import (
    bibtex,
    endnote,
    epub,
    html,
    jats,
    json_records,
    latex,
    mail,
    markdown,
    notebook,
    old_workbooks,
    opendocument,
    parquet,
    pdf,
    pubmed,
    rst,
    rtf,
    slides,
    subtitles,
    tables,
    tagged,
    timed_lines,
    word,
    workbook,
)
from .media import refuse_binary
from .options import InputError
from .source import Source
from .tagged_dialects import ENDNOTE_TAGGED, MEDLINE, OVID, REFWORKS, RIS, Dialect


@dataclass(frozen=True)
class Format:
    """
    Args:
        begins: Whether a file's content shows it to be of this format.
        suffixes: They settle the format of a document. That of an export they settle only where the content does not.
        is_document: A file is one text, as opposed to an export or a table of many.
    """

    name: str
    read: Callable[[Source], Iterator[Record]]
    begins: Callable[[Source], bool] = lambda _: False
    suffixes: tuple[str, ...] = ()
    is_document: bool = False
    is_binary: bool = False


def _tagged(name: str, dialect: Dialect) -> Format:
    return Format(name, partial(tagged.read, dialect=dialect), partial(tagged.begins, dialect=dialect))


def _read_as_document(source: Source) -> Iterator[Record]:
    """Any workbook or CSV, whatever its columns are called."""
    is_workbook = any(FORMATS[name].begins(source) for name in ("xlsx", "xls", "ods"))
    return (workbook if is_workbook else tables).read(source)


# In the order in which they are tried.
_TABLE = (
    Format("pdf", pdf.read, pdf.begins, (".pdf",), is_document=True, is_binary=True),
    Format("docx", word.read, word.begins, (".docx", ".docm", ".dotx"), is_document=True, is_binary=True),
    Format("pptx", slides.read, slides.begins, (".pptx", ".pptm"), is_document=True, is_binary=True),
    Format("epub", epub.read, epub.begins, (".epub",), is_document=True, is_binary=True),
    Format("odt", opendocument.read, opendocument.begins, (".odt",), is_document=True, is_binary=True),
    Format("rtf", rtf.read, rtf.begins, is_document=True, is_binary=True),
    # Each of its parts has an encoding of its own.
    Format("mbox", mail.read_mailbox, mail.begins_mailbox, is_binary=True),
    Format("eml", mail.read, mail.begins, (".eml", ".mht", ".mhtml"), is_document=True, is_binary=True),
    Format("ipynb", notebook.read, suffixes=(".ipynb",), is_document=True),
    Format("tex", latex.read, latex.begins, (".tex", ".latex", ".ltx"), is_document=True),
    Format("xlsx", workbook.read, workbook.begins, is_binary=True),
    Format("xls", workbook.read, old_workbooks.begins_xls, is_binary=True),
    Format("ods", workbook.read, old_workbooks.begins_ods, is_binary=True),
    Format("parquet", parquet.read, parquet.begins, is_binary=True),
    Format("jsonl", json_records.read_lines, json_records.begins_lines, (".jsonl", ".ndjson")),
    Format("json", json_records.read, json_records.begins, (".json",)),
    Format("pubmed", pubmed.read, pubmed.begins),
    Format("jats", jats.read, jats.begins, (".nxml",)),
    Format("endnote", endnote.read, endnote.begins),
    Format("html", html.read, html.begins, (".html", ".htm", ".xhtml"), is_document=True),
    Format("vtt", subtitles.read_vtt, subtitles.begins_vtt, (".vtt",), is_document=True),
    Format("srt", subtitles.read_srt, subtitles.begins_srt, (".srt",), is_document=True),
    Format("timed", timed_lines.read, timed_lines.begins, (".sbv",), is_document=True),
    # Tried twice, since a cell may hold BibTeX or RIS.
    Format("csv", tables.read, tables.begins_with_header),
    Format("bibtex", bibtex.read, bibtex.begins, (".bib",)),
    _tagged("ovid", OVID),
    _tagged("ris", RIS),
    _tagged("medline", MEDLINE),
    Format("wos", tagged.read_web_of_science, tagged.begins_web_of_science),
    _tagged("refworks", REFWORKS),
    _tagged("enw", ENDNOTE_TAGGED),
    Format("csv", tables.read, tables.begins),
    Format("tsv", partial(tables.read, delimiters="\t")),
    Format("table", _read_as_document),
    Format("rst", rst.read, suffixes=(".rst", ".rest"), is_document=True),
    Format("markdown", markdown.read_markdown, suffixes=(".md", ".markdown", ".mdx", ".rmd", ".qmd"), is_document=True),
    Format("text", markdown.read_text, is_document=True),
)
FORMATS = {entry.name: entry for entry in _TABLE}
DOCUMENT_SUFFIXES = frozenset(suffix for entry in _TABLE if entry.is_document for suffix in entry.suffixes)
INPUT_FORMATS = tuple(sorted(FORMATS))

_ADVICE = f" The formats are: {', '.join(INPUT_FORMATS)}."
_TEXT_SUFFIXES = {".txt", ".csv", ".tsv", ".xlsx", ".xls", ".ods", ".doc", ".ris", ".xml", ".parquet"}.union(
    *(entry.suffixes for entry in _TABLE)
)
_XML_ROOT = re.compile(r"\s*<\?xml.*?<([A-Za-z_][\w:.-]*)", re.DOTALL)


def choose_format(source: Source) -> Format:
    """Prose, unless the file's name or its content shows otherwise."""
    if source.options.input_format:
        return FORMATS[source.options.input_format]
    if binary := next((entry for entry in _TABLE if entry.is_binary and entry.begins(source)), None):
        return binary
    refuse_binary(source, _ADVICE, source.suffix in _TEXT_SUFFIXES)
    if source.suffix in FORMATS["eml"].suffixes:
        return FORMATS["eml"]
    # A failed download saved as .pdf is whatever its content says.
    named = next((entry for entry in _TABLE if source.suffix in entry.suffixes and not entry.is_binary), None)
    if named and named.is_document:
        return named
    if found := next((entry for entry in _TABLE if not entry.is_binary and entry.begins(source)), named):
        return found
    if root := _XML_ROOT.match(source.head):
        raise InputError(
            f"{source.name} is XML that starts with <{root[1]}>, and is neither PubMed's, EndNote's nor JATS.{_ADVICE}"
        )
    return next((entry for entry in _TABLE if source.suffix in entry.suffixes), FORMATS["text"])
