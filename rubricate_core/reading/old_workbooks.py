"""The cells of `.xls` and `.ods` workbooks."""

import io
from collections.abc import Iterator
from typing import Any

from .archives import open_archive
from .options import InputError
from .source import Source


def begins_xls(source: Source) -> bool:
    """Word's and PowerPoint's old files start alike, and may hold a workbook."""
    is_named = source.suffix == ".xls" or (not source.suffix and "Workbook".encode("utf-16-le") in source.head_bytes)
    return source.head_bytes.startswith(b"\xd0\xcf\x11\xe0") and is_named


def begins_ods(source: Source) -> bool:
    return source.head_bytes.startswith(b"PK") and b"opendocument.spreadsheet" in source.head_bytes[:200]


def read_sheets(source: Source) -> Iterator[tuple[str, bool, list[list[Any]]]]:
    """Each sheet's name, whether it is hidden, and its rows."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    data = source.all_bytes()
    if begins_ods(source):
        with open_archive(source, "ods workbook"):  # checks its size
            pass
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for sheet in book.sheets_metadata:
            rows = book.get_sheet_by_name(sheet.name, load_merged_cells=False).to_python(skip_empty_area=False)
            yield sheet.name, sheet.visible != SheetVisibleEnum.Visible, rows
    except BaseException as error:
        # On some damage the library panics, which is no `Exception`.
        if not isinstance(error, CalamineError) and type(error).__name__ != "PanicException":
            raise
        raise InputError(f"{source.name} is no workbook, or a damaged or protected one ({error}).") from error
