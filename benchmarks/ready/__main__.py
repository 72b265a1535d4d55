"""Score a ready model's shipped files, and update its card's tables: python -m benchmarks.ready NAME --data_dir DIR"""

import hashlib
from collections.abc import Callable, Sequence
from functools import partial

from rubricate.stages import InstalledStages
from rubricate_core.ready.manifests import READY_MODELS, TITLE_ADAPTER, read_manifest
from rubricate_core.titles.ranker import ranker_path

from ..finding.measures import measure_model
from ..store import Scores, Store, argument_parser, store_of
from .cards import write_card
from .general import measure_general
from .roles import measure_roles
from .titles import measure_titles
from .topics import measure_diseases, measure_papers

MEASURES: dict[str, Callable[[Store], Scores]] = {
    **{name: partial(measure_roles, name) for name in READY_MODELS if name.startswith("abstracts")},
    "contracts": measure_model,
    "diseases": measure_diseases,
    "general": measure_general,
    "papers": measure_papers,
    "titles": lambda store: {
        "phrases": measure_titles(store),
        "generated": measure_titles(store, InstalledStages({}).title_writer(is_required=True)),
    },
}


def weights_hash(name: str) -> str:
    if name in READY_MODELS:
        return read_manifest(name)["trained_sha256"]
    return hashlib.sha256(ranker_path().read_bytes() + TITLE_ADAPTER.read_bytes()).hexdigest()


def main(argv: Sequence[str] | None = None) -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("name", choices=list(MEASURES))
    args = parser.parse_args(argv)
    store, name = store_of(args), args.name
    if not store.tables_only:
        store.forget(f"ready-{name}")
    store.measure(f"ready-{name}", None, lambda: {**MEASURES[name](store), "weights": weights_hash(name)})
    write_card(name, store.get(f"ready-{name}"))


if __name__ == "__main__":
    main()
