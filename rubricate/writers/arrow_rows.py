"""Results as Arrow's rows, one a span. Their schema follows from the options alone."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TextIO

import pyarrow as pa

from rubricate_core.text.groups import in_groups

from .findings import passage_cells
from .layout import FINDINGS, Labelled, Layout

_TEXT, _WHOLE, _REAL, _TEXTS = pa.string(), pa.int64(), pa.float64(), pa.list_(pa.string())
_SPAN = {"text": _TEXT, "start": _WHOLE, "end": _WHOLE, "label": _TEXT, "score": _REAL}
_PLACE = {"path": _TEXTS, "first_page": _WHOLE, "last_page": _WHOLE, "seconds": _REAL}
_COLUMNS = {
    "sentences": _SPAN,
    "sections": {**_SPAN, "title": _TEXT, **_PLACE, "headings": _TEXTS},
    FINDINGS: {**_SPAN, "status": _TEXT, "rank": _WHOLE, **_PLACE, "decided_by": _TEXT},
}
_ADDED_BY_OPTIONS = {
    "return_context": {"id": _TEXT, "context": _TEXT, "keywords": _TEXTS, "parent_start": _WHOLE, "parent_end": _WHOLE},
    "llm": {"titled_by": _TEXT},
    "summaries": {"summary": _TEXT},
    "return_embeddings": {"embedding": pa.list_(pa.float32())},
    "top_k": {"scores": pa.list_(pa.struct({"label": _TEXT, "score": _REAL}))},
}
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")


def span_schema(key: str, options: Mapping[str, Any]) -> pa.Schema:
    columns = dict(_COLUMNS[key])
    for option, added in _ADDED_BY_OPTIONS.items():
        columns |= added if options.get(option) and key != FINDINGS else {}
    return pa.schema({**columns, "error": _TEXT})


def span_rows(record: Labelled, key: str) -> Iterator[dict[str, Any]]:
    """A broken record is one row, and one without text has none."""
    if "error" in record:
        yield {"error": record["error"]}
    for span in passage_cells(record) if key == FINDINGS else record[key]:
        pages = zip(("first_page", "last_page"), span.get("pages", ()), strict=False)
        yield {**span, **dict(pages), **dict(zip(("parent_start", "parent_end"), span.get("parent", ()), strict=False))}


def as_table(rows: Sequence[Mapping[str, Any]], schema: pa.Schema) -> pa.Table:
    return pa.table({name: [_encodable(row.get(name)) for row in rows] for name in schema.names}, schema)


def _encodable(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_encodable, value))
    return _LONE_SURROGATE.sub("\ufffd", value) if isinstance(value, str) and not value.isascii() else value


def write_parquet(output: TextIO, records: Iterable[Labelled], layout: Layout) -> None:
    import pyarrow.parquet

    about = pa.schema(dict.fromkeys(("document_id", "document_title", *layout.record_columns), _TEXT))
    schema = pa.unify_schemas([about, span_schema(layout.key, layout.options)])
    rows = (
        {"document_id": record["id"], "document_title": record["title"], **layout.about(record), **row}
        for record in records
        for row in span_rows({**record, layout.key: layout.spans(record)}, layout.key)
    )
    with pyarrow.parquet.ParquetWriter(output.buffer, schema) as writer:
        for group in in_groups(rows, lambda row: len(row.get("text", "")), at_least=10_000):
            writer.write_table(as_table(group, schema))
