"""Read the documents that `fit` learns from, and check their labels."""

import os
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dataset_scripts import CorpusError, load_corpus
from dataset_scripts.corpus_formats.json_abstracts import read_abstract_rows
from dataset_scripts.corpus_formats.wikisection_json import read_article_row
from dataset_scripts.joined_labels import refuse_joined_labels, split_joined_labels
from dataset_scripts.label_spelling import refuse_slips, unify_label_spelling
from dataset_scripts.schema import Row, row_labels
from dataset_scripts.user_corpus import check_not_swapped, read_local_rows, table_records
from rubricate_core.checks import check_choice
from rubricate_core.sections.section import OTHER
from rubricate_core.text.sentence_spans import split_sentences
from rubricate_core.text.split_document import SplitDocument, as_document

from ..articles import Article
from ..corpora.heading_classes import choose_heading_classes, heading_class
from ..corpora.vocabulary import WordRule

TASKS = ("roles", "sections")
_MOST_HEADINGS = 30
# With more rows than this of three sentences or more, a table may as well hold sections.
_LONG_ROWS_SHARE, _ROWS_TRIED = 0.3, 200


@dataclass(frozen=True)
class LabelledDocument:
    """`labels` has one for each sentence, or `None` for one that is only context."""

    row: Row
    document: SplitDocument
    labels: list[str | None]


def read_examples(examples: Any, task: str | None) -> tuple[str, list[LabelledDocument], list[LabelledDocument]]:
    """The task, the documents that have any label, and those that have only text."""
    if task is not None:
        check_choice("task", task, TASKS)
    rows, origin = _rows(examples)
    if len(kinds := {"sections" in row for row in rows}) > 1:
        raise CorpusError(f"{origin} mixes labelled sentences with articles. Keep one kind in a folder.")
    if are_headings := kinds == {True} and not any(map(row_labels, rows)):
        _label_by_headings(rows)
    if kinds == {False} and all(all(row["labels"]) for row in rows):
        check_not_swapped(rows, origin)
    unify_label_spelling(rows)
    if task != "sections" and kinds == {False}:
        split_joined_labels(rows)
    elif not are_headings:
        refuse_joined_labels(rows)
    refuse_slips(rows)
    counts = Counter(label for row in rows for cell in row_labels(row) for label in every_label(cell))
    if not counts:
        raise CorpusError(f"{origin} has no {'labels, and no recurring headings' if rows else 'rows'} to learn from.")
    if len(counts) == 1:
        place = getattr(label := next(iter(counts)), "place", origin)
        raise CorpusError(f"{place}: this and every other label is {label!r}. A model needs two to choose between.")
    task = task or ("sections" if kinds == {True} else _task_of_sentences(rows, origin))
    documents = [document for row in rows if (document := labelled_document(row, task)).labels]
    return task, [one for one in documents if any(one.labels)], [one for one in documents if not any(one.labels)]


def every_label(cell: str | None) -> list[str]:
    return [cell, *getattr(cell, "others", ())] if cell else []


def _rows(examples: Any) -> tuple[list[Row], str]:
    """A corpus's test split is left alone."""
    if hasattr(examples, "columns") and hasattr(examples, "to_dict"):  # a DataFrame, of pandas or polars
        examples = examples.to_dicts() if hasattr(examples, "to_dicts") else _frame_rows(examples)
    if isinstance(examples, list | tuple) and all(isinstance(row, dict) and "train" not in row for row in examples):
        placed = [(f"The table, row {number}", f"row-{number}", row) for number, row in enumerate(examples, start=1)]
        is_articles = bool(examples) and bool({"sections", "annotations"} & set(examples[0]))
        return [read_article_row(*row) for row in placed] if is_articles else read_abstract_rows(placed), "The table"
    if isinstance(examples, list | tuple):
        parts = [_rows(example) for example in examples]
        return [row for rows, _ in parts for row in rows], ", ".join(origin for _, origin in parts)
    if not isinstance(examples, str | os.PathLike):
        if not hasattr(table := examples.get("train") if isinstance(examples, dict) else examples, "features"):
            raise TypeError(f"Expected files, a folder, a corpus's name or a table; got {type(examples).__name__}.")
        return table_records(table, "The dataset", "train"), "The dataset"
    if (path := Path(examples).expanduser()).exists():
        splits = read_local_rows(path)
        return [*splits.get("train", ()), *splits.get("validation", ())] or splits.get("test", []), str(examples)
    corpus = load_corpus(examples, fill_splits=False)
    return table_records(corpus.get("train") or next(iter(corpus.values())), str(examples), "train"), str(examples)


def _frame_rows(frame: Any) -> list[Row]:
    """As plain values. An index with a name is a column, and two columns of one name both stay."""
    frame = (frame.reset_index() if any(frame.index.names) else frame).astype(object)
    names = [f"{name}.{at}" if name in frame.columns[:at] else str(name) for at, name in enumerate(frame.columns)]
    cells = frame.where(frame.notna(), None).to_numpy().tolist()
    return [
        {name: getattr(cell, "tolist", lambda cell=cell: cell)() for name, cell in zip(names, row, strict=True)}
        for row in cells
    ]


def _label_by_headings(rows: list[Row]) -> None:
    classes = choose_heading_classes(rows, _MOST_HEADINGS, WordRule(least_documents=min(3, max(len(rows), 2))))
    for section in (section for row in rows for section in row["sections"] if classes):
        section["label"] = OTHER if (found := heading_class(section["heading"], classes)) is None else classes[found]


def _task_of_sentences(rows: list[Row], origin: str) -> str:
    texts = [text for row in rows if "task" not in row for text in row["sentences"]][:_ROWS_TRIED]
    if sum(len(split_sentences(text)) >= 3 for text in texts) > _LONG_ROWS_SHARE * len(texts):
        raise CorpusError(
            f"Many rows of {origin} have several sentences. Say whether a label is a sentence's or a section's, "
            "with --task roles or --task sections."
        )
    return "roles"


def labelled_document(row: Row, task: str) -> LabelledDocument:
    if "sections" not in row:
        if task == "roles":
            return LabelledDocument(row, as_document(row), [label or None for label in row["labels"]])
        row = _as_article(row)
    if not row["text"].strip():
        return LabelledDocument(row, as_document(""), [])
    article = Article.of(row | {"sections": _with_gaps(row)})
    return LabelledDocument(row, article.document, article.per_sentence("label"))


def _as_article(row: Row) -> Row:
    """Each row is a paragraph."""
    text, sections = "", list[Row]()
    for body, label in zip(row["sentences"], row["labels"], strict=True):
        sections.append({"start": len(text), "end": len(text) + len(body), "heading": "", "label": label or None})
        text += body + "\n\n"
    return {"id": row["id"], "text": text, "sections": sections}


def _with_gaps(row: Row) -> list[Row]:
    """Text outside the sections is context."""
    sections, position = [], 0
    end: Row = {"start": len(row["text"]), "end": len(row["text"]), "label": None}
    for own in [*row["sections"], end]:
        sections += [{"start": position, "end": own["start"], "label": None}, own]
        position = max(position, own["end"])
    return sections
