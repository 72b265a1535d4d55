"""Build checked rows. `place` is the file and line that an error names."""

import logging
import re
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from ..schema import CorpusError, Row

logger = logging.getLogger(__name__)

_WHOLE_NUMBER = re.compile(r"^(-?\d+)\.0+$")


def without_point(value: Any) -> Any:
    """pandas writes 3 as 3.0."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


class Label(str):
    """It knows where it was read. A blank one marks a row that is only context. `others` share its cell."""

    place = ""
    others: Sequence[str] = ()


def checked_label(place: str, label: Any, known: Collection[str] = ()) -> Label:
    label = "" if label is None or label != label else without_point(label)
    if isinstance(label, list) and all(isinstance(name, str) for name in label):
        label = ", ".join(label)
    if not isinstance(label, str | int):
        raise CorpusError(f"{place}: a label must be a name or a whole number, found {label!r}.")
    name = Label(_WHOLE_NUMBER.sub(r"\1", str(label).strip()))
    if known and name not in known:
        raise CorpusError(f"{place}: unknown label {str(name)!r}. Expected one of: {', '.join(known)}.")
    name.place = place
    return name


def checked_sentence(place: str, sentence: Any) -> str:
    if not isinstance(sentence, str) or not sentence.strip():
        raise CorpusError(f"{place}: a sentence must be text that is not blank, found {sentence!r}.")
    return storable(sentence.strip())


def storable(text: str) -> str:
    """Arrow refuses the lone surrogates that JSON escapes can hold; each becomes one `?`."""
    return text.encode(errors="replace").decode()


def abstract_row(place: str, id_: Any, sentences: Any, labels: Any, known: Collection[str] = ()) -> Row:
    if not isinstance(sentences, list) or not isinstance(labels, list):
        raise CorpusError(f'{place}: "sentences" and "labels" must both be lists.')
    if len(sentences) != len(labels):
        raise CorpusError(f"{place}: {len(sentences)} sentences, but {len(labels)} labels.")
    if not sentences:
        raise CorpusError(f"{place}: the document has no sentences.")
    return {
        "id": str(id_),
        "sentences": [checked_sentence(place, sentence) for sentence in sentences],
        "labels": [checked_label(f"{place}, label {number}", own, known) for number, own in enumerate(labels, 1)],
    }


def ids_for_rows(places: list[str]) -> list[str]:
    """For rows without any. A place names its file, so those of two files differ."""
    if places:
        logger.warning("%s has no id, so it and each such row is a document of its own.", places[0])
    return [f"{place} ({number})" for number, place in enumerate(places, start=1)]


def group_sentences(rows: Iterable[tuple[str, str, Any, Any]], known: Collection[str] = ()) -> list[Row]:
    """Gather rows of (place, document id, sentence, label) into documents, in order of appearance."""
    documents: dict[str, Row] = {}
    for place, id_, sentence, label in rows:
        record = documents.setdefault(id_, {"id": id_, "sentences": [], "labels": []})
        record["sentences"].append(checked_sentence(place, sentence))
        record["labels"].append(checked_label(place, label, known))
    return list(documents.values())


def article_row(place: str, id_: Any, title: Any, text: Any, sections: Sequence[Row]) -> Row:
    if not isinstance(text, str):
        raise CorpusError(f'{place}: "text" must be a string, found {type(text).__name__}.')
    checked = []
    for section in sections:
        start, end, label = section.get("start"), section.get("end"), section.get("label")
        if not isinstance(start, int) or not isinstance(end, int) or not 0 <= start <= end <= len(text):
            raise CorpusError(f"{place}: a section runs from {start} to {end}, in a text of {len(text)} characters.")
        checked.append(
            {
                "start": start,
                "end": end,
                "heading": storable(str(section.get("heading") or "")),
                "label": checked_label(place, label) or None,
            }
        )
    checked.sort(key=lambda section: (section["start"], section["end"]))
    return {"id": str(id_), "title": storable(str(title or "")), "text": storable(text), "sections": checked}


def join_sections(id_: str, title: str, parts: Iterable[tuple[str, str]], separator: str) -> Row:
    """An article from (heading, text) pairs. Headings stay out of the text, and empty parts too."""
    texts, sections, start = [], [], 0
    for heading, body in parts:
        if body.strip():
            texts.append(body + separator)
            sections.append({"start": start, "end": start + len(texts[-1]), "heading": heading, "label": None})
            start += len(texts[-1])
    return {"id": id_, "title": title, "text": "".join(texts), "sections": sections}


def line_article(id_: str, parts: Sequence[tuple[str, list[str]]]) -> Row:
    """An article whose own lines are the units of scoring, kept in `sentences`."""
    record = join_sections(id_, "", ((heading, "\n".join(lines)) for heading, lines in parts), "\n")
    return {**record, "sentences": [line for _, lines in parts for line in lines]}


def joined_spans(id_: str, kind: str, spans: Iterable[Row]) -> Row:
    """A document from a pipeline's `sentences` or `sections`, each with its `start`, `text`, `label` and `place`."""
    ordered = sorted(spans, key=lambda span: span["start"])
    if kind == "sentences":
        sentences = [checked_sentence(span["place"], span["text"]) for span in ordered]
        return {"id": id_, "sentences": sentences, "labels": [span["label"] for span in ordered], "task": "roles"}
    text, sections = "", []
    for span in ordered:
        body = checked_sentence(span["place"], span["text"]) + "\n\n"
        sections.append(
            {"start": len(text), "end": len(text) + len(body), "heading": "", "label": span["label"] or None}
        )
        text += body
    return {"id": id_, "title": "", "text": text, "sections": sections}
