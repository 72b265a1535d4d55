"""Markdown in which the user's text stays text."""

import re
from collections.abc import Iterable
from typing import TextIO

from .layout import DOUBT_BELOW, Labelled, Layout, section_name, section_place
from .terminal import printable

_INLINE_MARKUP = re.compile(r"[\\`*_\[\]<>|~&#$]")
_BLOCK_MARKUP = re.compile(r"^(\d*)([-+=]|(?<=\d)[.)])")


def write_markdown(output: TextIO, records: Iterable[Labelled], layout: Layout) -> None:
    if layout.wide:
        _write_table(output, records, layout)
        return
    for record in records:
        heading = f"{record['title']} ({record['id']})" if record["title"] else record["id"]
        blocks = [f"## {_escape(heading)}"]
        if "error" in record:
            blocks.append(f"**Error:** {_escape(record['error'])}")
        elif not record[layout.key]:
            blocks.append("*No text.*")
        items = []
        for span in layout.spans(record):
            label = _escape(span["label"]) + ("?" if span["score"] < DOUBT_BELOW else "")
            if layout.key == "sentences":
                items.append(f"- **{label}** {_escape(span['text'])}")
            else:
                paragraphs = span["text"].split("\n\n" if "\n\n" in span["text"] else "\n")
                about = ", ".join(filter(None, [label, section_place(span)]))
                blocks += [f"### {_escape(section_name(span))}", f"*{about}*", *map(_escape, paragraphs)]
        output.write("\n\n".join(filter(None, [*blocks, "\n".join(items)])) + "\n\n")


def _write_table(output: TextIO, records: Iterable[Labelled], layout: Layout) -> None:
    def write_row(cells: list[str]) -> None:
        output.write(f"| {' | '.join(map(_escape, cells))} |\n")

    write_row(header := ["id", "title", *layout.shown_labels, "error", *layout.record_columns])
    output.write("|---" * len(header) + "|\n")
    for record in records:
        texts, about = layout.by_label(record).values(), layout.about(record).values()
        write_row([record["id"], record["title"], *texts, record.get("error", ""), *about])


def _escape(text: str) -> str:
    return _BLOCK_MARKUP.sub(r"\1\\\2", _INLINE_MARKUP.sub(r"\\\g<0>", printable(" ".join(text.split()))))
