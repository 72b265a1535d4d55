"""Steps that take Arrow's batches of documents and give a row a span: for `datasets.map`, Ray Data and Spark."""

import os
import uuid
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

import pyarrow as pa

from rubricate_core.reading import InputError, ReadOptions, Record, read_records
from rubricate_core.runtime.workers import is_one_of_many
from rubricate_core.task import FIND_TASK, ROLES_TASK, SECTIONS_TASK

from ..labellers import open_labeller
from ..labelling import SPAN_KEYS, label_records, prepared
from ..writers.arrow_rows import as_table, span_rows, span_schema

_NAME_COLUMNS = ("source", "path", "name", "filename", "file_name", "url")
# An input's column of one of these names moves aside. Of any other name that both have, ours does.
_FIXED_NAMES = ("text", "start", "end", "error")
_HUB_OPTIONS = ("cache_dir", "local_files_only", "revision", "subfolder")
# A process is known by more than its number, which another machine may have too.
_RUN = uuid.uuid4().hex


class _Step:
    """
    Args:
        column: It holds each document: a text, a file's bytes, or both as `{"bytes", "path"}`.
        name_column: It holds each file's name, or the like. By default `source` or `path`, if there is one.
        options: `model`, and the pipeline's own. A worker takes any token or key from its own environment.
    """

    task: ClassVar[str]

    def __init__(self, column: str = "text", name_column: str | None = None, **options: Any) -> None:
        self.column, self.name_column, self._home = column, name_column, (_RUN, os.getpid())
        self._making = {name: options[name] for name in ("model", "fast", "device", *_HUB_OPTIONS) if name in options}
        if isinstance(model := options.get("model"), str | os.PathLike) and str(model).startswith((".", "~")):
            self._making["model"] = os.path.abspath(os.path.expanduser(model))
        self._labeller, self.options = prepared(*open_labeller(self.task, **options))
        if self.options.get("explain"):
            raise ValueError("explain has no columns. Call the pipeline for it.")

    def __getstate__(self) -> dict[str, Any]:
        """What a finder has learnt travels with it. A network is loaded by each worker, once."""
        return {**vars(self), "_labeller": self._labeller if self.task == FIND_TASK else None}

    def schema(self, input_schema: pa.Schema) -> pa.Schema:
        """That of every batch that the step gives for such input."""
        if self.column not in input_schema.names:
            raise ValueError(f"There is no column {self.column!r}. The columns are: {', '.join(input_schema.names)}.")
        if self.name_column and self.name_column not in input_schema.names:
            raise ValueError(f"There is no column {self.name_column!r} for name_column.")
        kept = [
            field.with_name(_free_name("document", field.name, input_schema.names))
            if field.name in _FIXED_NAMES
            else field
            for field in input_schema
            if field.name != self.column
        ]
        taken = [field.name for field in kept]
        ours = self._own_schema(input_schema)
        return pa.schema(
            [*kept, *(one.with_name(_free_name("span", one.name, taken)) if one.name in taken else one for one in ours)]
        )

    def _own_schema(self, input_schema: pa.Schema) -> pa.Schema:
        """A file may hold several records."""
        kind, schema = input_schema.field(self.column).type, span_schema(SPAN_KEYS[self.task], self.options)
        holds_files = pa.types.is_struct(kind) or "binary" in str(kind)
        return schema.append(pa.field("record_id", pa.string())) if holds_files else schema

    def __call__(self, batch: Any) -> Any:
        """A table for a table or a mapping of columns, a batch for a batch, and an iterator for an iterator."""
        if isinstance(batch, Iterator):
            return map(self, batch)
        if isinstance(batch, pa.RecordBatch):
            table = self(pa.Table.from_batches([batch]))
            return pa.RecordBatch.from_arrays(
                [column.combine_chunks() for column in table.columns], schema=table.schema
            )
        table = getattr(batch, "pa_table", batch)  # as `datasets` gives it, with its types
        table = pa.table(dict(table)) if isinstance(table, Mapping) else table
        if not isinstance(table, pa.Table):
            raise TypeError(f"Expected a pyarrow Table or RecordBatch; got {type(batch).__name__}.")
        schema, (places, rows) = self.schema(table.schema), self._rows(table)
        kept = table.drop_columns([self.column]).take(pa.array(places, pa.int64())) if table.num_columns > 1 else None
        columns = [*(kept.columns if kept is not None else ()), *as_table(rows, self._own_schema(table.schema)).columns]
        return pa.Table.from_arrays(columns, schema=schema)

    def _rows(self, table: pa.Table) -> tuple[list[int], list[dict[str, Any]]]:
        """Each with its document's place in the table."""
        known = [
            name for name in (self.name_column, *_NAME_COLUMNS) if name in table.column_names and name != self.column
        ]
        names, ids = (
            table[column].to_pylist() if column in table.column_names else [None] * len(table)
            for column in (known[0] if known else None, "id")
        )
        cells = zip(table[self.column].to_pylist(), names, ids, strict=True)
        read = [(place, record) for place, cell in enumerate(cells) for record in self._records(*cell)]
        before = is_one_of_many.set(self._home != (_RUN, os.getpid()))
        try:
            self._labeller = self._labeller or open_labeller(self.task, quiet=True, **self._making)[0]
            results = label_records(self._labeller, [record for _, record in read], **self.options | {"num_workers": 0})
        finally:
            is_one_of_many.reset(before)
        placed = [
            (place, {**row, "record_id": record.id if record.has_own_id else record.origin})
            for (place, record), result in zip(read, results, strict=True)
            for row in span_rows(result, SPAN_KEYS[self.task])
        ]
        return [place for place, _ in placed], [row for _, row in placed]

    def _records(self, cell: Any, name: Any, id_: Any) -> list[Record]:
        if isinstance(cell, Mapping) and "bytes" in cell:
            cell, name = cell["bytes"], cell.get("path") or cell.get("name") or name
        origin = "#".join(str(part) for part in (name, id_) if part is not None)
        if isinstance(cell, bytes):
            try:
                return list(read_records(cell, ReadOptions(self.task != ROLES_TASK), name=str(name or id_ or "upload")))
            except InputError as error:
                return [Record(origin, error=str(error))]
        if isinstance(cell, list) and all(isinstance(sentence, str) for sentence in cell):
            return [Record(origin, text={"sentences": cell}, origin=origin)]
        if cell is None or isinstance(cell, str):
            return [Record(origin, text=cell or "", origin=origin)]
        return [Record(origin, error=f"{self.column} must hold a text or bytes, and holds a {type(cell).__name__}.")]


def _free_name(prefix: str, name: str, taken: list[str]) -> str:
    return _free_name(prefix, f"{prefix}_{name}", taken) if name in taken else name


class Sections(_Step):
    """A row a section or chunk.

    dataset.map(Sections(column="text", max_chars=500), batched=True, remove_columns=dataset.column_names)
    """

    task = SECTIONS_TASK


class Roles(_Step):
    """A row a sentence."""

    task = ROLES_TASK


class Find(_Step):
    """A row a passage, and one without a passage for each absent label. It takes `labels`, `examples` and `top_k`."""

    task = FIND_TASK
