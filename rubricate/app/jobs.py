"""The jobs, on uploads and pasted text. Nothing here opens a path or an address that a request names."""

import io
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from rubricate_core.checks import check_choice
from rubricate_core.reading import InputError, ReadOptions, Record, read_records
from rubricate_core.sections.label_names import described_labels
from rubricate_core.task import FIND_TASK, ROLES_TASK, SECTIONS_TASK
from rubricate_core.text.groups import in_groups

from ..labellers import open_labeller
from ..labelling import label_records, layout_for, prepared, with_documents
from ..writers import Labelled, Layout, write_records

JOBS = {
    "chapters": SECTIONS_TASK,
    "sections": SECTIONS_TASK,
    "roles": ROLES_TASK,
    "find": FIND_TASK,
    "clauses": FIND_TASK,
}
PASTED = "pasted text"
_CHARS_A_STEP = 20_000

# A file's name and its content.
Upload = tuple[str, bytes]


@dataclass(frozen=True)
class Outcome:
    records: list[Labelled]
    layout: Layout

    @property
    def errors(self) -> list[str]:
        return [record["error"] for record in self.records if "error" in record]

    def written(self, output_format: str) -> bytes:
        output = io.TextIOWrapper(data := io.BytesIO(), "utf-8", "backslashreplace", newline="")
        write_records(output, self.records, output_format, self.layout)
        output.flush()
        return data.getvalue()


def run_job(
    job: str,
    uploads: Sequence[Upload],
    labels: str = "",
    explain: bool = False,
    progress: Callable[[list[Any]], Iterable[Any]] = iter,
) -> Outcome:
    """`labels` has a line for each, or commas. `clauses` is `find` with the model `contracts`."""
    check_choice("job", job, JOBS)
    if not uploads:
        raise ValueError("Give a file, or some text.")
    options: dict[str, Any] = {"as_chapters": True} if job == "chapters" else {}
    if labels.strip() and job in ("find", "clauses", "sections"):
        options["candidate_labels" if job == "sections" else "labels"] = _labels(labels)
    elif job == "find":
        raise ValueError("Say what to find: give a label or a question.")
    labeller, options = open_labeller(JOBS[job], "contracts" if job == "clauses" else None, quiet=True, **options)
    labeller, options = prepared(
        labeller, options | ({"explain": True} if explain and labeller.work.can_explain else {})
    )
    records, results = _records(uploads, job != "roles"), list[Labelled]()
    for group in progress(list(in_groups(records, lambda record: record.size, most_chars=_CHARS_A_STEP))):
        labelled = label_records(labeller, group, num_workers=0, **options)
        results += with_documents(labelled, group) if explain else labelled
    return Outcome(results, layout_for(labeller, options, inputs=[name for name, _ in uploads]))


def _labels(text: str) -> dict[str, str]:
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    if len(lines) == 1 and ": " not in lines[0]:
        return described_labels(lines[0])
    return described_labels({name: description for name, _, description in (line.partition(": ") for line in lines)})


def _records(uploads: Sequence[Upload], full_text: bool) -> list[Record]:
    try:
        return list(read_records(uploads, ReadOptions(full_text)))
    except InputError as error:  # the only file
        return [Record(uploads[0][0], error=str(error), fields={"source": uploads[0][0]})]
