"""Excel workbooks. Each sheet that has a text column is read."""

import io
import tempfile
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from itertools import chain, islice
from typing import IO, Any

from .columns import Columns, column_key, names_id_or_title, names_text
from .delimited import MOST_TITLE_ROWS
from .records import InputError, ReadOptions, Record
from .streams import ByteStream, check_expansion

Row = tuple[int, tuple[Any, ...]]


def read_workbook(source: ByteStream, options: ReadOptions) -> Iterator[Record]:
    # A zip file's index is at its end, so a stream will not do.
    with tempfile.TemporaryFile() as file:
        file.writelines(source.chunks)
        try:
            _check_archive(source.name, file, options)
            with closing(_open(file)) as workbook:
                yield from _read_sheets(source.name, workbook.worksheets, options)
        except InputError:
            raise
        except Exception as error:  # openpyxl passes on whatever a damaged part raises
            raise InputError(f"{source.name} is no xlsx workbook, or a damaged one ({error}).") from error


def _check_archive(name: str, file: IO[bytes], options: ReadOptions) -> None:
    with zipfile.ZipFile(file) as archive:
        members = archive.infolist()
    if not any(member.filename.startswith("xl/") for member in members):
        shown = ", ".join(member.filename for member in members[:5])
        raise InputError(f"{name} is a zip archive ({shown}), but no xlsx workbook. Unpack it, or save it as text.")
    check_expansion(
        name, file.seek(0, io.SEEK_END), sum(member.file_size for member in members), options.max_record_chars
    )


def _open(file: IO[bytes]) -> Any:
    import openpyxl  # slow to import; with defusedxml installed, it refuses XML entities

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about styles, which nothing here reads
        return openpyxl.load_workbook(file, read_only=True, data_only=True)


def _read_sheets(name: str, sheets: list[Any], options: ReadOptions) -> Iterator[Record]:
    widest: tuple[Any, ...] = ()
    found = False
    for sheet in sheets:
        sheet.reset_dimensions()  # some programs record too small a size
        rows = (row for row in enumerate(sheet.iter_rows(values_only=True), start=1) if _filled(row[1]))
        top = list(islice(rows, MOST_TITLE_ROWS))
        widest = max([widest, *(cells for _, cells in top)], key=_filled)
        if headers := [row for row in top if names_text(row[1], options)]:
            # A title row may be the one word "Abstracts".
            header = next((row for row in headers if names_id_or_title(row[1])), headers[0])
            found = True
            body = chain(top[top.index(header) + 1 :], rows)
            yield from _read_rows(f"{name}, sheet {sheet.title}", header[1], body, options)
    if not found:
        Columns.among(name, _names(widest), options)


def _read_rows(sheet: str, header: tuple[Any, ...], rows: Iterator[Row], options: ReadOptions) -> Iterator[Record]:
    names = _names(header)
    columns, keys = Columns.among(sheet, names, options), [column_key(name) for name in names]
    for number, cells in rows:
        values = dict(reversed(list(zip(keys, map(_unescape, cells), strict=False))))
        yield columns.record(f"{sheet}, row {number}", values.get)


def _unescape(cell: Any) -> Any:
    """A workbook writes a carriage return as `_x000D_`."""
    return cell.replace("_x000D_", "") if isinstance(cell, str) else cell


def _names(cells: tuple[Any, ...]) -> list[str]:
    return ["" if cell is None else str(cell) for cell in cells]


def _filled(cells: tuple[Any, ...]) -> int:
    return sum(bool(name.strip()) for name in _names(cells))
