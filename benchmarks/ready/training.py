"""How each ready model is trained. All else is the trainers' defaults."""

from pathlib import Path

from dataset_scripts import export_corpus
from train_scripts.build_sector import MINILM

from ..store import Scores, Store
from .abstracts_corpus import joined_corpus

# The corpus that each was trained on, and the public one that can take its place.
CORPORA = {
    "abstracts": ("pmc_rct", "pubmed20k"),
    "diseases": ("wiki_disease", "wikisection_en_disease"),
    "general": ("wiki_general", "wikisection_en_city"),
}
_FLAGS = {
    "abstracts": (
        *("--encoder", MINILM, "--freeze_layers", "2", "--num_topics", "20", "--num_train_epochs", "3"),
        *("--word_evidence_weight", "0"),
    ),
    "diseases": (
        "--heading_vocab_size",
        "500",
        "--learning_rate",
        "0.007",
        "--weight_decay",
        "0.2",
        "--num_train_epochs",
        "12",
    ),
    "general": (
        *("--sentence_encoder", "emb", "--heading_vocab_size", "500", "--num_train_epochs", "7"),
        # On validation data, these also keep lone sections whole, which the trainer's own choice does not weigh.
        *("--single_section_share", "0.4", "--boundary_threshold", "0.42", "--unbroken_threshold", "0.14"),
    ),
}
_LAST_EPOCH_FLAGS = (
    *("--freeze_layers", "2", "--num_train_epochs", "1"),
    *("--learning_rate", "5e-5", "--head_learning_rate", "3e-4"),
)
_SEED = 42


def train(store: Store, name: str, corpus: str) -> tuple[Path, Scores]:
    """The model's folder in fp32, and its results.json. The test split is left to the shipped files."""
    run = f"ready-{name}" if corpus == CORPORA[name][0] else f"ready-{name}-{corpus}"
    flags = [*_FLAGS[name], "--do_predict", "false"]
    if name != "abstracts":
        return store.train("sector", run, corpus, [*flags, *store.vector_cache_flags], preset="best")
    first, results = _train_abstracts(store, run, corpus, flags, _SEED, least_confidence=0.0)
    # Half of CSAbstruct's labels are disputed, so a last epoch has only the surer ones.
    flags = ["--model_name_or_path", str(first), *_LAST_EPOCH_FLAGS, "--do_predict", "false"]
    return _train_abstracts(store, f"{run}-sure", corpus, flags, _SEED + 1, least_confidence=0.55)[0], results


def _train_abstracts(
    store: Store, run: str, corpus: str, flags: list[str], seed: int, least_confidence: float
) -> tuple[Path, Scores]:
    folder = store.runs_dir / f"{run}-corpus"
    if not folder.exists():
        joined = joined_corpus([store.splits(corpus), store.splits("csabstruct")], seed, least_confidence)
        export_corpus(joined, folder, "abstracts")
    return store.train("intent", run, str(folder), flags, preset="best")
