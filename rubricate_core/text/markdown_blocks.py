"""The headings, code and tables of a text that has Markdown in it."""

import re
from functools import cache
from itertools import pairwise
from typing import Any

from .blocks import Block, BlockKind, trimmed

# Only a text with such a line is given to the parser, which is slow.
_MARKED_LINE = re.compile(r"\n[ \t\ufeff]*+(?:#{1,6}[ \t]|```|~~~|[=|:-][ =|:-]++\n|(?:\*\*|__)[^\n]{1,100}[*_:] *\n)")
# People write a heading so. A whole sentence in bold is none.
_BOLD_LINE = re.compile(r"(\*\*\*?|__)((?:(?!\1).){1,90}(?<![.!,;。 ]))\1:? *")
_LINE_END = re.compile(r"\r\n?|\n")
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\r?\n(?=[\w-]+ ?:|#).{0,10000}?\n(?:---|\.\.\.)[ \t]*(?=[\r\n]|\Z)", re.DOTALL)
_ANCHOR = re.compile(r"\s*\{#[^{}]*\}$|^[=-]{3,} ")
# A rule under a whole paragraph does not make it a heading, whatever CommonMark says.
_LONGEST_UNDERLINED = 160
# A longer row of tildes is a rule or an underline.
_LONGEST_FENCE = 6


@cache
def _parser() -> Any:
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable("table").disable("inline")


def front_matter_end(text: str) -> int:
    """Where the YAML at the top ends; 0 without any."""
    found = _FRONT_MATTER.match(text)
    return found.end() if found else 0


def markdown_blocks(text: str) -> list[Block]:
    """In order. What lies between them is prose."""
    if not _MARKED_LINE.search(f"\n{text}\n".replace("\r", "\n")):
        return []
    body = front_matter_end(text)
    lines = [body, *(end.end() for end in _LINE_END.finditer(text, body)), len(text)]
    references: dict[str, Any] = {}
    tokens = _parser().parse(text[body:].removeprefix("\ufeff"), references)
    # Plain text indents its paragraphs and quotations too.
    indents_code = any(token.markup.startswith("#") for token in tokens)
    blocks = [Block(*trimmed(text, 0, body), "code")] if body else []
    level = 0
    for token, following in pairwise([*tokens, *tokens[-1:]]):
        if token.type == "paragraph_open" and not token.level:
            start, end = trimmed(text, lines[token.map[0]], lines[token.map[0] + 1])
            bold, after = _BOLD_LINE.fullmatch(text, start, end), text[end : end + 200].lstrip()
            if bold and after and not after[0].islower() and (heading := _plain_text(bold[2], references)):
                blocks.append(Block(start, end, "heading", level + 1, heading=heading.rstrip(":")))
        kind = _kind(token, indents_code)
        if kind is None:
            continue
        start, end = trimmed(text, lines[token.map[0]], lines[token.map[1]])
        if kind != "heading":
            if start < end and (token.type != "fence" or text.endswith(token.markup, start + 1, end)):
                blocks.append(Block(start, end, kind))
            continue
        is_heading = token.markup[0] == "#" or len(following.content) <= _LONGEST_UNDERLINED
        if is_heading and (heading := _plain_text(following.content, references)):
            blocks.append(Block(start, end, kind, level := int(token.tag[1]), heading=heading))
    return blocks


def _kind(token: Any, indents_code: bool) -> BlockKind | None:
    if token.type == "heading_open" and token.level == 0:
        return "heading"
    if token.type == "table_open":
        return "table"
    is_fence = token.type == "fence" and len(token.markup) <= _LONGEST_FENCE
    return "code" if is_fence or (token.type == "code_block" and indents_code) else None


def _plain_text(source: str, references: dict[str, Any]) -> str:
    tokens = _parser().inline.parse(source[:2000], _parser(), references, [])
    pieces = (" " if "break" in token.type else token.content for token in tokens if token.type != "html_inline")
    return _ANCHOR.sub("", " ".join("".join(pieces).split()))
