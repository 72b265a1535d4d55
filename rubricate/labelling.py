"""Run a pipeline over a stream of records."""

import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePath
from typing import Any

from rubricate_core.sections.outline import Outline
from rubricate_core.task import FIND_TASK, ROLES_TASK, SECTIONS_TASK
from rubricate_core.text.document import Document
from rubricate_core.text.groups import in_groups
from rubricate_core.text.records import Record
from rubricate_core.text.split_document import SplitDocument, is_document

from .writers import Labelled, Layout, write_records
from .writers.destination import claim_destination, open_destination
from .writers.inputs import check_is_no_input, mark_result
from .writers.layout import FINDINGS, section_place

SPAN_KEYS = {ROLES_TASK: "sentences", SECTIONS_TASK: "sections", FIND_TASK: FINDINGS}
_WORDS_A_TOPIC = 5


def span_key(pipeline: Any) -> str:
    return SPAN_KEYS[pipeline.work.name]


def prepared(pipeline: Any, options: Mapping[str, Any]) -> tuple[Any, dict[str, Any]]:
    """For many calls in one run, with the options checked: examples are learnt once, and a language model is
    announced once.
    """
    options = _with_defaults(pipeline, options)
    if options.get("llm") is not None:
        options["llm"] = pipeline.stages.language_model(options["llm"])
    if pipeline.work.name == FIND_TASK:
        pipeline, examples = getattr(pipeline, "finder", pipeline), options.pop("examples", None)
        if examples is not None:
            pipeline = pipeline.taught(examples, quiet=options.get("quiet", False))
        options |= {"labels": pipeline.labels_under(options.get("labels")), "quiet": True}
        pipeline.note_unlearnt(options["labels"])
    pipeline("", **options)
    return pipeline, options


def _with_defaults(pipeline: Any, options: Mapping[str, Any]) -> dict[str, Any]:
    return {**(pipeline.defaults()[2] if hasattr(pipeline, "defaults") else {}), **options}


def labels_of(pipeline: Any, options: Mapping[str, Any]) -> list[str]:
    """Those that its results can have, under these options and its own."""
    if pipeline.work.name == FIND_TASK:
        return list(options["labels"])
    own = _with_defaults(pipeline, options)
    return pipeline.work.labels_under(pipeline.work.options({"candidate_labels": own.get("candidate_labels")}))


def layout_for(pipeline: Any, options: Mapping[str, Any], **layout: Any) -> Layout:
    """The pipeline and the options are `prepared`."""
    work, layout["options"] = pipeline.work, options
    if work.name == FIND_TASK:
        return Layout(
            FINDINGS, list(options["labels"]), descriptions=options["labels"], model=pipeline.model_name, **layout
        )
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


def with_documents(results: Sequence[Labelled], records: Sequence[Record]) -> list[Labelled]:
    """Findings do not cover their text, which a workbook and a page need."""
    return [
        {**result, "document": _document(record)} if result.get(FINDINGS) else result
        for result, record in zip(results, records, strict=True)
    ]


def _document(record: Record) -> dict[str, Any]:
    document = record.reading(full_text=True).document
    headings = [[block.start, block.end, block.level or 1] for block in document.blocks if block.kind == "heading"]
    outline, places = Outline(SplitDocument(document.text, [], document.blocks)), list[tuple[int, str]]()
    for offset in (offset for block in document.blocks for offset in (block.start, *(at for at, _ in block.turns))):
        if (place := section_place(outline.place(offset, offset + 1))) and place != (places[-1][1] if places else ""):
            places.append((offset, place))
    return {"text": document.text, "headings": headings, "places": places}


def _is_out_of_memory(error: Exception) -> bool:
    if "torch" in sys.modules:
        from accelerate.utils.memory import should_reduce_batch_size

        # torch has its own error only for a GPU. Accelerate knows its words for the CPU.
        if isinstance(error, sys.modules["torch"].OutOfMemoryError) or should_reduce_batch_size(error):
            return True
    # ONNX Runtime has none either.
    return isinstance(error, MemoryError) or "Failed to allocate memory" in str(error) or "bad_alloc" in str(error)


def _labelled(record: Record, key: str, spans: list[Any], error: str | None) -> Labelled:
    broken = {key: [], "error": error} if error else {}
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
    pipeline, options = prepared(pipeline, {**({"explain": True} if pipeline.work.can_explain else {}), **options})
    groups = in_groups(records, lambda record: record.size)
    labelled = (
        result for group in groups for result in with_documents(label_records(pipeline, group, **options), group)
    )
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
        return Record(str(number), item.title, item.text, blocks=item.blocks, origin="")
    return item if isinstance(item, Record) else Record(str(number), text=item, origin="")
