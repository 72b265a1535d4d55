"""A user's own labels: python -m benchmarks.own_labels --data_dir DIR"""

import math
from collections.abc import Callable, Sequence
from functools import partial

from ..page import cell, table, two_digits, write_blocks
from ..store import Scores, Store, argument_parser, store_of, write_whole
from .ours import CURVE_SIZES, measure_examples, measure_names
from .peers import LANGUAGE_MODEL, NLI_MODEL, measure_language_model, measure_nli, measure_setfit
from .trades import TRADES

_MEASURES: dict[str, tuple[Callable[[Store, str], Scores], tuple[str, ...]]] = {
    "fit": (measure_examples, ("roles", "sections")),
    "small": (partial(measure_examples, small=True), ("roles", "sections")),
    "names": (measure_names, ("sections",)),
    "setfit": (measure_setfit, ("roles", "sections")),
    "nli": (measure_nli, ("roles", "sections")),
    "language-model": (measure_language_model, ("roles",)),
}
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#666666")


def _both(scores: Scores | None, *keys: str) -> str:
    return " / ".join(cell(scores, *keys, key) for key in ("accuracy", "macro_f1")) if scores else "–"


def _rate(scores: Scores | None) -> str:
    return two_digits(scores["rate"]) if scores else "–"


def _curve_picture(curves: dict[str, Scores]) -> str:
    def place(size: int, share: float) -> tuple[float, float]:
        return round(60 + 340 * math.log(size / CURVE_SIZES[0], CURVE_SIZES[-1] / CURVE_SIZES[0])), round(
            340 - 320 * share
        )

    parts = ['<rect width="540" height="330" fill="#fff"/>']
    for percent in range(20, 101, 20):
        y = place(CURVE_SIZES[0], percent / 100)[1]
        parts += [f'<path d="M55 {y}H405" stroke="#ddd"/><text x="48" y="{y + 4}" text-anchor="end">{percent}%</text>']
    parts += [f'<text x="{place(size, 0)[0]}" y="298" text-anchor="middle">{size}</text>' for size in CURVE_SIZES]
    parts += ['<text x="230" y="320" text-anchor="middle">labelled documents</text>']
    for colour, (corpus, curve) in zip(_COLOURS, curves.items(), strict=False):
        points = [place(int(size), own["accuracy"]) for size, own in curve.items()]
        line = " ".join(f"{x},{y}" for x, y in points)
        parts += [f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2"/>']
        parts += [f'<circle cx="{x}" cy="{y}" r="3" fill="{colour}"/>' for x, y in points]
        parts += [f'<text x="{points[-1][0] + 10}" y="{points[-1][1] + 4}" fill="{colour}">{corpus}</text>']
    frame = '<svg xmlns="http://www.w3.org/2000/svg" width="540" height="330" font-family="sans-serif" font-size="13">'
    return "\n".join([frame, *parts, "</svg>\n"])


def _sure(scores: Scores, form: str) -> list[str]:
    return [cell(scores, "sure", form, "sections", scale=1, digits=0), cell(scores, "sure", form, "right")]


def write_tables(store: Store) -> None:
    curves, curve_rows, examples, names, other = dict[str, Scores](), [], [], [], []
    for corpus, trade in TRADES.items():
        fit, small, named, setfit, nli, model = (store.get(f"own-{kind}-{corpus}") for kind in _MEASURES)
        title, seconds = f"`{corpus}`", partial(cell, scale=1, digits=0)
        curves |= {corpus: fit["curve"]} if fit else {}
        curve_rows.append([title, *(cell(fit, "curve", str(size), "accuracy") for size in CURVE_SIZES)])
        times = [seconds(fit, "seconds"), _both(small), _both(setfit), seconds(setfit, "seconds")]
        examples.append([title, trade.given, _both(fit, "majority"), _both(fit), *times])
        rates = ", ".join(map(_rate, (named, nli, model)))
        names.append(
            [title, _both(fit, "majority"), _both(named), _both(named, "headed"), _both(nli), _both(model), rates]
        )
        other += [[title, *(cell(named, "three", key) for key in ("other", "recall", "recall_with_all"))]] * bool(named)
    peer = next((own["versions"] for corpus in TRADES if (own := store.get(f"own-setfit-{corpus}"))), "SetFit")
    models = [name.rpartition("/")[2] for name in (NLI_MODEL, LANGUAGE_MODEL)]
    sure = [
        [f"`{corpus}`", *_sure(own, "plain"), *_sure(own, "headed")]
        for corpus in TRADES
        if (own := store.get(f"own-names-{corpus}"))
    ]
    blocks = {
        "sure": table(["Scored 0.9 or more", "Sections", "Right", "with headings: sections", "Right"], sure),
        "curve": table(["Documents", *map(str, CURVE_SIZES)], curve_rows),
        "examples": table(
            ["Corpus", "Documents", "Majority", "`fit`", "Seconds", "`fit --small`", peer, "Seconds"], examples
        ),
        "names": table(
            ["By name", "Majority", "Ours", "with headings written in", *models, "Sentences a second"], names
        ),
        "other": table(["Corpus", 'Of the other text, "Other"', "Recall of the three", "with all names given"], other),
    }
    write_blocks(store.page, blocks)
    write_whole(store.page.with_name("own-labels.svg"), _curve_picture(curves))


def main(argv: Sequence[str] | None = None) -> None:
    store = store_of(argument_parser(__doc__, page="own-labels.md").parse_args(argv))
    try:
        for kind, (measure, tasks) in _MEASURES.items():
            for corpus in (name for name, trade in TRADES.items() if trade.task in tasks):
                store.measure(f"own-{kind}-{corpus}", corpus, partial(measure, store, corpus))
    finally:
        write_tables(store)


if __name__ == "__main__":
    main()
