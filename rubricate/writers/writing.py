"""Choose the writer."""

import json
from collections.abc import Iterable
from typing import TextIO

from .layout import Labelled, Layout
from .markdown import write_markdown
from .spreadsheet import write_csv
from .terminal import write_text


def write_records(output: TextIO, records: Iterable[Labelled], output_format: str, layout: Layout) -> None:
    if output_format == "html":
        from ..report.records_page import write_html

        write_html(output, records, layout)
    else:
        _WRITERS[output_format](output, records, layout)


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
    line = json.dumps(shown, ensure_ascii=False)
    # JSON allows these inside a string, but many programs end a line at them.
    for separator in "\x85\u2028\u2029":
        line = line.replace(separator, f"\\u{ord(separator):04x}")
    return line


_WRITERS = {
    "text": write_text,
    "jsonl": _write_json_lines,
    "json": _write_json_list,
    "csv": write_csv,
    "markdown": write_markdown,
}
