"""Write the measured figures into a ready model's card, and leave its prose alone."""

from rubricate_core.ready.manifests import CARD_FILE, PACKED_DIR

from ..page import cell, table, write_blocks
from ..store import CROSS_DATASET, Scores
from .boundaries import WIDER_GENRES
from .general import NESTED_GENRES, TRAINED_GENRES, UNNAMED_GENRES, UNSEEN_GENRES
from .roles import ABSTRACT_CORPORA, LANGUAGES, SURE
from .titles import TITLED_GENRES
from .topics import OTHER_PAPERS

_NOTES = {
    "biorc800": ", never trained on",
    "coda19": ", whose labels were never trained on",
    "pubmed20k_sample": ", never trained on",
    **dict.fromkeys(("videos", *UNSEEN_GENRES), ", never trained on"),
}
_FORMS = {"test": "As it is", "flat": "Line breaks turned into spaces", "headed": "Top-level headings written in"}
_FORMS |= {"strict": "As it is, with the unsure parts as `other`"}


def _name(corpus: str) -> str:
    return f"`{corpus}`{_NOTES.get(corpus, '')}"


def _roles(scores: Scores | None) -> dict[str, str]:
    names = {corpus: _name(corpus) for corpus in ABSTRACT_CORPORA} | {"mean": "**Mean of those six**"}
    names |= {"terse": "Those six, cut to one or two sentences"}
    names |= {key: f"{name}, never trained on" for key, name in LANGUAGES.items() if key in (scores or {})}
    columns = {"micro_f1": "Micro-F1", "calibration_error": "Calibration error"}
    columns |= {"sure": f"Scored {SURE} or more", "sure_right": "Of those, right"}
    rows = [[name, *(cell(scores, corpus, key) for key in columns)] for corpus, name in names.items()]
    rows.insert(len(ABSTRACT_CORPORA) + 1, ["`pmc_rct`, strict", cell(scores, "pmc_rct", "strict_micro_f1"), *"–––"])
    return {"scores": table(["Test set", *columns.values()], rows)}


def _by_form(scores: Scores | None, corpus: str, forms: list[str]) -> str:
    columns = {"pk": "Pk", "window_diff": "WindowDiff", "sentence_accuracy": "Sentence accuracy", "f1": "Topic F1"}
    rows = [[_FORMS[form], *(cell(scores, form, key) for key in columns)] for form in forms]
    return table([f"`{corpus}`", *columns.values()], rows)


def _general(scores: Scores | None) -> dict[str, str]:
    names = {corpus: _name(corpus) for corpus in TRAINED_GENRES} | {"mean": "**Mean of those eight**"}
    names |= {corpus: _name(corpus) for corpus in ("podcasts", *UNSEEN_GENRES)}
    rows = [[name, *(cell(scores, corpus, key) for key in ("none", "pk", "flat"))] for corpus, name in names.items()]
    systems = {"pk": "`general`", "none": "No boundaries"}
    others = [[name, *(cell(scores, corpus, key) for corpus in CROSS_DATASET)] for key, name in systems.items()]
    levels = {"pk": "`depth=2`", "none": "No boundaries"}
    second = [[name, *(cell(scores, genre, "second", key) for genre in NESTED_GENRES)] for key, name in levels.items()]
    behaviour = [
        [f'Sections of `{corpus}` that are "Other"', cell(scores, corpus, "other")] for corpus in UNNAMED_GENRES
    ]
    behaviour.append(
        ["Top-level sections of `wiki_general` that, given alone, stay in one piece", cell(scores, "whole")]
    )
    wider = {corpus: _name(corpus) for corpus in WIDER_GENRES} | {"mean": "**Mean of those seven**"}
    wider |= {corpus: _name(corpus) for corpus in UNSEEN_GENRES}
    columns = {"f1": "Boundary F1", "count": "Count", "f1_given": "F1, given the count"}
    seen = [[name, *(cell(scores, "seen", corpus, key) for key in columns)] for corpus, name in wider.items()]
    return {
        "boundaries": table(["Test set", *columns.values()], seen),
        "scores": table(["Pk", "No boundaries", "`general`", "`general`, line breaks turned into spaces"], rows),
        "cross-dataset": table(["Pk", *(f"`{corpus}`" for corpus in CROSS_DATASET)], others),
        "second level": table(["Pk", *(f"`{corpus}`" for corpus in NESTED_GENRES)], second),
        "behaviour": table(["Share", "Percent"], behaviour),
    }


def _other_papers(scores: Scores | None) -> str:
    forms = {"test": "without headings", "headed": "top-level headings written in"}
    rows = [
        [f"`{corpus}`, {title}", *(cell(scores, corpus, form, key) for key in ("right", "methods"))]
        for corpus in OTHER_PAPERS
        for form, title in forms.items()
    ]
    return table(["Share of characters", "Labelled rightly", "Of the methods, found"], rows)


def _titles(scores: Scores | None) -> str:
    columns = [(kind, key) for key in ("cosine", "one_word") for kind in ("phrases", "generated")]
    rows = [[_name(corpus), *(cell(scores, kind, corpus, key) for kind, key in columns)] for corpus in TITLED_GENRES]
    return table(["Test set", "Cosine: phrases", "generated", "One word: phrases", "generated"], rows)


def _kinds(scores: Scores | None) -> str:
    columns = {"first": "First passage right", "decided": "Cells decided"}
    rows = [
        [
            kind,
            own["present"],
            *(cell(own, key, digits=0) if own["present"] or key != "first" else "–" for key in columns),
        ]
        for kind, own in (scores or {}).get("kinds", {}).items()
    ]
    return table(["Kind", "Test contracts with it", *columns.values()], rows)


def write_card(name: str, scores: Scores | None) -> None:
    if name == "diseases":
        blocks = {"scores": _by_form(scores, "wiki_disease", ["test", "flat"])}
    elif name == "papers":
        blocks = {"scores": _by_form(scores, "papers", list(_FORMS)), "other fields": _other_papers(scores)}
    elif name == "contracts":
        blocks = {"scores": _kinds(scores)}
    elif name == "titles":
        blocks = {"scores": _titles(scores)}
    else:
        blocks = _general(scores) if name == "general" else _roles(scores)
    write_blocks(PACKED_DIR / name / CARD_FILE, blocks)
