"""Write the measured figures into a ready model's card, and leave its prose alone."""

from statistics import fmean

from rubricate_core.ready.manifests import CARD_FILE, PACKED_DIR

from ..page import cell, table, write_blocks
from ..store import CROSS_DATASET, Scores
from .measuring import ABSTRACT_CORPORA, TITLED_GENRES, TRAINED_GENRES, UNNAMED_GENRES, UNSEEN_GENRES

_NOTES = {
    "biorc800": ", never trained on",
    "coda19": ", whose labels were never trained on",
    "pubmed20k_sample": ", never trained on",
    **dict.fromkeys(UNSEEN_GENRES, ", never trained on"),
}
_FORMS = {"test": "As it is", "flat": "Line breaks turned into spaces", "headed": "Top-level headings written in"}


def _name(corpus: str) -> str:
    return f"`{corpus}`{_NOTES.get(corpus, '')}"


def _roles(scores: Scores | None) -> dict[str, str]:
    columns = ("micro_f1", "calibration_error")
    rows = [[_name(corpus), *(cell(scores, corpus, key) for key in columns)] for corpus in ABSTRACT_CORPORA]
    rows.append(["`pmc_rct`, strict", cell(scores, "pmc_rct", "strict_micro_f1"), "–"])
    return {"scores": table(["Test set", "Micro-F1", "Calibration error"], rows)}


def _by_form(scores: Scores | None, corpus: str, forms: list[str]) -> str:
    columns = {"pk": "Pk", "window_diff": "WindowDiff", "sentence_accuracy": "Sentence accuracy", "f1": "Topic F1"}
    rows = [[_FORMS[form], *(cell(scores, form, key) for key in columns)] for form in forms]
    return table([f"`{corpus}`", *columns.values()], rows)


def _general(scores: Scores | None) -> dict[str, str]:
    names = {corpus: _name(corpus) for corpus in TRAINED_GENRES} | {"mean": "**Mean of those eight**"}
    names |= {corpus: _name(corpus) for corpus in UNSEEN_GENRES}
    rows = [[name, *(cell(scores, corpus, key) for key in ("none", "pk", "flat"))] for corpus, name in names.items()]
    systems = {"pk": "`general`", "none": "No boundaries"}
    others = [[name, *(cell(scores, corpus, key) for corpus in CROSS_DATASET)] for key, name in systems.items()]
    mean = scores and {"titles": fmean(scores[corpus]["titles"] for corpus in TITLED_GENRES)}
    titles = [*(cell(scores, corpus, "titles") for corpus in TITLED_GENRES), cell(mean, "titles")]
    behaviour = [
        [f'Sections of `{corpus}` that are "Other"', cell(scores, corpus, "other")] for corpus in UNNAMED_GENRES
    ]
    behaviour.append(
        ["Top-level sections of `wiki_general` that, given alone, stay in one piece", cell(scores, "whole")]
    )
    return {
        "scores": table(["Pk", "No boundaries", "`general`", "`general`, line breaks turned into spaces"], rows),
        "cross-dataset": table(["Pk", *(f"`{corpus}`" for corpus in CROSS_DATASET)], others),
        "titles": table([*(f"`{corpus}`" for corpus in TITLED_GENRES), "Mean"], [titles]),
        "behaviour": table(["Share", "Percent"], behaviour),
    }


def write_card(name: str, scores: Scores | None) -> None:
    if name == "diseases":
        blocks = {"scores": _by_form(scores, "wiki_disease", ["test", "flat"])}
    elif name == "papers":
        blocks = {"scores": _by_form(scores, "papers", list(_FORMS))}
    else:
        blocks = _general(scores) if name == "general" else _roles(scores)
    write_blocks(PACKED_DIR / name / CARD_FILE, blocks)
