"""`fit` for `find`: keep what examples teach as a model, and say how its cells would have come out on them."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import ModelCardData
from tqdm import tqdm

from modeling_common.finder import FinderConfig, FinderModel
from rubricate_core.finding.examples import Examples
from rubricate_core.finding.learning import OUTCOMES, learn
from rubricate_core.matching.meanings import meanings
from rubricate_core.matching.probe import Probe
from rubricate_core.ready.sources import HubOptions
from rubricate_core.task import FIND_TASK

from ..corpora.seen_documents import remember
from .fit_report import aligned_table, markdown_table

_ENOUGH_CLAUSES = 5
_HEADER = ["label", "there", "found", "wrong passage", "unsure", "right blanks", "wrong blanks"]
_CARD = """---
{metadata}
---

# A finder for your own labels

It says where a document answers each of its labels, or that it does not. `rubricate fit` made it from {documents}
documents. It holds none of their sentences, and no list of their words: only those that three documents share have a
weight, under a hash. Like any model, it does reflect what they are about.

```python
import rubricate

rubricate.find("A new text.", model=FOLDER_OR_ID)
```

## Scores

{verdict}

{table}
"""


@dataclass(frozen=True, repr=False)
class FindReport:
    folder: Path
    documents: int
    outcomes: Mapping[str, Mapping[str, int]]
    task = "find"

    @property
    def scores(self) -> dict[str, Any]:
        totals = {name: sum(counts[name] for counts in self.outcomes.values()) for name in OUTCOMES}
        return {"task": self.task, "documents": self.documents, **totals, "per_label": self.outcomes}

    def __repr__(self) -> str:
        scarce = [label for label, counts in self.outcomes.items() if counts["present"] < _ENOUGH_CLAUSES]
        advice = [f"These need more examples: {', '.join(scarce)}."] * bool(scarce)
        opening = f"Wrote a model for find to {self.folder}.\n{self._verdict()}"
        return "\n\n".join([opening, aligned_table(self._rows()), *advice])

    def card(self) -> str:
        metadata = ModelCardData(library_name="transformers", pipeline_tag=FIND_TASK, tags=["rubricate", FIND_TASK])
        table = markdown_table(self._rows())
        return _CARD.format(metadata=metadata.to_yaml(), documents=self.documents, verdict=self._verdict(), table=table)

    def _verdict(self) -> str:
        total = self.scores
        left = total["present"] - total["found"] - total["missed"]
        return (
            f"Each of {self.documents} documents was tried with what the others teach. Of {total['present']} answers "
            f"that are there, {total['found']} were found, {total['missed']} were missed as blanks, and {left} were "
            f"unsure or had the wrong passage.\n{total['missed']} of {total['missed'] + total['absent']} blanks were "
            f"wrong, and {total['found wrongly']} of {total['found wrongly'] + total['found']} found passages."
        )

    def _rows(self) -> list[list[str]]:
        rows = ([" ".join(label.split()), *map(str, counts.values())] for label, counts in self.outcomes.items())
        return [_HEADER, *rows]


def fit_finder(examples: Examples, output: str | os.PathLike[str], quiet: bool) -> tuple[FinderModel, FindReport]:
    if not any(spans for example in examples.documents for spans in example.answers.values()):
        raise ValueError("The examples mark no passage, so there is nothing to learn from.")
    progress = partial(tqdm, desc="Reading", unit=" documents", disable=quiet, leave=False)
    learnt = learn(meanings(HubOptions()), examples, progress=progress)
    model = finder_model(learnt.probe)
    remember(model.processor, ({"text": example.document.text} for example in examples.documents))
    return model, FindReport(Path(output), len(learnt.lessons), learnt.outcomes())


def finder_model(probe: Probe) -> FinderModel:
    config = FinderConfig(
        id2label=dict(enumerate(probe.labels)),
        descriptions={label: text for label, text in probe.labels.items() if text},
        language=probe.language,
        input_size=probe.weights.shape[1],
        tally_size=probe.tallies.shape[1],
    )
    model = FinderModel(config)
    model.load_state_dict({"weights": torch.tensor(probe.weights), "tallies": torch.tensor(probe.tallies)})
    return model
