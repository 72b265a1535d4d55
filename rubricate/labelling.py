"""Run a pipeline over a stream of records."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from .pipelines import ROLES_TASK
from .readers import Record
from .writers import Labelled, Layout, write_records
from .writers.destination import open_destination

_WORDS_A_TOPIC = 5


def span_key(pipeline: Any) -> str:
    return "sentences" if pipeline.task_name == ROLES_TASK else "sections"


def model_labels(pipeline: Any) -> list[str]:
    return pipeline.model.config.labels or pipeline.model.processor.heading_words


def can_explain(pipeline: Any) -> bool:
    return getattr(pipeline.model.config, "use_topic_model", True)


def layout_for(pipeline: Any, **options: Any) -> Layout:
    has_topics = span_key(pipeline) == "sentences" and can_explain(pipeline)
    topic_words = pipeline.model.top_words(_WORDS_A_TOPIC)["topics"] if has_topics else []
    return Layout(span_key(pipeline), model_labels(pipeline), topic_words=topic_words, **options)


def label_records(pipeline: Any, records: Sequence[Record], **options: Any) -> list[Labelled]:
    """One result for each record. One that the pipeline refuses carries the `error`."""
    key = span_key(pipeline)
    try:
        results = pipeline(list(records), **options)
    except ValueError as error:
        if len(records) > 1:
            return [labelled for record in records for labelled in label_records(pipeline, [record], **options)]
        pipeline("", **options)  # a fault in the options is no record's
        return [{"id": records[0].id, "title": records[0].title, key: [], "error": f"Record {records[0].id}: {error}"}]
    return [
        {"id": record.id, "title": record.title, key: spans, **({"error": record.error} if record.error else {})}
        for record, spans in zip(records, results, strict=True)
    ]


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

    items = [documents] if isinstance(documents, str | Mapping) else documents
    records = (item if isinstance(item, Record) else Record(str(n), text=item) for n, item in enumerate(items, start=1))
    options = {"explain": can_explain(pipeline), **options}
    groups = in_groups(records, lambda record: record.size)
    labelled = (result for group in groups for result in label_records(pipeline, group, **options))
    with open_destination(path) as output:
        write_records(output, labelled, "html", layout_for(pipeline))
