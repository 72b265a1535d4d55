"""Fit how `candidate_labels` weighs its evidence, on articles whose headings stand in for a user's names."""

import random
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import nn
from torch.nn.utils.rnn import pad_sequence

from dataset_scripts import load_corpus
from dataset_scripts.schema import HEADING_SEPARATOR
from rubricate_core.matching.meanings import ENGLISH, meanings
from rubricate_core.matching.name_evidence import NameEvidence, name_evidence
from rubricate_core.matching.named_sections import PARTS
from rubricate_core.ready.manifests import packed_folder
from rubricate_core.ready.sources import HubOptions
from rubricate_core.runtime.model_parts import Location
from rubricate_core.runtime.networks import load_exported
from rubricate_core.sections.outline import Outline
from rubricate_core.sections.section import is_other
from rubricate_core.task import sigmoid
from rubricate_core.text.split_document import as_document

from .clause_kinds import CLAUSE_KINDS
from .layer_fitting import Layers, minimise
from .matcher_cases import headed_rows, within

# The weights serve other languages too, whose corpora alone fitted worse ones.
_CORPORA = ("legal", "guidance", "statutes", "papers", "wiki_general", "wiki_disease", "textbooks", "health_pages")
_CHARS_A_CORPUS = 90_000
# Its labels name a section in other words than its heading, as a user's do.
_LABELLED, _LABELLED_SHARE = "wiki_disease", 3
_MOST_NAMES, _MOST_SENTENCES, _MOST_LIKENESS = 28, 120, 0.55
# Sections are cut short in this share of the documents, since a clause or a note has few sentences.
_TERSE_SHARE = 0.7
# Whoever gives many names mostly covers the text with them, and a text without headings shows less of what they miss.
_FEW_NAMES, _UNCOVERED_WEIGHT = 8, (0.5, 0.05)


class NamedText(NamedTuple):
    """`labels` has each sentence's name, and the number of names for "Other"."""

    evidence: NameEvidence
    follows_heading: np.ndarray
    labels: np.ndarray


def named_text(text: str, names: Sequence[str], starts: Sequence[int], labels: Sequence[str]) -> NamedText:
    """Each section has a start and a label."""
    hub, document = HubOptions(), as_document(text)
    outline, model = Outline(document), load_exported(Location(packed_folder("general"), hub))
    chances = sigmoid(model.read(model.encode([document]), False)["boundary_logits"][0, : len(document.spans)])
    evidence = name_evidence(meanings(hub), outline, chances, dict.fromkeys(names, ""))
    own = (labels[bisect_right(starts, span.start) - 1] for span in document.spans)
    ids = [names.index(label) if label in names else len(names) for label in own]
    return NamedText(evidence, outline.follows_heading, np.array(ids))


def naming_cases(data_dir: Path) -> Iterator[NamedText]:
    table = meanings(HubOptions())
    for corpus in _CORPORA:
        rows, generator = headed_rows(data_dir, corpus, ENGLISH, "train"), random.Random(corpus)
        classes = []
        if corpus == _LABELLED:
            classes = load_corpus(corpus, data_dir / corpus)["train"].features["sections"].feature["label"].names
        pool = [label for row in rows for _, label, _ in _sections(row, classes) if label]
        for row in within(rows, _CHARS_A_CORPUS * (_LABELLED_SHARE if classes else 1)):
            for is_terse in (False, True) if generator.random() < _TERSE_SHARE else (False,):
                sections = _sections(row, classes, generator.choice([0, 0, 0, -1]))
                text, starts, labels = _drawn_text(sections, is_terse, generator)
                if not (own := sorted(set(filter(None, labels)))):
                    continue
                # Some of its own names are left out, so that it has "Other" too.
                kept = generator.choice([1, 1, 1, 0.7, 0.4, 0])
                others = sorted(set(generator.sample(pool, generator.choice([2, 6, 15, 60]))) - set(own))
                if not kept and corpus not in ("legal", "statutes"):
                    others = generator.sample(list(CLAUSE_KINDS), generator.choice([2, 4, 8]))
                if others and not classes:
                    likeness = (table.vectors(others) @ table.vectors(own).T).max(1)
                    others = [name for name, value in zip(others, likeness, strict=True) if value < _MOST_LIKENESS]
                if names := [*(name for name in own if generator.random() < kept), *others][:_MOST_NAMES]:
                    yield named_text(text, names, starts, labels)


def _sections(row: Mapping[str, Any], classes: Sequence[str], level: int = 0) -> list[tuple[list[str], str, str]]:
    """Each one's headings, its label from the heading of that `level`, and its text."""
    sections = []
    for section in row["sections"]:
        path = [name.lstrip("0123456789. ") for name in section["heading"].split(HEADING_SEPARATOR)]
        label = classes[section["label"]].rpartition(".")[2] if classes else path[level].lower()
        is_name = any(map(str.isalpha, label)) and not is_other(label) and "." not in label and len(label.split()) <= 6
        sections.append((path, label * is_name, row["text"][section["start"] : section["end"]].strip()))
    return sections


