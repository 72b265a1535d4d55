"""What the fast mode costs in accuracy."""

from train_scripts.ready.abstracts_corpus import under_our_labels

from ..ready.roles import score_rows
from ..store import Scores, Store

FAST_CORPORA = ("biorc800", "raamove", "pmc_rct")


def measure_fast_accuracy(store: Store, repeats: int) -> Scores:
    """The scores in fp32 are those that `benchmarks.ready` keeps."""
    tests = {corpus: under_our_labels(corpus, store.splits(corpus)["test"]) for corpus in FAST_CORPORA}
    return {corpus: score_rows("abstracts", test, fast=True, device="cpu") for corpus, test in tests.items()}
