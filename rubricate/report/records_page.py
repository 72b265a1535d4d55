"""The report on labelled records. The text is plain HTML; a script draws each figure when it is opened."""

from collections import Counter
from collections.abc import Iterable
from typing import TextIO

from ..writers.layout import DOUBT_BELOW, Labelled, Layout
from .page import PAGE_END, colour_style, data_block, escape, page_start
from .roles import roles_body
from .sections import sections_body


def write_html(output: TextIO, records: Iterable[Labelled], layout: Layout) -> None:
    is_roles = layout.key == "sentences"
    output.write(page_start("Sentence roles" if is_roles else "Sections") + '<p id="summary"></p>\n')
    if is_roles:
        output.write(_role_filter(layout))
    output.write("<main>\n")
    counts: Counter[str] = Counter()
    for number, record in enumerate(records, start=1):
        name = (
            f"{escape(record['title'])} <small>{escape(record['id'])}</small>"
            if record["title"]
            else escape(record["id"])
        )
        if "error" in record:
            state, body = "broken", f'<p class="error"><b>Error:</b> {escape(record["error"])}</p>'
        elif not record[layout.key]:
            state, body = "without text", '<p class="note">No text.</p>'
        else:
            state, body = "labelled", (roles_body if is_roles else sections_body)(record, f"r{number}", layout)
        counts[state] += 1
        output.write(f'<article id="r{number}"><h2>{name}</h2>\n{body}</article>\n')
    summary = ", ".join(f"{count:,} {state}" for state, count in counts.items()) or "none"
    shared = data_block({"topics": layout.topic_words})
    output.write(f"</main>\n<footer><p>Records: {summary}.</p>{shared}</footer>\n{PAGE_END}")


def _role_filter(layout: Layout) -> str:
    boxes = "".join(
        f'<label {colour_style(index)}><input type="checkbox" value="{index}" autocomplete="off" checked> '
        f"{escape(label)}</label>"
        for index, label in enumerate(layout.labels)
        if layout.shows(label)
    )
    return (
        f'<form id="filter" aria-label="Roles to show">{boxes}</form>\n<p class="note">A <span class="doubt">dashed '
        f"line</span> marks a sentence whose role has a probability below {DOUBT_BELOW:.0%}.</p>\n"
    )
