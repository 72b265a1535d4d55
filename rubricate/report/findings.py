"""One document in `find`'s report: its cells in the table, and what the page needs to settle them."""

from typing import Any

from ..writers.findings import answer_passages, answer_text
from ..writers.layout import FINDINGS, Labelled, Layout


def findings_view(record: Labelled, layout: Layout, _offered: list[str]) -> dict[str, Any]:
    findings = [
        {
            "label": finding["label"],
            "description": layout.descriptions.get(finding["label"], ""),
            "status": finding["status"],
            "decided_by": finding.get("decided_by"),
            "tag": _tag(finding),
            "answer": [[one["start"], one["end"]] for one in answer_passages(finding)],
            "passages": [[one["start"], one["end"], round(one["score"], 2)] for one in finding["passages"]],
        }
        for finding in record[FINDINGS]
    ]
    cells = [{**shown, "text": answer_text(finding)} for shown, finding in zip(findings, record[FINDINGS], strict=True)]
    document = record["document"]
    return {
        "cells": cells,
        "data": {"findings": findings, "headings": document["headings"], "places": document["places"]},
    }


def _tag(finding: dict[str, Any]) -> str:
    if decider := finding.get("decided_by"):
        return f"{finding['status']}, by {'the language model' if decider == 'llm' else 'your examples'}"
    return finding["status"] + f" {finding['score']:.0%}" * bool(answer_passages(finding))
