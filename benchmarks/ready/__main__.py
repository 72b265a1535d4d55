"""Score a ready model's shipped files, and update its card's tables: python -m benchmarks.ready NAME --data_dir DIR"""

from collections.abc import Sequence
from functools import partial

from rubricate_core.ready.manifests import READY_MODELS, read_manifest

from ..store import Scores, Store, argument_parser, store_of
from .cards import write_card
from .measuring import MEASURES


def _measure(store: Store, name: str) -> Scores:
    return {**MEASURES[name](store), "weights": read_manifest(name)["trained_sha256"]}


def main(argv: Sequence[str] | None = None) -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("name", choices=READY_MODELS)
    args = parser.parse_args(argv)
    store, name = store_of(args), args.name
    if not store.tables_only:
        store.forget(f"ready-{name}")
    store.measure(f"ready-{name}", None, partial(_measure, store, name))
    write_card(name, store.get(f"ready-{name}"))


if __name__ == "__main__":
    main()
