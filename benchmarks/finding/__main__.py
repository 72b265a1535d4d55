"""How well `find` finds: python -m benchmarks.finding --data_dir DIR

The ready model's row is that of `python -m benchmarks.ready contracts`.
"""

from collections.abc import Sequence
from functools import partial

from ..page import cell, table, write_blocks
from ..store import Store, argument_parser, store_of
from .elsewhere import CORPORA, WAYS, measure_elsewhere
from .measures import measure_examples, measure_names, measure_questions, measure_setfit, measure_unseen_names

_MEASURES = {
    "find-names": measure_names,
    "find-examples": measure_examples,
    "find-questions": measure_questions,
    "find-unseen": measure_unseen_names,
    "find-setfit": measure_setfit,
    "find-elsewhere": measure_elsewhere,
}
_ROWS = {
    "find-unseen": "Names alone, which the matcher was fitted without",
    "find-names": "Names alone, as shipped",
    "find-examples": "Ten labelled contracts",
    "ready-contracts": "`--model contracts`",
}
_COLUMNS = {
    "first": "First passage right",
    "three": "Among three",
    "decided": "Cells decided",
    "found_right": "`found` right",
    "absent_right": "`absent` right",
    "calibration_error": "Calibration error",
}


def write_tables(store: Store) -> None:
    blocks, setfit = {}, store.get("find-setfit")
    for group in ("common", "rare"):
        names = {
            **_ROWS,
            **({"find-setfit": f"{setfit['versions']}, ten contracts"} if setfit and group in setfit else {}),
        }
        rows = [[title, *(cell(store.get(name), group, key) for key in _COLUMNS)] for name, title in names.items()]
        blocks[group] = table([f"The {group} kinds", *_COLUMNS.values()], rows)
    rows = [
        [f"`{corpus}`", title, *(cell(store.get("find-elsewhere"), corpus, way, key) for key in _COLUMNS)]
        for corpus in CORPORA
        for way, title in WAYS.items()
    ]
    blocks["elsewhere"] = table(["Corpus", "Given", *_COLUMNS.values()], rows)
    questions, systems = store.get("find-questions"), {"ours": "`find`", "bm25": "BM25", "minilm": "MiniLM"}
    rows = [
        [title, *(cell(questions, "systems", name, key) for key in ("first", "error"))]
        for name, title in systems.items()
    ]
    rows[0][2] = "–"
    blocks["questions"] = table(["Ranked by", "First passage right", "Standard error of our lead"], rows)
    write_blocks(store.page, blocks)


def main(argv: Sequence[str] | None = None) -> None:
    store = store_of(argument_parser(__doc__, page="finding.md").parse_args(argv))
    for name, measure in _MEASURES.items():
        store.measure(name, None, partial(measure, store))
    write_tables(store)


if __name__ == "__main__":
    main()
