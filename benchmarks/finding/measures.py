"""Ours on contracts and on questions, and the peers."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from statistics import fmean

import numpy as np

from rubricate.labellers import open_labeller
from rubricate_core.finding.example_files import read_examples
from rubricate_core.finding.examples import Example, Examples
from rubricate_core.finding.finder import Reading, read_document
from rubricate_core.finding.learning import learn
from rubricate_core.finding.verdicts import judge
from rubricate_core.matching.evidence import COSINE
from rubricate_core.matching.meanings import ENGLISH, meanings
from rubricate_core.matching.passages import cut_passages, right_passages
from rubricate_core.matching.probe import Probe
from rubricate_core.ready.sources import HubOptions
from rubricate_core.sections.outline import Outline
from rubricate_core.task import FIND_TASK
from rubricate_core.text.split_document import as_document
from train_scripts.ready.clause_kinds import CLAUSE_KINDS
from train_scripts.ready.matcher import fit_names
from train_scripts.ready.matcher_cases import contract_cases, heading_cases
from train_scripts.starting.pretrained import MINILM

from ..peers import versions
from ..retrieval.recall import Chunk, bm25_scores, long_questions
from ..store import Scores, Store
from .cells import COMMON_KINDS, Cell, by_commonness, score_cells

_LABELS = dict.fromkeys(CLAUSE_KINDS, "")
_GIVEN, _DRAWS, _FOLDS = 10, 3, 4
_SETFIT_STEPS, _SETFIT_OTHERS = 60, 150


@dataclass(frozen=True)
class Contracts:
    """Each test contract is read once, for all that is measured."""

    data_dir: Path

    def split(self, name: str) -> list[Example]:
        return read_examples(self.data_dir / f"contracts/{name}.jsonl.gz").documents

    @cached_property
    def test(self) -> list[tuple[Example, Reading]]:
        return [(one, read_document(meanings(HubOptions()), one.document, _LABELS, {})) for one in self.split("test")]

    def cells(self, probe: Probe | None) -> list[Cell]:
        return [
            Cell.of(label, reading, reading.verdict(label, probe), example.answers.get(label, []))
            for example, reading in self.test
            for label in _LABELS
        ]


@cache
def contracts_of(data_dir: Path | None) -> Contracts:
    if data_dir is None or not (data_dir / "contracts").is_dir():
        raise SystemExit("--data_dir must hold contracts/ and long_questions/.")
    return Contracts(data_dir)


def measure_names(store: Store) -> Scores:
    return by_commonness(contracts_of(store.data_dir).cells(None))


def measure_unseen_names(store: Store) -> Scores:
    """Each kind by a matcher that was fitted without it."""
    contracts = contracts_of(store.data_dir)
    cases = [
        *contract_cases(contracts.data_dir / "contracts/train.jsonl.gz", ENGLISH),
        *heading_cases(contracts.data_dir, ENGLISH),
    ]
    kinds, cells = sorted(_LABELS, key=lambda kind: (kind not in COMMON_KINDS, kind)), []
    for fold in range(_FOLDS):
        weights = fit_names(cases, left_out := kinds[fold::_FOLDS])
        cells += [
            Cell.of(label, reading, judge(weights, *reading.evidence[label]), example.answers.get(label, []))
            for example, reading in contracts.test
            for label in left_out
        ]
    return by_commonness(cells)


def measure_examples(store: Store) -> Scores:
    """The draws are successive blocks of training contracts."""
    contracts = contracts_of(store.data_dir)
    pool = contracts.split("train")
    drawn = (Examples(_LABELS, pool[_GIVEN * draw :][:_GIVEN]) for draw in range(_DRAWS))
    return by_commonness([cell for one in drawn for cell in contracts.cells(learn(meanings(HubOptions()), one).probe)])


def measure_model(store: Store) -> Scores:
    cells = contracts_of(store.data_dir).cells(open_labeller(FIND_TASK, "contracts")[0].probe)
    kinds = {
        label: {"present": sum(cell.is_present for cell in own), **score_cells(own)}
        for label in _LABELS
        if (own := [cell for cell in cells if cell.label == label])
    }
    return {**by_commonness(cells), "kinds": kinds}


def measure_questions(store: Store) -> Scores:
    """The peers rank the same passages. To MiniLM, each comes with its heading."""
    cells, firsts = [], dict[str, list[bool]](ours=[], bm25=[], minilm=[])
    for collection in long_questions(contracts_of(store.data_dir).data_dir, "test"):
        ((name, text),), asked = collection.texts.items(), [one["question"] for one in collection.questions]
        reading = read_document(meanings(HubOptions()), as_document(text), dict.fromkeys(asked, ""), {})
        chunks = [Chunk(name, one.start, one.end, text[one.start : one.end]) for one in reading.passages]
        for question, scores in zip(collection.questions, bm25_scores(asked, chunks), strict=True):
            label, is_right = question["question"], right_passages(reading.passages, question["evidence"])
            (evidence, place), verdict = reading.evidence[label], reading.verdict(label, None)
            cells.append(Cell.of(label, reading, verdict, question["evidence"]))
            for system, best in zip(
                firsts, (verdict.order[0], scores.argmax(), evidence.traits[place, :, COSINE].argmax()), strict=True
            ):
                firsts[system].append(bool(is_right[best]))
    gaps = {system: np.subtract(firsts["ours"], own, dtype=float) for system, own in firsts.items()}
    systems = {
        system: {"first": fmean(own), "error": gaps[system].std(ddof=1) / len(own) ** 0.5}
        for system, own in firsts.items()
    }
    return {**score_cells(cells), "systems": systems, "questions": len(cells)}


def measure_setfit(store: Store) -> Scores:
    """On the first block of examples, with our passages and our encoder. It only ranks."""
    from datasets import Dataset
    from setfit import SetFitModel, Trainer, TrainingArguments

    contracts = contracts_of(store.data_dir)
    texts, targets = map(np.concatenate, zip(*map(_passages, contracts.split("train")[:_GIVEN]), strict=True))
    others = np.random.default_rng(42).choice(np.flatnonzero(~targets.any(1)), _SETFIT_OTHERS, replace=False)
    tuned = [*np.flatnonzero(targets.any(1)), *others]
    model = SetFitModel.from_pretrained(
        MINILM, multi_target_strategy="one-vs-rest", head_params={"class_weight": "balanced"}
    )
    arguments = TrainingArguments(
        str(store.runs_dir / "setfit"), batch_size=16, max_steps=_SETFIT_STEPS, save_strategy="no", report_to="none"
    )
    rows = Dataset.from_dict({"text": texts[tuned].tolist(), "label": targets[tuned].astype(int).tolist()})
    Trainer(model, arguments, train_dataset=rows).train()
    model.fit(texts.tolist(), targets.astype(int), num_epochs=1)
    ranked: list[Sequence[bool]] = []
    for texts, targets in map(_passages, contracts.split("test")):
        order = np.argsort(-model.predict_proba(texts.tolist(), as_numpy=True), axis=0, kind="stable")
        ranked += [targets[order[:3, kind], kind] for kind in np.flatnonzero(targets.any(0))]
    return {
        "common": {"first": fmean(own[0] for own in ranked), "three": fmean(map(any, ranked))},
        "versions": versions("setfit"),
    }


def _passages(example: Example) -> tuple[np.ndarray, np.ndarray]:
    passages, text = cut_passages(Outline(example.document)), example.document.text
    targets = np.column_stack([right_passages(passages, example.answers.get(kind, [])) for kind in COMMON_KINDS])
    return np.array([" ".join(text[one.start : one.end].split()) for one in passages], object), targets
