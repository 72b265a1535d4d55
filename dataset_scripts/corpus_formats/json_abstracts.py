"""JSON or JSON Lines: an object a document (`sentences`, `labels`), or an object a sentence."""

from collections.abc import Collection, Iterator

from ..schema import CorpusError, Row
from .columns import SENTENCE_ROW, check_one_label, find_columns
from .rows import abstract_row, checked_label, group_sentences, ids_for_rows
from .text_file import TextFile


def read_json_abstracts(file: TextFile, known_labels: Collection[str] = ()) -> list[Row]:
    rows = [
        (file.place(line), f"{file.stem}-{number}", row) for number, (line, row) in enumerate(file.json_objects(), 1)
    ]
    return read_abstract_rows(rows, known_labels)


def read_abstract_rows(rows: list[tuple[str, str, Row]], known_labels: Collection[str] = ()) -> list[Row]:
    """Read (place, id to use if the row has none, row)."""
    if not rows or "sentences" not in find_columns(rows[0][2]):
        return group_sentences(_sentence_rows(rows), known_labels)
    records = []
    for place, fallback_id, row in rows:
        values = _values(place, row, ("sentences", "labels"))
        # CSAbstruct gives every abstract the id 0.
        id_ = values.get("id") or fallback_id
        records.append(abstract_row(place, id_, values["sentences"], values["labels"], known_labels))
    return records


def read_multi_label_abstracts(file: TextFile, known_labels: Collection[str]) -> Iterator[Row]:
    """BioRC800: `accepted_labels` has all of a sentence's labels, and `labels` the first."""
    for line, row in file.json_objects():
        place = file.place(line)
        values = _values(place, row, ("id", "sentences", "labels"))
        choices = values["labels"]
        if not isinstance(choices, list) or not all(isinstance(labels, list) and labels for labels in choices):
            raise CorpusError(f"{place}: expected a list of labels for each sentence.")
        accepted = [[checked_label(place, label, known_labels) for label in labels] for labels in choices]
        record = abstract_row(place, values["id"], values["sentences"], [labels[0] for labels in accepted])
        yield {**record, "accepted_labels": accepted}


def _sentence_rows(rows: list[tuple[str, str, Row]]) -> Iterator[tuple[str, str, str, str]]:
    has_ids = any("id" in find_columns(row) for _, _, row in rows)
    ids = iter(ids_for_rows([] if has_ids else [place for place, _, _ in rows]))
    for place, _, row in rows:
        values = _values(place, row, SENTENCE_ROW)
        check_one_label(place, list(row), list(row.values()))
        if (id_ := values.get("id") if has_ids else next(ids)) in (None, ""):
            raise CorpusError(f"{place}: the document id is empty.")
        yield place, str(id_), values["sentence"], values["label"]


def _values(place: str, row: Row, required: tuple[str, ...]) -> Row:
    columns = find_columns(row)
    if missing := [name for name in required if name not in columns]:
        raise CorpusError(
            f"{place}: no {' or '.join(map(repr, missing))} among {list(row)}. Expected 'sentences' and 'labels' "
            "for each document, or 'text' and 'label' for each sentence."
        )
    return {name: row[column] for name, column in columns.items()}
