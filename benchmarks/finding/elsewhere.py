"""Whether `found` and `absent` can be trusted in other text than contracts."""

from collections.abc import Sequence

from rubricate_core.finding.examples import Example, Examples
from rubricate_core.finding.finder import read_document
from rubricate_core.finding.learning import learn
from rubricate_core.matching.meanings import meanings
from rubricate_core.ready.sources import HubOptions
from train_scripts.fitting.labelled_documents import LabelledDocument

from ..own_labels.trades import TRADES, documents_of, held_out, short_name
from ..store import Scores, Store
from .cells import Cell, score_cells

CORPORA = ("clinical_notes", "wiki_disease", "nicta_piboso", "peer_reviews")
WAYS = {"names": "names", "examples": "ten examples"}
_GIVEN, _DRAWS = 10, 3
# Nobody would look for these.
_LEFT_OUT = ("other", "structure")


def measure_elsewhere(store: Store) -> Scores:
    return {corpus: _measure(store, corpus) for corpus in CORPORA}


def _measure(store: Store, corpus: str) -> Scores:
    train, table = store.splits(corpus)["train"], meanings(HubOptions())
    labels = {name: "" for name in map(short_name, train.labels) if name not in _LEFT_OUT}
    pool = [_example(one, list(labels)) for one in documents_of(train, TRADES[corpus].task, _GIVEN * _DRAWS)]
    probes = [learn(table, Examples(labels, pool[at : at + _GIVEN])).probe for at in range(0, len(pool), _GIVEN)]
    test = [
        (_example(one, list(labels)), read_document(table, one.document, labels, {})) for one in held_out(store, corpus)
    ]
    return {
        way: score_cells(
            [
                Cell.of(label, reading, reading.verdict(label, probe), example.answers[label])
                for probe in (probes if way == "examples" else [None])
                for example, reading in test
                for label in labels
            ]
        )
        for way in WAYS
    }


def _example(labelled: LabelledDocument, names: Sequence[str]) -> Example:
    pairs = list(zip(labelled.labels, labelled.document.spans, strict=True))
    return Example(labelled.document, {name: [span[:2] for label, span in pairs if label == name] for name in names})
