"""The report on labelled records."""

import hashlib
import json
import tempfile
from collections import Counter
from collections.abc import Iterable
from typing import TextIO

from markupsafe import Markup

from ..duplicates import mark_duplicates
from ..writers.layout import Labelled, Layout
from .page import PALETTE, template
from .roles import roles_view
from .sections import sections_view

# Of a model with more labels, the page offers those that it shows.
_MOST_CHOICES = 30


def write_html(output: TextIO, records: Iterable[Labelled], layout: Layout) -> None:
    """The list and the counts stand at the top, so the records wait in a file until all are known."""
    is_roles = layout.key == "sentences"
    article, view = (template("roles.html"), roles_view) if is_roles else (template("sections.html"), sections_view)
    names, counts, sources = [], Counter[str](), dict[str, None]()
    anchors, used = dict[str, str](), dict[str, None]()
    records = mark_duplicates(records, layout.key) if is_roles and not layout.duplicates else records
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="backslashreplace", newline="") as articles:
        for number, record in enumerate(records, start=1):
            state = "broken" if "error" in record else "labelled" if record[layout.key] else "without text"
            shown = view(record, layout) if state == "labelled" else {}
            shown |= {"key": _key(record, layout), "original": anchors.get(record.get("duplicate_of", ""), "")}
            anchors.setdefault(record["id"], anchor := f"r{number}")
            articles.write(article.render(record=record, anchor=anchor, state=state, **shown))
            names.append((record["title"] or record["id"], "duplicate_of" in record))
            used |= dict.fromkeys(span["label"] for span in record[layout.key])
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
            editing={
                "key": layout.key,
                "labels": list(layout.labels if is_roles or len(layout.labels) <= _MOST_CHOICES else used),
                "colours": PALETTE,
            },
            topics=layout.topic_words,
            articles=map(Markup, iter(lambda: articles.read(1 << 16), "")),
        )
        output.writelines(page)


def _key(record: Labelled, layout: Layout) -> str:
    """Under it the browser keeps a record's corrections. They hold for any page with the same spans and labels."""
    spans = [(span["text"], span["label"]) for span in record[layout.key]]
    return hashlib.sha256(json.dumps([record["id"], spans]).encode()).hexdigest()[:16]
