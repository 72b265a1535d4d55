"""The report on labelled records."""

import tempfile
from collections import Counter
from collections.abc import Iterable
from typing import TextIO

from markupsafe import Markup

from ..writers.layout import Labelled, Layout
from .page import template
from .roles import roles_view
from .sections import sections_view


def write_html(output: TextIO, records: Iterable[Labelled], layout: Layout) -> None:
    """The list and the counts stand at the top, so the records wait in a file until all are known."""
    is_roles = layout.key == "sentences"
    article, view = (template("roles.html"), roles_view) if is_roles else (template("sections.html"), sections_view)
    names, counts, sources = [], Counter[str](), dict[str, None]()
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="backslashreplace", newline="") as articles:
        for number, record in enumerate(records, start=1):
            state = "broken" if "error" in record else "labelled" if record[layout.key] else "without text"
            shown = view(record, layout) if state == "labelled" else {}
            articles.write(article.render(record=record, anchor=f"r{number}", state=state, **shown))
            names.append(record["title"] or record["id"])
            counts[state] += 1
            sources[record.get("fields", {}).get("source", "")] = None
        articles.seek(0)
        page = template("records.html").stream(
            title="Sentence roles" if is_roles else "Sections",
            model=layout.model,
            inputs=list(layout.inputs or filter(None, sources)),
            counts=counts,
            names=names,
            roles=[(index, label) for index, label in enumerate(layout.labels) if is_roles and layout.shows(label)],
            topics=layout.topic_words,
            articles=map(Markup, iter(lambda: articles.read(1 << 16), "")),
        )
        output.writelines(page)
