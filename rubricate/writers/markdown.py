"""Markdown in which the user's text stays text."""

import re
from collections.abc import Iterable
from itertools import chain, dropwhile
from typing import Any, TextIO

from .layout import DOUBT_BELOW, Labelled, Layout, outline_entries, record_name, section_place
from .terminal import printable

_INLINE_MARKUP = re.compile(r"[\\`*_\[\]<>|~&#$]")
_BLOCK_MARKUP = re.compile(r"^(\d*)([-+=]|(?<=\d)[.)])")


def write_markdown(output: TextIO, records: Iterable[Labelled], layout: Layout) -> None:
    if layout.wide:
        _write_table(output, records, layout)
        return
    for record in records:
        heading = f"{record['title']} ({record_name(record)})" if record["title"] else record_name(record)
        blocks = [f"## {_escape(heading)}"]
        if "error" in record:
            blocks.append(f"**Error:** {_escape(record['error'])}")
        elif not record[layout.key]:
            blocks.append("*No text.*")
        if layout.key == "sentences":
            blocks.append("\n".join(f"- **{_label(own)}** {_escape(own['text'])}" for own in layout.spans(record)))
        else:
            for depth, name, section in outline_entries(layout.spans(record)):
                blocks += [f"{'#' * min(3 + depth, 6)} {_escape(name)}", *(_body(section, layout) if section else ())]
        output.write("\n\n".join(filter(None, blocks)) + "\n\n")


def _label(span: dict[str, Any]) -> str:
    return _escape(span["label"]) + ("?" if span["score"] < DOUBT_BELOW else "")


def _body(section: dict[str, Any], layout: Layout) -> list[str]:
    paragraphs = section["text"].split("\n\n" if "\n\n" in section["text"] else "\n")
    # The tree shows the written headings.
    names = {" ".join(name.split()) for name in section["path"]}
    body = dropwhile(lambda text: text.startswith("#") and " ".join(text.strip("#").split()) in names, paragraphs)
    about = ", ".join(filter(None, [_label(section) * layout.names_topic(section), section_place(section)]))
    summary = section.get("summary") and f"> {_escape(section['summary'])}"
    return [about and f"*{about}*", summary or "", *map(_escape, body)]


def _write_table(output: TextIO, records: Iterable[Labelled], layout: Layout) -> None:
    header = ["id", "title", *layout.label_columns, "error", *layout.record_columns]
    rows = (
        [one["id"], one["title"], *layout.by_label(one).values(), one.get("error", ""), *layout.about(one).values()]
        for one in records
    )
    write_markdown_table(output, chain([header], rows))


def write_markdown_table(output: TextIO, rows: Iterable[list[str]]) -> None:
    for number, cells in enumerate(rows):
        output.write(f"| {' | '.join(map(_escape, cells))} |\n")
        output.write("" if number else "|---" * len(cells) + "|\n")


def _escape(text: str) -> str:
    return _BLOCK_MARKUP.sub(r"\1\\\2", _INLINE_MARKUP.sub(r"\\\g<0>", printable(" ".join(text.split()))))