def _drawn_text(
    sections: Sequence[tuple[list[str], str, str]], is_terse: bool, generator: random.Random
) -> tuple[str, list[int], list[str]]:
    """With its headings, with them run in, without them, or without line breaks too."""
    form = generator.choice(["headed", "headed", "run in", "plain", "plain", "plain", "plain", "unbroken"])
    text, starts, labels, above = "", [], [], list[str]()
    for path, label, body in sections:
        if is_terse:
            body = " ".join(as_document(body).sentences[: generator.choice([1, 2, 3, 4])])
        starts.append(len(text))
        labels.append(label)
        for depth, name in enumerate(path):
            if name and above[: depth + 1] != path[: depth + 1]:
                text += {"headed": f"{'#' * (depth + 1)} {name}\n\n", "run in": f"{name.title()}. " * (not depth)}.get(
                    form, ""
                )
        text, above = text + (" ".join(body.split()) + " " if form == "unbroken" else body + "\n\n"), path
    return text, starts, labels


def fit_naming(cases: Sequence[NamedText]) -> dict[str, np.ndarray]:
    """Each sentence's probability is fitted after the chain, so that scores mean what they say."""
    layers = nn.ModuleDict()
    for part in PARTS:
        usual = np.vstack([(inputs := getattr(case.evidence, part)).reshape(-1, inputs.shape[-1]) for case in cases])
        layers[part] = Layers(torch.from_numpy(usual), 0, 1)
    for part in ("changes", "doubt"):
        nn.init.constant_(layers[part].get_parameter("bias"), -2.5)

    def loss_of(batch: torch.Tensor) -> torch.Tensor:
        logits, changes, doubts, labels, used = [], [], [], [], slice(_MOST_SENTENCES)
        for evidence, follows_heading, own in map(cases.__getitem__, batch.tolist()):
            names, other, change, doubt = (
                layers[part](torch.from_numpy(getattr(evidence, part)[used]))[..., 0] for part in PARTS
            )
            unused = names.new_full((len(names), _MOST_NAMES - names.shape[1]), -1e4)
            logits.append(torch.cat([names, other[:, None], unused], 1))
            change = torch.where(torch.from_numpy(evidence.opens_heading[used]), 1, change.sigmoid())
            changes.append(change * torch.from_numpy(~follows_heading[used]) * (1 - 1e-6) + 1e-6)
            doubts.append(doubt.sigmoid())
            labels.append(torch.from_numpy(own[used]))
        is_used, wanted = torch.stack([own[0] > -1e3 for own in logits]), pad_sequence(labels, True, -100)
        found = _smoothed(pad_sequence(logits, True), pad_sequence(changes, True, 1.0), is_used)
        found = torch.lerp(found, 1 / is_used.sum(1)[:, None, None], pad_sequence(doubts, True)[..., None])
        losses = nn.functional.nll_loss((found + 1e-9).log().transpose(1, 2), wanted, reduction="none")
        return (losses.sum(1) / (wanted >= 0).sum(1)).mean()

    minimise(layers, loss_of, torch.tensor(list(map(_weight, cases))), 1e-3, steps=300, batch_size=24)
    return {name: values for part in PARTS for name, values in layers[part].stored(part).items()}  # type: ignore[operator]


def _weight(case: NamedText) -> float:
    count, is_headed = case.evidence.names.shape[1], case.evidence.names[..., 1:].any() or case.follows_heading.any()
    return 1.0 if is_headed or (case.labels == count).mean() < 0.25 else _UNCOVERED_WEIGHT[count > _FEW_NAMES]


def _smoothed(logits: torch.Tensor, changes: torch.Tensor, is_used: torch.Tensor) -> torch.Tensor:
    """The chain of `named_sections`, for a batch and with gradients."""
    anew, likelihoods = is_used / is_used.sum(1, keepdim=True), (logits.softmax(2) + 1e-9) * is_used[:, None]
    steps = list(zip(likelihoods.unbind(1), changes[..., None].unbind(1), strict=True))
    ahead, behind = [anew], [anew]
    for likelihood, change in steps:
        ahead.append(nn.functional.normalize(torch.lerp(ahead[-1], anew, change) * likelihood, 1, eps=1e-30))
    for likelihood, change in steps[:0:-1]:
        behind.append(torch.lerp(nn.functional.normalize(behind[-1] * likelihood, 1, eps=1e-30), anew, change))
    return nn.functional.normalize(torch.stack(ahead[1:], 1) * torch.stack(behind[::-1], 1), 1, dim=2, eps=1e-30)
