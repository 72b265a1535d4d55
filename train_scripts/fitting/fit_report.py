"""How well a fitted model does, for its user and for its card."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from huggingface_hub import ModelCardData

from rubricate_core.task import ROLES_TASK, SECTIONS_TASK

from .labelled_documents import LabelledDocument, every_label

# A label needs more examples below either of the first two, unless it scores well; and always below the last.
_ENOUGH_SENTENCES, _ENOUGH_DOCUMENTS, _GOOD_F1, _POOR_F1 = 20, 3, 0.8, 0.5
_ROWS_TO_CHECK, _SURE = 5, 0.8
_MARKUP = re.compile(r"[\\`*_\[\]<>|~&#$]")
_CARD = """---
{metadata}
---

# {kind} for your own labels

It {purpose}. `rubricate fit` made it from {documents} documents: a linear probe on
{basis} {encoder}, and a chain over the labels. It holds none of their sentences, and no list of their words:
each lexical weight is shared by many words. Like any model, it does reflect what they are about.

```python
from transformers import pipeline

model = pipeline(model=FOLDER_OR_ID, trust_remote_code=True)
for span in model("A new text."):
    print(span["label"], span["text"])
```

## Scores

{verdict}

{table}

## Limits

- It gives all text one of its labels, even text of a kind that it has never seen.
- The scores are from documents like its examples. Expect less on others.
- `score` is scaled so that on average it matched the cross-validated accuracy, if there is one.
"""


class Answer(NamedTuple):
    """For one sentence, from a model that had not seen its document."""

    given: str
    found: str
    score: float
    majority: str


@dataclass(repr=False)
class FitReport:
    """Print it, read its `scores`, or pass it on as the model's folder."""

    folder: Path
    task: str
    encoder: str
    documents: Sequence[LabelledDocument]
    answers: Sequence[Answer]
    is_small: bool = False
    taught_documents: int = 0

    def __fspath__(self) -> str:
        return str(self.folder)

    @cached_property
    def scores(self) -> dict[str, Any]:
        """By sentence, cross-validated by document. One document alone gives none."""
        given = [[str(label) for cell in example.labels for label in every_label(cell)] for example in self.documents]
        sentences, spread = Counter(chain(*given)), Counter(chain(*map(set, given)))
        ours, majority = (_label_scores(self.answers, kind, list(sentences)) for kind in ("found", "majority"))
        labels: dict[str, dict[str, Any]] = {}
        for label, count in sentences.most_common():
            own = labels[label] = {"sentences": count, "documents": spread[label], **ours.get(label, {})}
            own |= {"majority_f1": majority[label]["f1"]} if majority else {}
            is_rare = count < _ENOUGH_SENTENCES or spread[label] < _ENOUGH_DOCUMENTS
            own["needs_more"] = own.get("f1", 0) < (_GOOD_F1 if is_rare else _POOR_F1)
        scores: dict[str, Any] = {"task": self.task, "documents": len(self.documents), "per_label": labels}
        for prefix, kind, table in (("", "found", ours), ("majority_", "majority", majority)) if self.answers else ():
            scores[f"{prefix}accuracy"] = fmean(answer.given == getattr(answer, kind) for answer in self.answers)
            scores[f"{prefix}macro_f1"] = fmean(own["f1"] for own in table.values())
        return scores

    def __repr__(self) -> str:
        lines = [f"Wrote a model for {self.task} to {self.folder}.", self._verdict(), "", aligned_table(self._rows())]
        if needy := [label for label, own in self.scores["per_label"].items() if own["needs_more"]]:
            lines += ["", f"These need more examples: {', '.join(needy)}."]
        doubts: dict[str, Answer] = {}
        for own in sorted(self.answers, key=lambda own: -own.score):
            place = getattr(own.given, "place", "")
            if own.found != own.given and own.score >= _SURE and place:
                doubts.setdefault(place, own)
        if doubts:
            lines += ["", "These rows are worth a second look:"]
            lines += [
                f"  {at}: {own.given}; the model says {own.found}" for at, own in list(doubts.items())[:_ROWS_TO_CHECK]
            ]
        return "\n".join(lines)

    def card(self) -> str:
        is_roles = self.task == "roles"
        tag, is_local = ROLES_TASK if is_roles else SECTIONS_TASK, Path(self.encoder).exists()
        metadata = ModelCardData(
            library_name="transformers",
            pipeline_tag=tag,
            base_model=None if is_local else self.encoder,
            tags=["rubricate", tag],
        )
        return _CARD.format(
            metadata=metadata.to_yaml(),
            kind="INTENT" if is_roles else "SECTOR",
            purpose="labels each sentence of a document" if is_roles else "splits a text into labelled sections",
            documents=len(self.documents),
            basis="static word pieces from" if self.is_small else "the frozen sentence encoder",
            encoder=Path(self.encoder).name,
            verdict=self._verdict(),
            table=markdown_table(self._rows()),
        )

    def _verdict(self) -> str:
        if not self.answers:
            return "One document cannot show how well it does on another. Label a second one to get scores."
        ours, majority = (
            f"{self.scores[f'{own}accuracy']:.1%} right, macro-F1 {100 * self.scores[f'{own}macro_f1']:.1f}"
            for own in ("", "majority_")
        )
        return (
            f"Cross-validated by document, over {len(self.answers):,} sentences of {len(self.documents):,} documents: "
            f"{ours}.\nThe majority's label alone: {majority}."
        ) + (
            f"\nIt has also learnt from {self.taught_documents:,} documents that the larger model labelled, "
            "which these scores leave out."
        ) * bool(self.taught_documents)

    def _rows(self) -> list[list[str]]:
        shares = (
            {"precision": "precision", "recall": "recall", "f1": "F1", "majority_f1": "majority's F1"}
            if self.answers
            else {}
        )
        return [
            ["label", "sentences", "documents", *shares.values()],
            *(
                [
                    " ".join(label.split()),
                    str(own["sentences"]),
                    str(own["documents"]),
                    *(f"{100 * own[name]:.0f}" for name in shares),
                ]
                for label, own in self.scores["per_label"].items()
            ),
        ]


def aligned_table(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows)


def markdown_table(rows: list[list[str]]) -> str:
    header, *rows = ([_MARKUP.sub(r"\\\g<0>", cell) for cell in row] for row in rows)
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


def _label_scores(answers: Sequence[Answer], kind: str, labels: list[str]) -> dict[str, dict[str, float]]:
    given, found = Counter(answer.given for answer in answers), Counter(getattr(answer, kind) for answer in answers)
    right = Counter(answer.given for answer in answers if answer.given == getattr(answer, kind))
    return {
        label: {
            "precision": right[label] / max(found[label], 1),
            "recall": right[label] / max(given[label], 1),
            "f1": 2 * right[label] / max(found[label] + given[label], 1),
        }
        for label in (labels if answers else ())
    }
