"""Tell a file's format from how it starts."""

import json
import re
from pathlib import PurePath

from .articles import JATS_TAGS, PUBMED_TAGS
from .delimited import find_header
from .prose import FRONT_MATTER, MARKDOWN_HEADING
from .records import INPUT_FORMATS, InputError, ReadOptions

_BINARY_FORMATS = {
    b"%PDF": "a PDF file; save its text first, with pdftotext for one",
    b"\xd0\xcf\x11\xe0": "an old Excel or Word file; save it as xlsx or as text",
    b"\x89PNG": "a PNG image",
    b"\xff\xd8\xff": "a JPEG image",
    b"PAR1": "a Parquet file",
    b"BZh9": "a bzip2 file; unpack it first",
    b"\xfd7zXZ": "an xz file; unpack it first",
    b"{\\rtf": "an RTF file; save it as plain text",
}
_OTHER_EXPORTS = {
    re.compile(r"^@[A-Za-z]+ ?\{[^\s,]{0,200},", re.MULTILINE): "BibTeX; export it as RIS",
    re.compile(r"^%0 [A-Z]", re.MULTILINE): "EndNote's tagged format; export it as RIS",
}
_TAGGED_FORMATS = {
    "ris": re.compile(r"^[ \t]{0,8}TY[ \t]{0,8}-[ \t]{0,8}[A-Za-z]{0,20}[ \t]*$|^ER  -[ \t]*$", re.MULTILINE),
    "medline": re.compile(r"^PMID- ?\d+[ \t]*$", re.MULTILINE),
    "wos": re.compile(r"^(?:FN (?:Clarivate|Thomson|ISI).*|PT [A-Z]\s{1,8}(?:AU|TI) )", re.MULTILINE),
}
_JSON_START = re.compile(r'\{\s*["}]|\[\s*(?:\{|\]\s*$|"(?:[^"\\]|\\.)*+"\s*[,\]]|\[\s*[\[{"]|null\s*,)')
_XML_ELEMENT = re.compile(r"<([A-Za-z_][\w:.-]*)[\s>/]")
_XML_FORMATS = {
    "pubmed": re.compile(rf"<(?:{'|'.join(PUBMED_TAGS)}|PubmedArticleSet|PubmedBookArticleSet)[\s>/]"),
    "jats": re.compile(rf"<(?:{'|'.join(JATS_TAGS)})[\s>]"),
}
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0e-\x19]")
_SAMPLE_CHARS = 8192


def detect_binary_format(name: str, head: bytes) -> str | None:
    """`xlsx`, or `None` for what may be text."""
    for signature, description in _BINARY_FORMATS.items():
        if head.startswith(signature):
            raise _unknown(name, description)
    return "xlsx" if head.startswith(b"PK\x03\x04") else None


def detect_text_format(name: str, head: str, options: ReadOptions) -> str:
    start = head.lstrip()
    sample = start[:_SAMPLE_CHARS]
    if len(_CONTROL_CHARACTER.findall(sample)) > len(sample) / 100:
        raise _unknown(name, f"binary data, which starts {sample[:12]!a}")
    if _JSON_START.match(start):
        return "jsonl" if is_json_lines(start) else "json"
    is_markdown = bool(FRONT_MATTER.match(head) or MARKDOWN_HEADING.search(head))
    # A README often opens with a line of HTML.
    is_xml = start.startswith(("<?xml", "<!DOCTYPE", "<!doctype")) or (start.startswith("<") and not is_markdown)
    if is_xml and (root := _XML_ELEMENT.search(start)):
        return _xml_format(name, start, root[1])
    # A manual may show such a record as an example.
    before_code = head.partition("```")[0]
    for input_format, pattern in _TAGGED_FORMATS.items():
        if pattern.search(before_code):
            return input_format
    for pattern, description in _OTHER_EXPORTS.items():
        if pattern.search(sample.partition("```")[0]):
            raise _unknown(name, description)
    # Only its name or a flag can tell a table of one column from prose.
    has_table_name = not {".csv", ".tsv"}.isdisjoint(PurePath(name.lower()).suffixes)
    if find_header(before_code, options) or (
        start and (options.text_column or _is_one_column(has_table_name, head, options))
    ):
        return "csv"
    return "markdown" if is_markdown else "text"


def _is_one_column(has_table_name: bool, head: str, options: ReadOptions) -> bool:
    header = find_header(head, options, is_table=True) if has_table_name else None
    return header is not None and all(len(name.split()) <= 3 and not name.endswith(".") for name in header.names)


def is_json_lines(start: str) -> bool:
    """One object a line, as opposed to one over several lines. The first line may be a broken one."""
    first, _, rest = start.lstrip().partition("\n")
    if not first.startswith("{"):
        return False
    try:
        json.loads(first)
    except (ValueError, RecursionError):
        return len(first.strip()) > 1 and rest.lstrip("\n").startswith("{") and not first.rstrip().endswith("[")
    return True


def _xml_format(name: str, start: str, root: str) -> str:
    if root.lower() != "html":
        for input_format, pattern in _XML_FORMATS.items():
            if pattern.search(start):
                return input_format
    raise _unknown(name, f"XML or HTML that starts with <{root}>, and is neither PubMed XML nor JATS")


def _unknown(name: str, description: str) -> InputError:
    return InputError(f"{name} is {description}. The formats are: {', '.join(INPUT_FORMATS)}.")
