"""Run a pipeline over a stream of records."""

import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePath
from typing import Any

from rubricate_core.task import ROLES_TASK
from rubricate_core.text.document import Document
from rubricate_core.text.groups import in_groups
from rubricate_core.text.records import Record
from rubricate_core.text.split_document import is_document

from .writers import Labelled, Layout, write_records
from .writers.destination import claim_destination, open_destination
from .writers.inputs import check_is_no_input, mark_result

_WORDS_A_TOPIC = 5


def span_key(pipeline: Any) -> str:
    return "sentences" if pipeline.work.name == ROLES_TASK else "sections"


def labels_of(pipeline: Any, options: Mapping[str, Any]) -> list[str]:
    """Those that its results can have, under these options and its own."""
    own = {**(pipeline.defaults()[2] if hasattr(pipeline, "defaults") else {}), **options}
    return pipeline.work.labels_under(pipeline.work.options({"candidate_labels": own.get("candidate_labels")}))


def layout_for(pipeline: Any, options: Mapping[str, Any], **layout: Any) -> Layout:
    work = pipeline.work
    has_topics = work.name == ROLES_TASK and work.can_explain
    topic_words = list(map(list, work.top_words(_WORDS_A_TOPIC)["topics"])) if has_topics else []
    model = getattr(pipeline, "model_name", None) or PurePath(pipeline.model.name_or_path).name
    labels = labels_of(pipeline, options)
    layout["hides_other"] = getattr(work.config, "labels_are_headings", False) and labels == work.labels
    return Layout(span_key(pipeline), labels, topic_words=topic_words, model=model, **layout)


def label_records(pipeline: Any, records: Sequence[Record], **options: Any) -> list[Labelled]:
    """One result for each record. One that is broken, is refused, or exhausts the memory carries the `error`."""
    key = span_key(pipeline)
    try:
        results = pipeline(["" if record.error else record for record in records], **options)
    except ValueError as error:
        fault = str(error)
    except Exception as error:
        if not _is_out_of_memory(error):
            raise
        fault = "there is not enough memory for it. Cut it into smaller files."
    else:
        return [_labelled(record, key, spans, record.error) for record, spans in zip(records, results, strict=True)]
    # Only here, outside the handler, are the failed pass's tensors free.
    if len(records) > 1:
        return [labelled for record in records for labelled in label_records(pipeline, [record], **options)]
    pipeline("", **options)  # a fault in the options is no record's
    return [_labelled(records[0], key, [], f"Record {records[0].id}: {fault}")]


def _is_out_of_memory(error: Exception) -> bool:
    if "torch" in sys.modules:
        from accelerate.utils.memory import should_reduce_batch_size

        # torch has its own error only for a GPU. Accelerate knows its words for the CPU.
        if isinstance(error, sys.modules["torch"].OutOfMemoryError) or should_reduce_batch_size(error):
            return True
    # ONNX Runtime has none either.
    return isinstance(error, MemoryError) or "Failed to allocate memory" in str(error) or "bad_alloc" in str(error)


def _labelled(record: Record, key: str, spans: list[Any], error: str | None) -> Labelled:
    broken = {"error": error} if error else {}
    return {"id": record.id, "title": record.title, key: spans, **broken, "fields": dict(record.fields)}


def write_report(
    path: str | os.PathLike[str], pipeline: Any, documents: str | Mapping[str, Any] | Iterable[Any], **options: Any
) -> None:
    """Write the HTML report.

        rubricate.write_report("report.html", roles, ["One abstract.", "Another."])

    Args:
        documents: One of the pipeline's inputs or several, or the records of `read_records`.
        options: The pipeline's.
    """
    given = documents if isinstance(documents, list | tuple) else [documents]
    check_is_no_input(path, inputs := [item for item in given if isinstance(item, os.PathLike)])
    items = [documents] if is_document(documents := pipeline.work.opened(documents)) else documents
    records = (_as_record(pipeline.work.opened(item), number) for number, item in enumerate(items, start=1))
    records = (record for record in records if not _is_from(record, path, inputs))
    options = {"explain": pipeline.work.can_explain, **options}
    groups = in_groups(records, lambda record: record.size)
    labelled = (result for group in groups for result in label_records(pipeline, group, **options))
    with claim_destination(path), open_destination(path) as output:
        write_records(output, labelled, "html", layout_for(pipeline, options))
    mark_result(path, inputs)


def _is_from(record: Record, output: str | os.PathLike[str], inputs: Sequence[os.PathLike[str]]) -> bool:
    """Whether it is the earlier report in an input folder. To replace any other input is an error."""
    source = record.fields.get("source", "")
    if not (os.path.isfile(source) and os.path.isfile(output) and os.path.samefile(source, output)):
        return False
    check_is_no_input(output, inputs or [source])
    return True


def _as_record(item: Any, number: int) -> Record:
    if isinstance(item, Document):
        return Record(str(number), item.title, item.text, blocks=item.blocks)
    return item if isinstance(item, Record) else Record(str(number), text=item)
