"""What the fast mode costs in accuracy."""

from train_scripts.scoring.sector import score_sector

from ..ready.roles import ABSTRACT_CORPORA, score_roles
from ..store import Scores, Store
from .throughput import fast_pipelines


def measure_fast_accuracy(store: Store, repeats: int) -> Scores:
    """The scores in fp32 are those that `benchmarks.ready` keeps."""
    scores = {
        mode: {corpus: score_roles(roles.model, corpus, store.splits(corpus)["test"]) for corpus in ABSTRACT_CORPORA}
        for mode, roles in fast_pipelines("abstracts").items()
    }
    for mode, sections in fast_pipelines("diseases").items():
        scores[mode]["test"] = score_sector(sections.model, store.splits("wiki_disease")["test"], headings=False)
    return scores
