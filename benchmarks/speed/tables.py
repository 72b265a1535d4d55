"""The speed page's tables."""

from ..page import NOT_RUN, cell, table, write_blocks
from ..store import Scores, Store
from .fast_accuracy import FAST_CORPORA
from .scaling import DOCUMENT_CHARS, LINES, RECORDS

_LIBRARY_ABSTRACTS = 25_000_000
# What is measured, against what, and where the ratio's two terms are kept.
_RATIOS = (
    *(
        (
            f"`rubricate {own}` on one page, time from start to exit",
            "importing torch and transformers",
            "start",
            own,
            "imports",
        )
        for own in ("sections", "roles")
    ),
    ("`rubricate.sections`, speed", "chonkie's `SemanticChunker`", "general", "chonkie", "general"),
    ("`rubricate.sections`, speed", "nltk's TextTiling", "general", "text tiling", "general"),
    ("`rubricate.sections` on two cores, speed", "one core", "cores", "1", "2"),
    ("`rubricate.roles`, speed", "the same with `abstracts`", "small", "large", "default"),
    ("`rubricate.roles` with `abstracts-small`, speed", "its torch pipeline", "small", "pipeline", "small"),
    ("`rubricate roles` on a PubMed file, speed", "`rubricate.roles` on its texts", "export", "pipeline", "command"),
)
_FITTED_RATIOS = (
    (
        "`rubricate roles` on one page, time from start to exit",
        "importing torch and transformers",
        "fitted",
        "start",
        "imports",
    ),
    ("`rubricate.roles`, speed", "its torch pipeline", "fitted", "default", "export"),
    ("the same with `--fast`", "its torch pipeline in fp32", "fitted", "default", "int8"),
    ("`fit --small`, speed", "the usual fitted model, both through `rubricate.roles`", "fitted", "export", "small"),
)
_TORCH_RATIOS = (
    ("`abstracts`, time", "its bare encoder on sorted, ready-made batches", "abstracts", "default", "bare"),
    ("`abstracts` without torch, speed", "its torch pipeline", "abstracts", "default", "export"),
    ("`abstracts` with `--fast`, speed", "its torch pipeline in fp32", "abstracts", "default", "int8"),
    ("an INTENT training step, time", "the same encoder with a linear head", "training", "intent", "linear"),
)


def _ratio(scores: Scores | None, above: str, below: str) -> str:
    for key in ("seconds", "sample seconds"):
        seconds = (scores or {}).get(key, {})
        if above in seconds and below in seconds:
            return f"{seconds[above] / seconds[below]:.3g}x"
    return NOT_RUN


def _growth(scores: Scores | None, name: str, measure: str) -> str:
    if scores is None:
        return NOT_RUN
    short, long = (scores[name][size].get(measure) for size in ("short", "long"))
    unit = " MB" if measure == "megabytes" else " s"
    return f"{long / short:.3g}x, to {long:.0f}{unit}" if long else "–"


def _estimate(store: Store) -> str:
    rows = []
    for title, kept, name in (
        ("the default, the whole command", "export", "command"),
        ("`abstracts-small`", "small", "small"),
        ("`abstracts`", "small", "large"),
    ):
        if (scores := store.get(f"speed-{kept}")) and name in scores["seconds"]:
            rate = scores["documents"] / scores["seconds"][name] / scores["threads"]
            hours = float(format(_LIBRARY_ABSTRACTS / rate / 3600, ".2g"))
            rows.append([title, f"{rate:.3g}", f"{hours:,.0f}"])
    return table(["Model", "Abstracts a second and core, measured", "Core-hours for 25 million, estimated"], rows)


def _accuracy(store: Store) -> str:
    fast, exact = store.get("speed-accuracy"), store.get("ready-abstracts")
    rows = [
        [name, *(cell(scores, corpus, "micro_f1") for corpus in FAST_CORPORA)]
        for name, scores in (("fp32", exact), ("int8", fast))
    ]
    return table(["`abstracts`, micro-F1", *(f"`{corpus}`" for corpus in FAST_CORPORA)], rows)


def write_tables(store: Store) -> None:
    ratios, fitted_ratios, torch_ratios = (
        [[ours, theirs, _ratio(store.get(f"speed-{name}"), *terms)] for ours, theirs, name, *terms in own]
        for own in (_RATIOS, _FITTED_RATIOS, _TORCH_RATIOS)
    )
    peak = cell(store.get("speed-start"), "megabytes", scale=1, digits=0)
    inputs = [
        *(
            (f"`{name}`, one document of {chars:,} characters", "length", name)
            for name, chars in DOCUMENT_CHARS.items()
        ),
        *((f"`rubricate {name}`, a file of {RECORDS:,} records", "records", name) for name in ("sections", "roles")),
    ]
    growth = [
        [title, *(_growth(store.get(f"speed-{kept}"), name, measure) for measure in ("seconds", "megabytes"))]
        for title, kept, name in inputs
    ]
    per_line = cell(store.get("speed-lines"), "megabytes", scale=1024 / LINES, digits=2)
    blocks = {
        "ratios": table(["Measured", "Against", "Ratio"], ratios),
        "fitted ratios": table(["Measured", "Against", "Ratio"], fitted_ratios),
        "torch ratios": table(["Measured", "Against", "Ratio"], torch_ratios),
        "start": f"`rubricate sections` on one page peaks at {peak} MB.",
        "versions": f"The peers: {(store.get('speed-general') or {}).get('versions', NOT_RUN)}.",
        "growth": table(["Against a tenth of the input", "Time", "Peak memory"], growth),
        "lines": f"With {LINES:,} lines of one word, `general` needs {per_line} kB a line.",
        "fast accuracy": _accuracy(store),
        "estimate": _estimate(store),
    }
    write_blocks(store.page, blocks)
