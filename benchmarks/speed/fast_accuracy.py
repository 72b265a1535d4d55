"""What the fast mode costs in accuracy."""

from typing import Any

import rubricate
from train_scripts.scoring.intent import score_intent
from train_scripts.scoring.sector import score_sector

from ..ready.measuring import LABEL_MAPS
from ..store import Scores, Store

ABSTRACT_CORPORA = ("pmc_rct", "csabstruct", "biorc800")


def measure_fast_accuracy(store: Store, repeats: int) -> Scores:
    """The scores in fp32 are those that `benchmarks.ready` keeps."""
    roles: Any = rubricate.pipeline(model="abstracts", device="cpu", fast=True)
    sections: Any = rubricate.pipeline(model="diseases", device="cpu", fast=True)
    scores = {
        corpus: score_intent(roles.model, store.splits(corpus)["test"], topics=False, label_map=LABEL_MAPS.get(corpus))
        for corpus in ABSTRACT_CORPORA
    }
    return {
        **{corpus: {"micro_f1": own["micro_f1"]} for corpus, own in scores.items()},
        "test": score_sector(sections.model, store.splits("wiki_disease")["test"], headings=False),
        "precision": roles.precision,
    }
