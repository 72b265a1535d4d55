"""INTENT's experiments: python -m benchmarks.intent --data_dir DIR"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from statistics import fmean

from .intent_baselines import npmi, tfidf_micro_f1, topic_baselines
from .page import NOT_RUN, cell, table, write_blocks
from .store import Scores, Store, parse_arguments

SEEDS = (42, 43, 44, 45)
SMALL_CORPORA = ("chemical", "nicta_piboso", "csabstract")
CORPORA = (*SMALL_CORPORA, "pmc_rct")
PUBLISHED_CORPORA = (*SMALL_CORPORA, "pubmed20k")

_PERPLEXITIES = {
    "perplexity_sampled": "INTENT, in the authors' form",
    "perplexity": "with the mean theta and the best labels",
    "perplexity_elbo": "its ELBO bound",
    "perplexity_shuffled_theta": "with another document's theta",
}
_MINILM = ("--encoder", "sentence-transformers/all-MiniLM-L6-v2")
_PUBLISHED_FLAGS = (
    *("--encoder", "allenai/scibert_scivocab_uncased", "--learning_rate", "1e-5", "--topic_learning_rate", "1e-3"),
    *("--per_device_train_batch_size", "16", "--num_train_epochs", "100", "--lr_scheduler_type", "constant"),
    *("--warmup_ratio", "0", "--attention_dropout", "0.1"),
)


@dataclass(frozen=True)
class Run:
    corpus: str
    num_topics: int = 10
    seed: int = SEEDS[0]
    published: bool = False

    @property
    def name(self) -> str:
        return f"intent-{'scibert' if self.published else 'minilm'}-{self.corpus}-k{self.num_topics}-seed{self.seed}"

    def flags(self) -> list[str]:
        flags = [*(_PUBLISHED_FLAGS if self.published else _MINILM), "--seed", str(self.seed)]
        if self.num_topics != Run.num_topics:
            flags += ["--num_topics", str(self.num_topics)]
        if self.corpus == "pmc_rct":
            flags += ["--num_train_epochs", "2"]  # each is four times as long as another corpus's
        return [*flags, "--splits", _splits(self.corpus)]

    def measure(self, store: Store) -> Scores:
        _, results = store.train("intent", self.name, self.corpus, self.flags())
        splits = store.splits(self.corpus, _splits(self.corpus))
        results["test"]["npmi"] = npmi(results["test"]["top_words"]["topics"], splits)
        return results


def _splits(corpus: str) -> str:
    return "official" if corpus == "pmc_rct" else "paper"


def _baselines(store: Store, corpus: str) -> Scores:
    splits = store.splits(corpus, _splits(corpus))
    topics = {str(k): topic_baselines(splits, k) for k in ((10, 50) if corpus == "csabstract" else (10,))}
    return {"tfidf": tfidf_micro_f1(splits), **topics}


def planned_runs(published: bool) -> list[Run]:
    if published:
        return [Run(corpus, k, seed, published) for seed in SEEDS for corpus in PUBLISHED_CORPORA for k in (10, 50)]
    return [*map(Run, CORPORA), Run("csabstract", 50)]


def _label_table(store: Store) -> str:
    rows = []
    for run in [*map(Run, CORPORA), Run("csabstract", 50)]:
        results, baselines = store.get(run.name), store.get(f"intent-baselines-{run.corpus}")
        figures = [cell(results, "test", "micro_f1"), cell(results, "test", "macro_f1"), cell(baselines, "tfidf")]
        rows.append([f"`{run.corpus}`", run.num_topics, *figures])
    return table(["Corpus", "K", "INTENT micro-F1", "INTENT macro-F1", "TF-IDF micro-F1"], rows)


def _topic_tables(store: Store) -> tuple[str, str]:
    whole, fine = partial(cell, scale=1, digits=0), partial(cell, scale=1, digits=3)
    perplexities, coherences = [], []
    for run in [*map(Run, CORPORA), Run("csabstract", 50)]:
        results, baselines, k = store.get(run.name), store.get(f"intent-baselines-{run.corpus}"), str(run.num_topics)
        ours = [whole(results, "test", key) for key in _PERPLEXITIES]
        theirs = [whole(baselines, k, model, "perplexity") for model in ("unigram", "lda")]
        perplexities.append([f"`{run.corpus}`", k, *ours, *theirs])
        coherence = [fine(results, "test", "npmi"), *(fine(baselines, k, model, "npmi") for model in ("lda", "random"))]
        distinct = [whole(results, "test", "distinct_top_words"), whole(baselines, k, "lda", "distinct_top_words")]
        coherences.append([f"`{run.corpus}`", k, *coherence, *distinct])
    return (
        table(["Corpus", "K", *_PERPLEXITIES.values(), "Unigram a label", "LDA"], perplexities),
        table(["Corpus", "K", "INTENT", "LDA", "Random words", "Distinct words: INTENT", "LDA"], coherences),
    )


def _micro_f1s(store: Store, runs: list[Run]) -> list[float]:
    return [100 * results["test"]["micro_f1"] for run in runs if (results := store.get(run.name))]


def _published_setting(store: Store) -> str:
    def mean(corpus: str, k: int) -> str:
        scores = _micro_f1s(store, [Run(corpus, k, seed, published=True) for seed in SEEDS])
        return f"{fmean(scores):.1f} ({len(scores)} runs)" if scores else NOT_RUN

    rows = [[f"K = {k}", *(mean(corpus, k) for corpus in PUBLISHED_CORPORA)] for k in (10, 50)]
    return table(["INTENT on SciBERT", *(f"`{corpus}`" for corpus in PUBLISHED_CORPORA)], rows)


def write_tables(store: Store) -> None:
    perplexity, coherence = _topic_tables(store)
    blocks = {}
    if any(store.get(run.name) for run in planned_runs(published=False)):
        blocks = {"intent labels": _label_table(store), "intent perplexity": perplexity, "intent npmi": coherence}
    if any(store.get(run.name) for run in planned_runs(published=True)):
        blocks["intent published setting"] = _published_setting(store)
    write_blocks(store.page, blocks)


def main(argv: Sequence[str] | None = None) -> None:
    store, published = parse_arguments(argv, __doc__)
    try:
        for corpus in () if published else CORPORA:
            store.measure(f"intent-baselines-{corpus}", corpus, partial(_baselines, store, corpus))
        for run in planned_runs(published):
            store.measure(run.name, run.corpus, partial(run.measure, store))
    finally:
        write_tables(store)


if __name__ == "__main__":
    main()
