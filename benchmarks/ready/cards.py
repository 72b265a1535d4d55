"""Write the measured figures into a ready model's card, and leave its prose alone."""

from ready_models.cache import PACKED_DIR
from ready_models.packing import CARD_FILE

from ..page import cell, table, write_blocks
from ..store import CROSS_DATASET, Scores


def _abstracts(scores: Scores | None) -> dict[str, str]:
    sets = {
        "pmc_rct": "`pmc_rct`",
        "pmc_rct with headings": "`pmc_rct`, with inline headings put in",
        "csabstruct": "`csabstruct`, with conclusions counted as its `result`",
        "biorc800": "`biorc800`, never trained on",
    }
    rows = [[name, cell(scores, key, "micro_f1"), cell(scores, key, "calibration_error")] for key, name in sets.items()]
    return {"scores": table(["Test set", "Micro-F1", "Calibration error"], rows)}


def _diseases(scores: Scores | None) -> dict[str, str]:
    columns = {"pk": "Pk", "window_diff": "WindowDiff", "sentence_accuracy": "Sentence accuracy", "f1": "Topic F1"}
    return {"scores": _with_and_without_breaks(scores, "wiki_disease", columns)}


def _general(scores: Scores | None) -> dict[str, str]:
    columns = {"pk": "Pk", "window_diff": "WindowDiff", "heading_accuracy": "Right heading"}
    alone = {
        "whole": "Comes back whole",
        "heading_accuracy": "Right heading",
        "commonest_heading_accuracy": "Always the commonest heading",
    }
    corpora = ("wiki_general", *CROSS_DATASET)
    systems = {"general": "`general`", "chonkie": "chonkie's `SemanticChunker`", "no boundaries": "No boundaries"}
    peers = [[name, *(cell(scores, "peers", corpus, key, "pk") for corpus in corpora)] for key, name in systems.items()]
    return {
        "scores": _with_and_without_breaks(scores, "wiki_general", columns),
        "alone": table(list(alone.values()), [[cell(scores, "alone", key) for key in alone]]),
        "peers": table(["Pk", *(f"`{corpus}`" for corpus in corpora)], peers),
    }


def _with_and_without_breaks(scores: Scores | None, corpus: str, columns: dict[str, str]) -> str:
    forms = {"test": "As it is", "flat": "Line breaks turned into spaces"}
    rows = [[name, *(cell(scores, form, key) for key in columns)] for form, name in forms.items()]
    return table([f"`{corpus}`", *columns.values()], rows)


CARD_TABLES = {"abstracts": _abstracts, "diseases": _diseases, "general": _general}


def write_card(name: str, scores: Scores | None) -> None:
    write_blocks(PACKED_DIR / name / CARD_FILE, CARD_TABLES[name](scores))
