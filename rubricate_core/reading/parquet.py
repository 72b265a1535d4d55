"""Parquet: a row is a record."""

from collections.abc import Iterator

from rubricate_core.text.records import Record

from .columns import Columns, column_key
from .options import InputError
from .source import Source

_ROWS_AT_ONCE = 256


def begins(source: Source) -> bool:
    # Thrift's first byte, or the footer of a file without rows, tells it from prose about the receptor PAR1.
    return source.head_bytes.startswith(b"PAR1\x15")


def read(source: Source) -> Iterator[Record]:
    import pyarrow
    import pyarrow.parquet

    with source.seekable() as file:
        try:
            table = pyarrow.parquet.ParquetFile(file)
            groups = map(table.metadata.row_group, range(table.num_row_groups))
            source.check_expansion(file.seek(0, 2), sum(group.total_byte_size for group in groups))
            columns = Columns.among(source.name, table.schema_arrow.names, source.options)
            wanted = [name for name in table.schema_arrow.names if column_key(name) in columns.keys]
            rows = (row for batch in table.iter_batches(_ROWS_AT_ONCE, columns=wanted) for row in batch.to_pylist())
            for number, row in enumerate(rows, start=1):
                values = {column_key(name): value for name, value in reversed(row.items())}
                yield columns.record(f"{source.name}, row {number}", values.get)
        except (pyarrow.ArrowException, OSError, UnicodeError) as error:
            raise InputError(f"{source.name} is no Parquet file, or a damaged one ({error}).") from error
