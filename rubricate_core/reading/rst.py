"""reStructuredText. docutils says where its headings and code are, and references read as the page shows them."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate
from typing import Any

from rubricate_core.text.blocks import Block, trimmed
from rubricate_core.text.records import Record, one_line

from .formulas import raised
from .prose import document_record
from .source import Source

# No other file is read, and Sphinx's directives are no reason to stop.
_SETTINGS = {
    "file_insertion_enabled": False,
    "raw_enabled": False,
    "report_level": 5,
    "halt_level": 5,
    "syntax_highlight": "none",
    "line_length_limit": 10**9,
    "_disable_config": True,
}
_GRID_TABLE = re.compile(r"^[ \t]*\+[-=+]+\+\n(?:[ \t]*[+|].*\n?)+", re.MULTILINE)
_LABEL = re.compile(r"^[ \t]*\.\. _([^:\n]+):[ \t]*$", re.MULTILINE)
_DEFINITION = re.compile(r"^\.\. \|[^|\n]+\| (?:replace|unicode|image|date)::.*(?:\n[ \t]+\S.*)*", re.MULTILINE)
# Literal text comes first, so that it is passed over.
_REFERENCE = re.compile(r"``.+?``|:(?:[\w.+-]+:)+`([^`]+)`|\|(\S(?:[^|\n]*\S)?)\|_{0,2}")
_NAMED_TARGET = re.compile(r"(.+?)\s+<[^<>]+>", re.DOTALL)


def read(source: Source) -> Iterator[Record]:
    text = source.read_all()
    try:
        tree = _parse(text)
        text, blocks = _resolved(text, _marked_blocks(text, tree), tree)
    except Exception as error:  # docutils has no one error for what it cannot parse
        source.notify(f"read as plain text, since it cannot be parsed as reStructuredText ({type(error).__name__}).")
        blocks = None
    yield document_record(source, text, blocks)


def _parse(text: str) -> Any:
    from docutils.frontend import get_default_settings
    from docutils.parsers.rst import Parser
    from docutils.utils import new_document

    settings = get_default_settings(Parser)
    vars(settings).update(_SETTINGS)
    tree = new_document("", settings)
    # docutils would count other characters as line ends too.
    Parser().parse(re.sub("[\x1c-\x1e\x85\u2028\u2029]", " ", text), tree)
    return tree


def _marked_blocks(text: str, tree: Any) -> list[Block]:
    lines = text.split("\n")
    starts = [0, *accumulate(len(line) + 1 for line in lines)]
    blocks = [Block(*trimmed(text, *table.span()), "table") for table in _GRID_TABLE.finditer(text)]
    position = 0
    for node in tree.findall(lambda node: node.tagname in ("section", "literal_block", "doctest_block")):
        if node.tagname == "section":
            underline = node[0].line - 1
            has_overline = underline > 1 and lines[underline - 2].strip() == lines[underline].strip()
            start, position = trimmed(text, starts[underline - 1 - has_overline], starts[underline + 1] - 1)
            blocks.append(Block(start, position, "heading", _depth(node), heading=_title(node[0])))
        elif _is_code(node) and (found := _find_lines(text, node.astext(), position)):
            blocks.append(Block(*found, "code"))
            position = found[1]
    kept: list[Block] = []
    for block in sorted(blocks, key=lambda block: (block.start, -block.end)):
        if not kept or kept[-1].end <= block.start:
            kept.append(block)
    return kept


def _resolved(text: str, blocks: list[Block], tree: Any) -> tuple[str, list[Block]]:
    """Without labels and definitions, and with what each substitution and role stands for."""
    headings = [block for block in blocks if block.kind == "heading"]
    starts, titles = [block.start for block in headings], {}
    for label in _LABEL.finditer(text):
        for heading in headings[bisect_left(starts, label.end()) :][:1]:
            if not _LABEL.sub("", text[label.end() : heading.start]).strip():
                titles[label[1].lower()] = heading.heading or ""

    def shown(found: re.Match[str]) -> str:
        if found[2] in tree.substitution_defs:
            return _REFERENCE.sub(lambda inner: inner[1] or inner[0], tree.substitution_defs[found[2]].astext())
        if not found[1]:
            return found[0]
        role = found[0].partition("`")[0].strip(":")
        if role in ("sup", "superscript"):
            return raised(found[1])
        named = _NAMED_TARGET.fullmatch(found[1])
        title = _REFERENCE.sub(lambda inner: inner[1] or shown(inner), titles.get(found[1].lower(), ""))
        return named[1] if named else title or found[1].lstrip("~!")

    resolved, moved, position = "", [], 0
    for block in [*blocks, Block(len(text), len(text))]:
        resolved += _REFERENCE.sub(shown, _DEFINITION.sub("", _LABEL.sub("", text[position : block.start])))
        body, position = text[block.start : block.end], block.end
        if block.kind == "heading":
            body, block = (
                _REFERENCE.sub(shown, body),
                block._replace(heading=_REFERENCE.sub(shown, block.heading or "")),
            )
        moved.append(block._replace(start=len(resolved), end=len(resolved) + len(body)))
        resolved += body
    return resolved, moved[:-1]


def _depth(section: Any) -> int:
    return 1 + _depth(section.parent) if section.tagname == "section" else 0


def _title(title: Any) -> str:
    """Substitutions stay as they are written."""
    parts = (f"|{part.astext()}|" if part.tagname == "substitution_reference" else part.astext() for part in title)
    return one_line("".join(parts))


def _is_code(node: Any) -> bool:
    """docutils quotes any directive that it cannot run, in its message about it."""
    return node.parent.tagname != "system_message" or node.astext().lstrip(". ").startswith(("code", "sourcecode"))


def _find_lines(text: str, code: str, position: int) -> tuple[int, int] | None:
    """docutils gives code without its indentation, and not always with its line."""
    words = code.split()
    first = re.compile(rf"^[ \t]*({re.escape(code.strip().partition(chr(10))[0].strip())})[ \t]*$", re.MULTILINE)
    opening = first.search(text, position, position + 100_000) if words else None
    if opening is None:
        return None
    end = opening.start(1)
    for word in words:
        if (found := text.find(word, end)) < 0 or text[end:found].strip():
            return None
        end = found + len(word)
    return opening.start(1), end
