"""SECTOR's experiments: python -m benchmarks.sector --data_dir DIR"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from statistics import fmean
from typing import Any

from dataset_scripts.wikisection import CONFIGURATIONS
from modeling_sector import SectorModel
from modeling_sector.configuration_sector import PAPER_ENCODERS
from train_scripts.scoring.sector import score_sector

from . import sector_baselines as baselines
from .page import NOT_RUN, cell, table, write_blocks
from .store import Scores, Store, parse_arguments

METHODS: dict[str, dict[str, Any]] = {
    "nl": {"method": "nl"},
    "max": {"method": "max"},
    "emd": {"method": "emd"},
    "bemd": {"method": "bemd", "bemd_form": "lagged"},
    "bemd, symmetric": {"method": "bemd", "bemd_form": "symmetric"},
}
SEEDS = (42, 43, 44)
WIKISECTION = tuple(f"wikisection_{name}" for name in CONFIGURATIONS)

_PUBLISHED_FLAGS = (
    "--learning_rate",
    "0.01",
    "--input_dropout",
    "0.5",
    "--lr_scheduler_type",
    "exponential",
    "--num_train_epochs",
    "30",
)


@dataclass(frozen=True)
class Run:
    corpus: str
    sentence_encoder: str
    seed: int = SEEDS[0]

    @property
    def name(self) -> str:
        return f"sector-{self.corpus}-{self.sentence_encoder}-seed{self.seed}"

    def flags(self) -> list[str]:
        flags = [] if self.sentence_encoder == "emb" else ["--sentence_encoder", self.sentence_encoder]
        if self.corpus in WIKISECTION:
            flags += [*_PUBLISHED_FLAGS, "--early_stopping_patience", "5"]
        if self.corpus.startswith("wikisection_de") and self.sentence_encoder == "emb":
            flags += ["--encoder", "google-bert/bert-base-multilingual-cased"]
        return [*flags, "--seed", str(self.seed)]

    def train(self, store: Store) -> tuple[SectorModel, Scores]:
        folder, results = store.train("sector", self.name, self.corpus, self.flags())
        return SectorModel.from_pretrained(folder), results

    def measure(self, store: Store) -> Scores:
        model, results = self.train(store)
        test = store.splits(self.corpus)["test"]
        # The trainer has scored the default method already.
        others = {name: score_sector(model, test, **options) for name, options in METHODS.items() if name != "bemd"}
        return {**results, "methods": {**others, "bemd": results["test"]}}


# The paper's best sentence encoder.
HEADLINE = [Run("wiki_disease", "bloom", seed) for seed in SEEDS]


def _segmenter_baselines(store: Store, corpus: str) -> Scores:
    test = store.splits(corpus)["test"]
    return {
        "No boundaries": baselines.score_segmenter(test, baselines.no_boundaries),
        "Every paragraph": baselines.score_segmenter(test, baselines.every_paragraph),
    }


def _disease_baselines(store: Store) -> Scores:
    splits = store.splits("wiki_disease")
    classifier = baselines.score_sentence_classifier(splits)
    return {
        **_segmenter_baselines(store, "wiki_disease"),
        "nltk's TextTiling": baselines.score_segmenter(splits["test"], baselines.text_tiling),
        **{f"Sentence classifier, `{method}`": scores for method, scores in classifier.items()},
        "Heading words by frequency": baselines.score_frequent_headings(splits),
    }


_COLUMNS = {
    "pk": "Pk",
    "window_diff": "WindowDiff",
    "f1": "Topic F1 = P@1",
    "map": "Topic MAP",
    "sentence_accuracy": "Sentence accuracy",
    "heading_p_at_1_all_pairs": "Heading P@1",
    "heading_map_all_pairs": "Heading MAP",
    "heading_p_at_1": "Heading P@1, known words",
    "heading_map": "Heading MAP, known words",
}


def _disease_table(store: Store) -> str:
    kept = [scores["methods"] for run in HEADLINE if (scores := store.get(run.name))]
    rows = [
        [
            f"`bloom`, {name}",
            *(f"{100 * fmean(run[name][key] for run in kept):.1f}" if kept else NOT_RUN for key in _COLUMNS),
        ]
        for name in METHODS
    ]
    simple = store.get("sector-baselines-wiki_disease") or {"Baselines": None}
    rows += [[name, *(cell(scores, key) for key in _COLUMNS)] for name, scores in simple.items() if name != "cpu"]
    return table([f"`wiki_disease`, the mean of {len(kept)} seeds", *_COLUMNS.values()], rows)


def write_tables(store: Store) -> None:
    published_rows = [
        [f"`{encoder}`", *(cell(store.get(Run(corpus, encoder).name), "test", "f1") for corpus in WIKISECTION)]
        for encoder in PAPER_ENCODERS
    ]
    blocks = {"sector disease": _disease_table(store)} if any(store.get(run.name) for run in HEADLINE) else {}
    if any(store.get(Run(corpus, encoder).name) for corpus in WIKISECTION for encoder in PAPER_ENCODERS):
        header = ["SECTOR's F1, bemd", *(f"`{name}`" for name in CONFIGURATIONS)]
        blocks["sector published setting"] = table(header, published_rows)
    write_blocks(store.page, blocks)


def main(argv: Sequence[str] | None = None) -> None:
    store, published = parse_arguments(argv, __doc__)
    runs = [Run(corpus, name) for corpus in WIKISECTION for name in PAPER_ENCODERS] if published else HEADLINE
    try:
        for run in runs:
            store.measure(run.name, run.corpus, partial(run.measure, store))
        if published:
            return
        store.measure("sector-baselines-wiki_disease", "wiki_disease", partial(_disease_baselines, store))
    finally:
        write_tables(store)


if __name__ == "__main__":
    main()
