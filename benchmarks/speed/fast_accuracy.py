"""What the fast mode costs in accuracy."""

from typing import Any

import rubricate
from train_scripts.scoring.sector import score_sector

from ..ready.measuring import ABSTRACT_CORPORA, score_roles
from ..store import Scores, Store


def measure_fast_accuracy(store: Store, repeats: int) -> Scores:
    """The scores in fp32 are those that `benchmarks.ready` keeps."""
    roles: Any = rubricate.pipeline(model="abstracts", device="cpu", fast=True)
    sections: Any = rubricate.pipeline(model="diseases", device="cpu", fast=True)
    return {
        **{corpus: score_roles(roles.model, corpus, store.splits(corpus)["test"]) for corpus in ABSTRACT_CORPORA},
        "test": score_sector(sections.model, store.splits("wiki_disease")["test"], headings=False),
        "precision": roles.precision,
    }
