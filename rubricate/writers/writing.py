"""Choose the writer."""

import json
import re
from collections.abc import Iterable
from typing import TextIO

from .chapters import write_chapters
from .findings import shown_passages, write_findings_csv, write_findings_markdown, write_findings_text
from .layout import CHAPTER_FORMATS, FINDINGS, Labelled, Layout
from .markdown import write_markdown
from .spreadsheet import write_csv
from .terminal import write_text

# JSON allows these inside a string, but a terminal obeys some, and many programs end a line at others.
_UNSAFE = re.compile("[\x7f-\x9f\u2028\u2029]")


def write_records(output: TextIO, records: Iterable[Labelled], output_format: str, layout: Layout) -> None:
    if output_format == "html":
        from ..report.records_page import write_html

        write_html(output, records, layout)
    elif output_format == "parquet":
        from .arrow_rows import write_parquet

        write_parquet(output, records, layout)
    elif output_format == "xlsx":
        from .findings_workbook import write_findings_workbook
        from .workbook import write_workbook

        (write_findings_workbook if layout.key == FINDINGS else write_workbook)(output, records, layout)
    elif output_format in CHAPTER_FORMATS:
        write_chapters(output, records, output_format)
    else:
        (_FINDINGS_WRITERS if layout.key == FINDINGS else _WRITERS)[output_format](output, records, layout)


def _write_json_lines(output: TextIO, records: Iterable[Labelled], layout: Layout) -> None:
    for record in records:
        output.write(_as_json(record, layout) + "\n")


def _write_json_list(output: TextIO, records: Iterable[Labelled], layout: Layout) -> None:
    output.write("[")
    for number, record in enumerate(records):
        output.write(f"{',' * bool(number)}\n{_as_json(record, layout)}")
    output.write("\n]\n")


def _as_json(record: Labelled, layout: Layout) -> str:
    shown = {**record, layout.key: layout.by_label(record) if layout.wide else layout.spans(record)}
    shown.pop("fields", None)
    if layout.key == FINDINGS:
        shown[FINDINGS] = [{**finding, "passages": shown_passages(finding)} for finding in record[FINDINGS]]
    about = {name: value for name, value in layout.about(record).items() if value or name != "source" or layout.wide}
    line = json.dumps(shown | about, ensure_ascii=False)
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", line) if not line.isascii() or "\x7f" in line else line


_WRITERS = {
    "text": write_text,
    "jsonl": _write_json_lines,
    "json": _write_json_list,
    "csv": write_csv,
    "markdown": write_markdown,
}
_FINDINGS_WRITERS = _WRITERS | {
    "text": write_findings_text,
    "csv": write_findings_csv,
    "markdown": write_findings_markdown,
}
