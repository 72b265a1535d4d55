"""Rebuild a ready model: python -m benchmarks.ready NAME --data_dir DIR

It trains the model, packs it into the package, scores the shipped files, and updates the card's tables.
"""

import json
import sys
from collections.abc import Sequence
from functools import partial

from ready_models import READY_MODELS
from ready_models.cache import MANIFEST_FILE, PACKED_DIR
from ready_models.packing import pack_model
from rubricate.pipelines import load_model

from ..store import Store, argument_parser, store_of
from .cards import write_card
from .measuring import MEASURES
from .training import CORPORA, train


def shipped_weights_hash(name: str) -> str:
    return json.loads((PACKED_DIR / name / MANIFEST_FILE).read_text(encoding="utf-8"))["sha256"]["trained"]


def _measure(store: Store, name: str) -> dict[str, object]:
    return {**MEASURES[name](store), "weights": shipped_weights_hash(name)}


def main(argv: Sequence[str] | None = None) -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("name", choices=READY_MODELS)
    parser.add_argument("--corpus", help="train on this corpus in place of the stand-in, and leave the package alone")
    parser.add_argument("--measure_only", action="store_true", help="score the shipped files again; train nothing")
    args = parser.parse_args(argv)
    store, name, corpus = store_of(args), args.name, args.corpus or CORPORA[args.name][0]
    if not store.tables_only and not args.measure_only:
        folder, results = train(store, name, corpus)
        if corpus != CORPORA[name][0]:
            print(f"The model is in {folder}.", file=sys.stderr)
            return
        pack_model(load_model(folder), results["base_model"], PACKED_DIR / name)
    kept = store.get(f"ready-{name}")
    if kept and (args.measure_only or kept["weights"] != shipped_weights_hash(name)):
        store.forget(f"ready-{name}")
    store.measure(f"ready-{name}", corpus, partial(_measure, store, name))
    write_card(name, store.get(f"ready-{name}"))


if __name__ == "__main__":
    main()
