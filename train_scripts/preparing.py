"""A model and its examples for `transformers.Trainer`, made as our own trainers make them."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from datasets import Dataset

from dataset_scripts import label_names
from dataset_scripts.schema import Row, labels_in
from modeling_common.portable_model import Calibration

from .corpora.splits import Split, in_this_process
from .running.recipe import Examples, Recipe
from .train_intent import IntentArguments, IntentRecipe
from .train_sector import SectorArguments, SectorRecipe


def prepare_training(corpus: Any, labels: Sequence[str] | None = None, **flags: Any) -> tuple[Any, dict[str, Examples]]:
    """A new model for a corpus's labels, and each split encoded for `model.processor.collate`.

        model, examples = rubricate.prepare_training(rubricate.load_corpus("labels.jsonl"))

    Args:
        corpus: What `load_corpus` gives, or one split, or its rows. Rows with `sentences` and `labels` make an
            INTENT model, and rows with `text` and `sections` a SECTOR model. A label is a name or an id.
        labels: The names, in the order of their ids. By default the corpus's.
        flags: Those of `train_intent` or `train_sector` that shape a model, such as `encoder` or `num_topics`.
    """
    parts = corpus if isinstance(corpus, Mapping) else {"train": corpus}
    if "train" not in parts or not len(parts["train"]):
        raise ValueError("The corpus has no training documents.")
    rows = {str(name): _named_rows(part, labels) for name, part in parts.items()}
    if labels is None:
        own = label_names(parts["train"]) if isinstance(parts["train"], Dataset) else []
        labels = own or labels_in(row for part in rows.values() for row in part)
    splits = {name: Split([_with_ids(row, labels) for row in part], list(labels)) for name, part in rows.items()}

    flags = {"dataset": "The corpus", "output_dir": "", **flags}
    is_sector = "sections" in rows["train"][0]
    recipe: Recipe[Any] = (
        SectorRecipe(SectorArguments(**flags)) if is_sector else IntentRecipe(IntentArguments(**flags))
    )
    recipe.held_out = [split for name, split in splits.items() if name != "train"]
    model, examples = recipe.prepare(splits["train"], splits.get("validation", splits["train"]))
    model.config.mean_loss = True
    # On its own training data a model is too sure, so that would give no temperature.
    if validation := splits.get("validation", splits["train"] if is_sector else None):
        model.calibration = Calibration(partial(recipe.calibrate, validation=validation, map_documents=in_this_process))
    held_out = {name: recipe.encode(model, split) for name, split in splits.items() if name != "train"}
    return model.train(), {"train": recipe.epoch_examples(examples, 0), **held_out}


def _relabelled(row: Row, convert: Callable[[Any], Any]) -> Row:
    if "sections" in row:
        labels = [None if section.get("label") is None else convert(section["label"]) for section in row["sections"]]
        sections = [{"heading": "", **own, "label": label} for own, label in zip(row["sections"], labels, strict=True)]
        return {**row, "sections": sections}
    if "sentences" not in row or "labels" not in row:
        raise ValueError(f"A row needs `sentences` and `labels`, or `text` and `sections`; got {', '.join(row)}.")
    converted = {**row, "labels": list(map(convert, row["labels"]))}
    if row.get("accepted_labels"):
        converted["accepted_labels"] = [list(map(convert, label)) for label in row["accepted_labels"]]
    return converted


def _named_rows(part: Any, labels: Sequence[str] | None) -> list[Row]:
    names = (label_names(part) if isinstance(part, Dataset) else []) or labels or []

    def name(label: Any) -> str:
        if isinstance(label, str):
            return label
        if not 0 <= label < len(names):
            raise ValueError(f"The label id {label} has no name. Pass the names as `labels`.")
        return names[label]

    return [_relabelled(row, name) for row in part]


def _with_ids(row: Row, labels: Sequence[str]) -> Row:
    def id_of(label: str) -> int:
        if label not in labels:
            raise ValueError(f"The corpus has the label {label!r}, which is none of: {', '.join(labels)}.")
        return labels.index(label)

    return _relabelled(row, id_of)
