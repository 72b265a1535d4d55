"""Run a pipeline over a stream of records."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePath
from typing import Any

from modeling_common import Document

from .pipelines import ROLES_TASK
from .readers import Record
from .writers import Labelled, Layout, write_records
from .writers.destination import claim_destination, open_destination

_WORDS_A_TOPIC = 5
# torch on a CPU and on a GPU, CUDA's libraries, and ONNX Runtime.
_OUT_OF_MEMORY = re.compile(r"allocate memory|not enough memory|out of memory|ALLOC_FAILED|bad_alloc", re.IGNORECASE)


def span_key(pipeline: Any) -> str:
    return "sentences" if pipeline.task_name == ROLES_TASK else "sections"


def model_labels(pipeline: Any) -> list[str]:
    return pipeline.model.config.labels or pipeline.model.processor.heading_words


def can_explain(pipeline: Any) -> bool:
    return getattr(pipeline.model.config, "use_topic_model", True)


def layout_for(pipeline: Any, **options: Any) -> Layout:
    has_topics = span_key(pipeline) == "sentences" and can_explain(pipeline)
    topic_words = pipeline.model.top_words(_WORDS_A_TOPIC)["topics"] if has_topics else []
    model = getattr(pipeline, "model_name", None) or PurePath(pipeline.model.name_or_path).name
    return Layout(span_key(pipeline), model_labels(pipeline), topic_words=topic_words, model=model, **options)


def label_records(pipeline: Any, records: Sequence[Record], **options: Any) -> list[Labelled]:
    """One result for each record. One that the pipeline refuses, or that exhausts the memory, carries the `error`."""
    key = span_key(pipeline)
    try:
        results = pipeline(list(records), **options)
    except ValueError as error:
        fault = str(error)
    except Exception as error:
        if not isinstance(error, MemoryError) and not _OUT_OF_MEMORY.search(str(error)):
            raise
        fault = "there is not enough memory for it. Cut it into smaller files."
    else:
        return [_labelled(record, key, spans, record.error) for record, spans in zip(records, results, strict=True)]
    # Only here, outside the handler, are the failed pass's tensors free.
    if len(records) > 1:
        return [labelled for record in records for labelled in label_records(pipeline, [record], **options)]
    pipeline("", **options)  # a fault in the options is no record's
    return [_labelled(records[0], key, [], f"Record {records[0].id}: {fault}")]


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
    from modeling_common.batching import in_groups

    items = [documents] if isinstance(documents, str | Mapping | Document | Record) else documents
    records = (_as_record(item, number) for number, item in enumerate(items, start=1))
    options = {"explain": can_explain(pipeline), **options}
    groups = in_groups(records, lambda record: record.size)
    labelled = (result for group in groups for result in label_records(pipeline, group, **options))
    with claim_destination(path), open_destination(path) as output:
        write_records(output, labelled, "html", layout_for(pipeline))


def _as_record(item: Any, number: int) -> Record:
    if isinstance(item, Document):
        return Record(str(number), item.title, item.text, blocks=item.blocks)
    return item if isinstance(item, Record) else Record(str(number), text=item)
