"""Fit a model to a user's labels, check it on their own documents, and save it."""

import json
import os
from bisect import bisect
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Any

import torch
from tqdm import tqdm

from rubricate_core.atomic_files import exclusive
from rubricate_core.finding.example_files import read_examples as read_found_examples
from rubricate_core.titles.function_words import is_english

from ..corpora.seen_documents import remember
from ..exporting.model_export import add_export
from ..running.model_files import CARD_FILE, RESULTS_FILE, check_room, model_files, replacing_model
from ..starting.pretrained import MINILM
from .fit_finder import FindReport, fit_finder
from .fit_report import Answer, FitReport
from .labelled_documents import LabelledDocument, every_label, read_examples
from .probe_models import MULTILINGUAL, name_vectors, probe_inputs, probe_model, static_probe_model
from .probe_solving import LEANINGS, Example, solve_probe

_FOLDS, _FOLDS_OF_MANY, _MANY_SENTENCES = 5, 3, 10_000
_MOST_TAUGHT_SENTENCES = 20_000
_SHARPNESSES = [2 ** (step / 4) for step in range(-8, 3)]
_FOREIGN_SHARE, _CHARS_TRIED = 0.1, 3000


def fit(
    examples: Any,
    output: str | os.PathLike[str],
    task: str | None = None,
    *,
    encoder: str | None = None,
    small: bool = False,
    overwrite: bool = False,
    quiet: bool = False,
) -> FitReport | FindReport:
    """Learn your own labels from a few labelled documents.

        print(rubricate.fit("labelled.xlsx", output="my-model"))
        rubricate.roles("A new text.", model="my-model")

    Args:
        examples: A file or folder that the trainers take, our own corrected output, a list of those, a Dataset,
            a DataFrame, or a list of rows.
        output: The model's folder.
        task: `roles` or `sections`, where the examples do not say; or `find`, with what `rubricate.find` takes.
        encoder: Any sentence encoder. By default a MiniLM, which is multilingual unless the text is English.
        small: Build on static word pieces. The usual model then labels any unlabelled documents for it.
        overwrite: Replace the model in `output`.
        quiet: Show no progress bar.
    """
    _check_output(folder := Path(output).expanduser(), overwrite)
    if task == "find":
        if encoder or small:
            raise ValueError("A model for find has its own encoders, so it takes neither encoder nor small.")
        return _saved(*fit_finder(read_found_examples(examples), output, quiet), folder, overwrite)
    task, documents, unlabelled = read_examples(examples, task)
    cells = (cell for example in documents for cell in example.labels)
    labels = list(dict.fromkeys(str(label) for cell in cells for label in every_label(cell)))
    foreign = sum(not is_english(example.document.text[:_CHARS_TRIED]) for example in documents)
    encoder = encoder or (MULTILINGUAL if foreign > _FOREIGN_SHARE * len(documents) else MINILM)
    with torch.random.fork_rng(devices=[]):
        model = (static_probe_model if small else probe_model)(task, encoder, labels)
        taught = (
            teach(probe_model(task, encoder, labels), task, documents, unlabelled, quiet)
            if small and unlabelled
            else []
        )
    if encoder == MINILM and task == "roles":
        model.config.scripts = ["Latin"]
    prepared = _examples(model, documents, quiet)
    solve = partial(solve_probe, model.probe, names=name_vectors(model), leanings=LEANINGS[task])
    # The teacher has seen every label, so what it taught stays out of the check.
    answers = _cross_validate(model, documents, prepared, solve, quiet)
    solve(prepared + _examples(model, taught, quiet))
    remember(model.processor, (example.row for example in documents))
    return _saved(
        model, FitReport(Path(output), task, encoder, documents, answers, small, len(taught)), folder, overwrite
    )


def _saved(model: Any, report: FitReport | FindReport, folder: Path, overwrite: bool) -> FitReport | FindReport:
    with exclusive(folder, inside=True), replacing_model(folder) as staged:
        _check_output(folder, overwrite)
        model.save_pretrained(staged)
        if isinstance(report, FitReport):
            add_export(model, staged, staged)
        (staged / CARD_FILE).write_text(report.card(), encoding="utf-8")
        (staged / RESULTS_FILE).write_text(json.dumps(report.scores, indent=2) + "\n", encoding="utf-8")
    return report


def teach(
    teacher: Any, task: str, documents: Sequence[LabelledDocument], unlabelled: Sequence[LabelledDocument], quiet: bool
) -> list[LabelledDocument]:
    """The first of the `unlabelled` documents, with the labels of a `teacher` that is fitted to the others."""
    solve_probe(teacher.probe, _examples(teacher, documents, quiet), name_vectors(teacher), LEANINGS[task])
    totals = list(accumulate(len(example.labels) for example in unlabelled))
    chosen, labels, taught = unlabelled[: bisect(totals, _MOST_TAUGHT_SENTENCES) + 1], teacher.config.labels, []
    for document, (inputs, ids, _) in zip(chosen, _examples(teacher, chosen, quiet), strict=True):
        best = torch.add(*teacher.probe(inputs, torch.ones_like(ids)[None]))[0].argmax(1)
        taught.append(replace(document, labels=[labels[id_] for id_ in best.tolist()]))
    return taught


def _examples(model: Any, documents: Sequence[LabelledDocument], quiet: bool) -> list[Example]:
    labels, size, examples = model.config.labels, sum(len(example.labels) for example in documents), []
    with tqdm(total=size, desc="Reading", unit=" sentences", disable=quiet, leave=False) as bar:
        for example, inputs in zip(documents, probe_inputs(model, [one.document for one in documents]), strict=True):
            cells = example.labels
            ids = torch.tensor([labels.index(cell) if cell else -1 for cell in cells])
            others = [(at, labels.index(label)) for at, cell in enumerate(cells) for label in every_label(cell)[1:]]
            examples.append(Example(inputs, ids, others))
            bar.update(len(cells))
    return examples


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
    texts = {text: index for index, text in enumerate(dict.fromkeys(document.document.text for document in documents))}
    count = min(
        len(texts), _FOLDS if sum(len(document.labels) for document in documents) < _MANY_SENTENCES else _FOLDS_OF_MANY
    )
    if count == 1:
        return []
    folds, labels = [texts[document.document.text] % count for document in documents], model.config.labels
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
