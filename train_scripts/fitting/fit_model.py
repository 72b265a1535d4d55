"""Fit a model to a user's labels, check it on their own documents, and save it."""

import json
import os
from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import torch
from tqdm import tqdm

from rubricate_core.atomic_files import exclusive
from rubricate_core.titles.function_words import is_english

from ..corpora.seen_documents import remember
from ..running.model_files import CARD_FILE, RESULTS_FILE, check_room, model_files, replacing_model
from ..starting.pretrained import MINILM
from .fit_report import Answer, FitReport
from .labelled_documents import LabelledDocument, every_label, read_examples
from .probe_models import name_vectors, probe_inputs, probe_model
from .probe_solving import LEANINGS, Example, solve_probe

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_FOLDS, _FOLDS_OF_MANY, _MANY_SENTENCES = 5, 3, 10_000
_SHARPNESSES = [2 ** (step / 4) for step in range(-8, 3)]
_FOREIGN_SHARE, _CHARS_TRIED = 0.1, 3000


def fit(
    examples: Any,
    output: str | os.PathLike[str],
    task: str | None = None,
    *,
    encoder: str | None = None,
    overwrite: bool = False,
    quiet: bool = False,
) -> FitReport:
    """Learn your own labels from a few labelled documents.

        print(rubricate.fit("labelled.xlsx", output="my-model"))
        rubricate.roles("A new text.", model="my-model")

    Args:
        examples: A file or folder that the trainers take, our own corrected output, a list of those, a Dataset,
            a DataFrame, or a list of rows.
        output: The model's folder.
        task: `roles` or `sections`, where the examples do not say.
        encoder: Any sentence encoder. By default a MiniLM, which is multilingual unless the text is English.
        overwrite: Replace the model in `output`.
        quiet: Show no progress bar.
    """
    _check_output(folder := Path(output).expanduser(), overwrite)
    task, documents = read_examples(examples, task)
    labels = list(
        dict.fromkeys(str(label) for example in documents for cell in example.labels for label in every_label(cell))
    )
    foreign = sum(not is_english(own.document.text[:_CHARS_TRIED]) for own in documents)
    encoder = encoder or (MULTILINGUAL if foreign > _FOREIGN_SHARE * len(documents) else MINILM)
    with torch.random.fork_rng(devices=[]):
        model = probe_model(task, encoder, labels)
    if encoder == MINILM and task == "roles":
        model.config.scripts = ["Latin"]

    sizes, prepared = [len(own.labels) for own in documents], []
    with tqdm(total=sum(sizes), desc="Reading", unit=" sentences", disable=quiet, leave=False) as bar:
        for own, inputs in zip(documents, probe_inputs(model, [own.document for own in documents]), strict=True):
            ids = torch.tensor([labels.index(label) if label else -1 for label in own.labels])
            others = [
                (at, labels.index(label)) for at, cell in enumerate(own.labels) for label in every_label(cell)[1:]
            ]
            prepared.append(Example(inputs, ids, others))
            bar.update(len(own.labels))
    solve = partial(solve_probe, model.probe, names=name_vectors(model), leanings=LEANINGS[task])
    answers = _cross_validate(model, documents, prepared, solve, quiet)
    solve(prepared)
    remember(model.processor, (own.row for own in documents))

    report = FitReport(Path(output), task, encoder, documents, answers)
    with exclusive(folder, inside=True), replacing_model(folder) as staged:
        _check_output(folder, overwrite)
        model.save_pretrained(staged)
        (staged / CARD_FILE).write_text(report.card(), encoding="utf-8")
        (staged / RESULTS_FILE).write_text(json.dumps(report.scores, indent=2) + "\n", encoding="utf-8")
    return report


def _check_output(folder: Path, overwrite: bool) -> None:
    if folder.exists() and not folder.is_dir():
        raise NotADirectoryError(f"Cannot write a model to {folder}: it is a file.")
    if not model_files(folder):
        # A model's dozens of source files would be lost among a project's own.
        if folder.exists() and any(not file.name.startswith(".") for file in folder.iterdir()):
            raise FileExistsError(f"{folder} holds other files than a model's. Choose a new folder.")
    elif not overwrite:
        raise FileExistsError(f"{folder} holds a model. Pass --overwrite to replace it.")
    check_room(folder)


def _cross_validate(
    model: Any, documents: Sequence[LabelledDocument], examples: Sequence[Example], solve: Any, quiet: bool
) -> list[Answer]:
    """What a model that has not seen its document says of each labelled sentence. That also calibrates the scores."""
    # Copies of a document stay on one side.
    texts = {text: index for index, text in enumerate(dict.fromkeys(own.document.text for own in documents))}
    count = min(len(texts), _FOLDS if sum(len(own.labels) for own in documents) < _MANY_SENTENCES else _FOLDS_OF_MANY)
    if count == 1:
        return []
    folds, labels = [texts[own.document.text] % count for own in documents], model.config.labels
    given, parts, majorities = list[str](), [], list[str]()
    for fold in tqdm(range(count), desc="Checking", disable=quiet, leave=False):
        solve(known := [own for own, at in zip(examples, folds, strict=True) if at != fold])
        ((majority, _),) = Counter(id_ for own in known for id_ in own.labels.tolist() if id_ >= 0).most_common(1)
        for document, (inputs, ids, _), at in zip(documents, examples, folds, strict=True):
            if at == fold:
                parts.append(torch.add(*model.probe(inputs, torch.ones_like(ids)[None]))[0, ids >= 0])
                given += filter(None, document.labels)
        majorities += [labels[majority]] * (len(given) - len(majorities))
    logits = torch.cat(parts)
    found = [labels[id_] for id_ in logits.argmax(1).tolist()]
    # Any of a sentence's labels is right.
    given = [answer if answer in every_label(cell) else cell for cell, answer in zip(given, found, strict=True)]
    is_right = torch.tensor(list(map(str.__eq__, given, found)))
    sharpness = min(
        _SHARPNESSES, key=lambda own: abs((own * logits).softmax(1).amax(1).mean() - is_right.float().mean())
    )
    model.probe.sharpness.fill_(sharpness)
    scores = (sharpness * logits).softmax(1).amax(1).tolist()
    return list(map(Answer, given, found, scores, majorities))
