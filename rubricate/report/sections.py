"""One document in the report."""

import math
from collections import Counter
from itertools import accumulate
from typing import Any

from ..writers.layout import Labelled, Layout
from .page import colour_style, data_block, escape

_MAPPED_LABELS = 10
# In a longer document, a column of the figure stands for several sentences.
_MOST_COLUMNS = 300
# More than a line holds, so that the style sheet ends it in an ellipsis.
_PREVIEW_CHARS = 160


def sections_body(record: Labelled, anchor: str, layout: Layout) -> str:
    sections = record["sections"]
    colours = {label: index for index, label in enumerate(dict.fromkeys(section["label"] for section in sections))}
    outline, texts = [], []
    for number, section in enumerate(sections, start=1):
        if layout.shows(section["label"]):
            label, preview = escape(section["label"]), escape(" ".join(section["text"][:_PREVIEW_CHARS].split()))
            outline.append(f'<li value="{number}"><span><a href="#{anchor}-{number}">{label}</a> {preview}</span></li>')
            about = " · ".join(filter(None, [f"{section['score']:.0%}", ", ".join(section["headings"])]))
            texts.append(
                f'<section id="{anchor}-{number}" {colour_style(colours[section["label"]])}>'
                f"<h3>{number}. {label} <small>{escape(about)}</small></h3><p>{escape(section['text'])}</p></section>\n"
            )
    figure = ""
    if "sentences" in sections[0]:
        data = data_block(_figure_data(sections))
        figure = f'<details data-figure="sections"><summary>Topics and boundaries</summary>{data}</details>\n'
    return f'<ol class="outline">{"".join(outline)}</ol>\n{figure}{"".join(texts)}'


def _figure_data(sections: list[dict[str, Any]]) -> dict[str, Any]:
    """The heat map and the curve in percent, a column at a time; the boundaries in sentences."""
    sentences = [sentence for section in sections for sentence in section["sentences"]]
    step = math.ceil(len(sentences) / _MOST_COLUMNS)
    groups = [sentences[start : start + step] for start in range(0, len(sentences), step)]
    columns, totals = [], Counter[str]()
    for group in groups:
        columns.append(Counter[str]())
        for entry in (entry for sentence in group for entry in sentence["scores"]):
            columns[-1].update({entry["label"]: entry["score"] / len(group)})
        totals.update(columns[-1])
    # The sections' own labels come first, in the order of the text.
    labels = list(dict.fromkeys([*(section["label"] for section in sections), *dict(totals.most_common())]))
    curve = [max(sentence["boundary_score"] for sentence in group) for group in groups]
    highest = max(curve)
    return {
        "sentences": len(sentences),
        "step": step,
        "heat": [[label, [round(100 * column[label]) for column in columns]] for label in labels[:_MAPPED_LABELS]],
        "curve": [round(100 * score / (highest or 1)) for score in curve],
        "highest": float(f"{highest:.2g}"),
        "boundaries": list(accumulate(len(section["sentences"]) for section in sections[:-1])),
    }
