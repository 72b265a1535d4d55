"""What each improvement on the papers' models gains: python -m benchmarks.improvements --data_dir DIR"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from statistics import fmean
from typing import Any

from rubricate.pipelines import load_model
from train_scripts.scoring.intent import score_intent
from train_scripts.scoring.sector import score_sector
from train_scripts.starting.pretrained import MINILM

from .intent import SEEDS, SMALL_CORPORA
from .page import NOT_RUN, cell, table, write_blocks
from .ready.measuring import share_kept_whole
from .store import Scores, Store, argument_parser, store_of


@dataclass(frozen=True)
class Step:
    """One row of an ablation: the flags of the row that it builds on, and some more."""

    key: str
    title: str
    flags: Sequence[str] = ()
    base: "Step | None" = None
    # Settings of the base row's trained model. A row that has them needs no training of its own.
    config: dict[str, Any] = field(default_factory=dict)

    @property
    def all_flags(self) -> list[str]:
        return [*(self.base.all_flags if self.base else ()), *self.flags]

    @property
    def trained_key(self) -> str:
        return self.base.key if self.base and self.config else self.key


_INTENT = Step("paper", "The paper's model", ("--encoder", MINILM, "--splits", "paper", "--num_train_epochs", "2"))
_MEAN = Step("mean", "`--sentence_pooling mean`", ("--sentence_pooling", "mean"), _INTENT)
_CONTEXT = Step("context", "`--context_size 192`", ("--context_size", "192"), _MEAN)
_TRANSFER = Step("transfer", "`--encoder abstracts`", ("--encoder", "abstracts"), _CONTEXT)
_AUXILIARY_FLAGS = ("--auxiliary_datasets", "csabstruct", "--max_auxiliary_samples", "400")
INTENT_STEPS = (
    *(_INTENT, _MEAN, _CONTEXT),
    Step("crf", "`--use_crf true`", ("--use_crf", "true"), _CONTEXT),
    Step("words", "`--word_evidence_weight 0.15`", (), _CONTEXT, {"word_evidence_weight": 0.15}),
    Step("heads", "`--auxiliary_datasets csabstruct`, 400 abstracts", _AUXILIARY_FLAGS, _CONTEXT),
    Step("larger", "`--encoder` all-MiniLM-L12-v2", ("--encoder", MINILM.replace("L6", "L12")), _CONTEXT),
    _TRANSFER,
    Step("transfer-plain", "`--context_size 0`", ("--context_size", "0"), _TRANSFER),
)

_SECTOR = Step("paper", "The paper's model", ("--lstm_size", "128", "--outputs", "topics", "--num_train_epochs", "4"))
_FROZEN = Step("transformer", "`--sentence_encoder transformer`", ("--sentence_encoder", "transformer"), _SECTOR)
_LEARNED = Step(
    "boundaries",
    "`--boundary_output true`, method `learned`",
    ("--boundary_output", "true", "--segmentation_method", "learned", "--boundary_threshold", "0.35"),
    _FROZEN,
)
_JOINT = Step(
    "joint",
    "`--segmentation_method joint`",
    ("--segmentation_method", "joint"),
    _LEARNED,
    {"segmentation_method": "joint"},
)
_HIDDEN = Step("hidden", "`--hidden_breaks_share 0.4`", ("--hidden_breaks_share", "0.4"), _JOINT)
_CUES = Step("cues", "`--boundary_cues true`", ("--boundary_cues", "true"), _HIDDEN)
_REGULARISED = Step(
    "regularised",
    "more dropout, weight decay, no clipping",
    ("--input_dropout", "0.4", "--weight_decay", "0.1", "--max_grad_norm", "0"),
    _CUES,
)
SECTOR_STEPS = (
    *(_SECTOR, _FROZEN, _LEARNED, _JOINT, _HIDDEN, _CUES, _REGULARISED),
    Step("alone", "`--single_section_share 0.25`", ("--single_section_share", "0.25"), _REGULARISED),
    # Regularising is meant for a run as long as the trainer's default.
    *(Step(f"{base.key}-longer", "ten epochs", ("--num_train_epochs", "10"), base) for base in (_CUES, _REGULARISED)),
)


def _trained(store: Store, kind: str, corpus: str, step: Step, flags: Sequence[str] = ()) -> tuple[Any, Scores]:
    own_flags = (step.base if step.base and step.config else step).all_flags
    name = f"ablation-{kind}-{step.trained_key}"
    folder, results = store.train(kind, name, corpus, [*own_flags, *flags, "--do_predict", "false"])
    model = load_model(folder)
    model.config.update(step.config)
    return model, results


def _intent_step(store: Store, step: Step) -> Scores:
    is_local = "--auxiliary_datasets" in step.all_flags and store.corpus_dir("csabstruct")
    flags = ["--auxiliary_data_dir", str(store.data_dir)] if is_local else []
    model, results = _trained(store, "intent", "csabstract", step, flags)
    if step.config:
        return score_intent(model, store.splits("csabstract", "paper")["validation"], topics=False)
    return {key: results["validation"][key] for key in ("micro_f1", "macro_f1")}


def _sector_step(store: Store, step: Step) -> Scores:
    model, _ = _trained(store, "sector", "wiki_disease", step, store.vector_cache_flags)
    store.cache_vectors(model)
    splits = store.splits("wiki_disease")
    validation = splits["validation"]
    return {
        **score_sector(model, validation),
        "flat_pk": score_sector(model, validation.without_line_breaks())["pk"],
        "whole": share_kept_whole(model.pipeline_class(model), validation),
    }


def _default_run(store: Store, corpus: str, seed: int) -> Scores:
    flags = ["--splits", "paper", "--seed", str(seed)]
    return store.train("intent", _default_name(corpus, seed), corpus, flags, preset="best")[1]


def _default_name(corpus: str, seed: int) -> str:
    return f"intent-best-{corpus}-seed{seed}"


def _ablation_table(store: Store, kind: str, steps: Sequence[Step], columns: dict[str, str]) -> str:
    rows = []
    for number, step in enumerate(steps, start=1):
        scores = store.get(f"ablation-{kind}-{step.key}")
        title = f"row {steps.index(step.base) + 1} with {step.title}" if step.base else step.title
        rows.append([number, title, *(cell(scores, key) for key in columns)])
    return table(["Row", "Model", *columns.values()], rows)


def _defaults_table(store: Store) -> str:
    rows = []
    for corpus in SMALL_CORPORA:
        runs = [store.get(_default_name(corpus, seed)) for seed in SEEDS[:3]]
        scores = [100 * run["test"]["micro_f1"] for run in runs if run]
        mean = f"{fmean(scores):.1f}" if len(scores) == len(runs) else NOT_RUN
        rows.append([f"`{corpus}`", *(cell(run, "test", "micro_f1") for run in runs), mean])
    return table(["Micro-F1", *(f"Seed {seed}" for seed in SEEDS[:3]), "Mean"], rows)


def write_tables(store: Store) -> None:
    sector_columns = {
        "pk": "Pk",
        "flat_pk": "Pk without line breaks",
        "sentence_accuracy": "Sentence accuracy",
        "whole": "Sections that, given alone, stay in one piece",
    }
    blocks = {
        "intent defaults": _defaults_table(store),
        "intent options": _ablation_table(
            store, "intent", INTENT_STEPS, {"micro_f1": "Micro-F1", "macro_f1": "Macro-F1"}
        ),
        "sector options": _ablation_table(store, "sector", SECTOR_STEPS, sector_columns),
    }
    write_blocks(store.page, blocks)


def main(argv: Sequence[str] | None = None) -> None:
    store = store_of(argument_parser(__doc__).parse_args(argv))
    planned: list[tuple[str, str, Callable[[], Scores]]] = [
        *((f"ablation-intent-{step.key}", "csabstract", partial(_intent_step, store, step)) for step in INTENT_STEPS),
        *((f"ablation-sector-{step.key}", "wiki_disease", partial(_sector_step, store, step)) for step in SECTOR_STEPS),
        *(
            (_default_name(corpus, seed), corpus, partial(_default_run, store, corpus, seed))
            for seed in SEEDS[:3]
            for corpus in SMALL_CORPORA
        ),
    ]
    try:
        for measurement in planned:
            store.measure(*measurement)
    finally:
        write_tables(store)


if __name__ == "__main__":
    main()
