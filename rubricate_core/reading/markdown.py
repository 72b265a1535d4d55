"""Plain text and Markdown, less what a reader of the page never sees."""

import re
from collections.abc import Iterator

from rubricate_core.text.markdown_blocks import front_matter_end, markdown_blocks
from rubricate_core.text.records import Record, one_line

from .prose import document_record
from .source import Source

# Data may be wrapped, in full lines. A short word on the next line is prose.
_EMBEDDED_DATA = re.compile(
    r"data:[\w/+.-]+(?:;[\w=-]+)*?;base64,[A-Za-z0-9+/%]*+(?:\n[A-Za-z0-9+/]{60,}+)*+(?:\n[A-Za-z0-9+/]++(?==*[)\"']))?=*"
)
# Tags with no words of their own, alone on their lines. A component's name starts with a capital.
_BARE_TAGS = re.compile(r"^[ \t]*(?:(?:</[A-Za-z][\w.]*>|<[A-Z][a-z][\w.]* ?/?>)[ \t]*)+$", re.MULTILINE)
_MDX_IMPORT = re.compile(r"^import\s[^\n]*?(?:\{[^{}]*\}[^\n]*?)?['\"][^'\"\n]+['\"];?[ \t]*$", re.MULTILINE)
_SHOWN_FIELDS = ("subtitle", "description", "summary", "abstract", "excerpt")
_NOT_A_LINE_END = re.compile(r"[^\n]")


def read_text(source: Source) -> Iterator[Record]:
    yield _record(source, source.read_all())


def read_markdown(source: Source) -> Iterator[Record]:
    text = source.read_all()
    unwanted = [_BARE_TAGS, *[_MDX_IMPORT] * (source.suffix == ".mdx")]
    if any(pattern.search(text) for pattern in unwanted):
        parts, position = [], 0
        code = [(block.start, block.end) for block in markdown_blocks(text) if block.kind == "code"]
        for start, end in [*code, (len(text), len(text))]:
            prose = text[position:start]
            for pattern in unwanted:
                prose = pattern.sub(lambda found: _blank(found[0]), prose)
            parts += [prose, text[start:end]]
            position = end
        text = "".join(parts)
    yield _record(source, text)


def without_embedded_data(text: str) -> str:
    return _EMBEDDED_DATA.sub("", text)


def _record(source: Source, text: str) -> Record:
    title, shown = _front_matter(text[: front_matter_end(text)])
    return document_record(source, without_embedded_data(shown + text[len(shown) :]), None, title)


def _blank(text: str) -> str:
    """Of the same length, so that offsets still fit the file."""
    return _NOT_A_LINE_END.sub(" ", text)


def _front_matter(text: str) -> tuple[str, str]:
    """Its title, and itself with all but its prose made blank. What is no YAML stays."""
    if not text:
        return "", ""
    import yaml

    indent = len(text) - len(text.lstrip())
    try:
        fields = next(yaml.compose_all(text[indent:], yaml.BaseLoader), None)
    except (yaml.YAMLError, RecursionError):
        return "", text
    if not isinstance(fields, yaml.MappingNode):
        return "", text
    values = {str(key.value).lower(): value for key, value in fields.value if isinstance(value, yaml.ScalarNode)}
    shown = _blank(text)
    for value in filter(None, map(values.get, _SHOWN_FIELDS)):
        start, end = indent + value.start_mark.index, indent + value.end_mark.index
        prose = one_line(value.value)[: end - start]
        shown = shown[:start] + prose + shown[start + len(prose) :]
    return one_line(values["title"].value) if "title" in values else "", shown
