"""The report on labelled records."""

import hashlib
import json
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import IO, TextIO

from markupsafe import Markup

from ..duplicates import mark_duplicates
from ..writers.layout import FINDINGS, Labelled, Layout, record_name
from .findings import findings_view
from .page import PALETTE, template
from .roles import roles_view
from .sections import sections_view

# Of a model with more labels, the page offers those that it shows.
_MOST_CHOICES = 30
_KINDS = {
    "sentences": ("Sentence roles", "roles.html", roles_view),
    "sections": ("Sections", "sections.html", sections_view),
    FINDINGS: ("Where each document says it", "findings.html", findings_view),
}
_FILTER_RULES = (
    "#filter:has(#showINDEX:not(:checked)) ~ main .roleINDEX { display: none; }\n"
    "#filter:has(#showINDEX:checked) ~ main .empty.hasINDEX { display: none; }"
)


def write_html(output: TextIO, records: Iterable[Labelled], layout: Layout) -> None:
    """The list and the counts stand at the top, so the records wait in a file until all are known."""
    (title, article, view), is_roles = _KINDS[layout.key], layout.key == "sentences"
    names, counts, sources = [], Counter[str](), dict[str, None]()
    # A label's colour is its place among those that the page offers.
    anchors, offered = (
        dict[str, str](),
        list(layout.labels if layout.key != "sections" or len(layout.labels) <= _MOST_CHOICES else ()),
    )
    records = mark_duplicates(records, layout.key) if is_roles and not layout.duplicates else records
    with _waiting_file() as articles, _waiting_file() as rows:
        for number, record in enumerate(records, start=1):
            has_text = any(span.get("passages", True) for span in record[layout.key])
            state = "broken" if "error" in record else "labelled" if has_text else "without text"
            offered += dict.fromkeys(span["label"] for span in record[layout.key] if span["label"] not in offered)
            shown = {**view(record, layout, offered), **_keys(record, layout)} if state == "labelled" else {}
            shown |= {"record": record, "anchor": f"r{number}", "state": state}
            source, original = (
                record.get("fields", {}).get("source", ""),
                anchors.get(record.get("duplicate_of", ""), ""),
            )
            articles.write(template(article).render(source=source, original=original, **shown))
            if layout.key == FINDINGS:
                rows.write(template("findings_row.html").render(name=record_name(record), width=len(offered), **shown))
            anchors.setdefault(record["id"], f"r{number}")
            names.append((record["title"] or record["id"], "duplicate_of" in record))
            counts[state] += 1
            sources[source] = None
        editing = {"key": layout.key, "labels": offered, "colours": PALETTE, "hidesOther": layout.hides_other}
        page = template("records.html").stream(
            title=title,
            model=layout.model,
            inputs=list(layout.inputs or filter(None, sources)),
            counts=counts,
            names=names,
            roles=[(index, label) for index, label in enumerate(layout.labels) if is_roles and layout.shows(label)],
            editing={**editing, "filterRules": _FILTER_RULES},
            topics=layout.topic_words,
            articles=_read_back(articles),
            rows=layout.key == FINDINGS and _read_back(rows),
        )
        output.writelines(page)


def _waiting_file() -> IO[str]:
    return tempfile.TemporaryFile("w+", encoding="utf-8", errors="backslashreplace", newline="")


def _read_back(file: IO[str]) -> Iterator[Markup]:
    file.seek(0)
    return map(Markup, iter(lambda: file.read(1 << 16), ""))


def _keys(record: Labelled, layout: Layout) -> dict[str, str]:
    """The browser keeps a record's corrections under its text, whatever the model made of that.

    Release 0.3 kept them under its spans and labels.
    """
    if layout.key == FINDINGS:
        return {"key": _hash([FINDINGS, record["document"]["text"]]), "earlier_key": ""}
    spans, text, end = record[layout.key], "", 0
    for span in spans:  # which may overlap
        text, end = text + "".join(span["text"][max(end - span["start"], 0) :].split()), span["end"]
    earlier = [record["id"], [(span["text"], span["label"]) for span in spans]]
    return {"key": _hash([layout.key, text, end]), "earlier_key": _hash(earlier)}


def _hash(content: object) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]
