"""From paths to one stream of records."""

import os
import sys
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path

from .articles import read_jats, read_pubmed
from .delimited import read_delimited
from .detection import detect_binary_format, detect_text_format, is_json_lines
from .json_records import read_json, read_json_lines
from .prose import read_markdown, read_plain_text
from .records import INPUT_FORMATS, InputError, ReadOptions, Record
from .streams import ByteStream, TextStream
from .tagged import MEDLINE, RIS, WEB_OF_SCIENCE, read_tagged
from .workbook import read_workbook

STANDARD_INPUT = "-"

PathLike = str | os.PathLike[str]


def _read_web_of_science(text: TextStream, options: ReadOptions) -> Iterator[Record]:
    is_table = "\t" in text.head.lstrip().partition("\n")[0]
    return read_delimited(text, options) if is_table else read_tagged(text, options, WEB_OF_SCIENCE)


def _read_any_json(text: TextStream, options: ReadOptions) -> Iterator[Record]:
    return (read_json_lines if is_json_lines(text.head) else read_json)(text, options)


_READERS: dict[str, Callable[[TextStream, ReadOptions], Iterator[Record]]] = {
    "text": read_plain_text,
    "markdown": read_markdown,
    "csv": read_delimited,
    "tsv": partial(read_delimited, delimiters="\t"),
    "json": _read_any_json,
    "jsonl": read_json_lines,
    "ris": partial(read_tagged, dialect=RIS),
    "medline": partial(read_tagged, dialect=MEDLINE),
    "wos": _read_web_of_science,
    "pubmed": read_pubmed,
    "jats": read_jats,
}


def read_records(
    paths: PathLike | Iterable[PathLike], options: ReadOptions | None = None, *, leave_out: Collection[PathLike] = ()
) -> Iterator[Record]:
    """The records of files, of folders, and of `-` for standard input, in order.

        for record in read_records("export.ris"):
            print(record.id, record.title, record.text, record.error)

    A named file that cannot be read at all raises `InputError` at once. Any other fault gives a record with
    an `error`. A record without an id gets its number. Files in `leave_out` are passed over in folders.
    """
    options = options or ReadOptions()
    if options.input_format not in (None, *INPUT_FORMATS):
        raise InputError(f"Unknown input format {options.input_format!r}. The formats are: {', '.join(INPUT_FORMATS)}.")
    names = [os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    sources = [source for name in names for source in _sources(name, options, leave_out)]
    records = (record for source in sources for record in source)
    return (_checked(record, number, options) for number, record in enumerate(records, start=1))


def _sources(name: str, options: ReadOptions, leave_out: Collection[PathLike]) -> list[Iterator[Record]]:
    if name != STANDARD_INPUT and os.path.isdir(name):
        unwanted = {os.path.realpath(path) for path in leave_out}
        files = [file for file in _files_in(name) if os.path.realpath(file) not in unwanted]
        if not files:
            raise InputError(f"The folder {name} has no files.")
        return [_going_on(file, _read_file(file, options)) for file in files]
    records = _read_file(name, options)
    first = next(records, None)
    if first is None:
        return []
    if name == STANDARD_INPUT or not os.path.isfile(name):  # a pipe can be read only once
        return [iter([first]), _going_on(name, records)]
    # It is opened again when its turn comes, as there may be thousands.
    return [_going_on(name, _read_file(name, options))]


def _files_in(folder: str) -> Iterator[str]:
    """Without hidden files, and Office's lock files."""
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        for name in sorted(files):
            path = Path(parent, name)
            if not name.startswith((".", "~$")) and name not in ("Thumbs.db", "desktop.ini") and path.is_file():
                yield str(path)


def _going_on(name: str, records: Iterator[Record]) -> Iterator[Record]:
    has_started = False
    try:
        for record in records:
            has_started = True
            yield record
    except InputError as error:
        yield (
            Record(error=f"{error} The rest of the file is not read.")
            if has_started
            else Record(name, error=str(error))
        )


def _read_file(name: str, options: ReadOptions) -> Iterator[Record]:
    shown = "standard input" if name == STANDARD_INPUT else name
    try:
        with nullcontext(sys.stdin.buffer) if name == STANDARD_INPUT else open(name, "rb") as file:
            source = ByteStream(shown, file, free_bytes=max(options.max_record_chars, ReadOptions.max_record_chars))
            input_format = options.input_format or detect_binary_format(shown, source.head)
            if input_format == "xlsx":
                yield from read_workbook(source, options)
                return
            text = TextStream(source, options.max_record_chars)
            input_format = input_format or detect_text_format(shown, text.head, options)
            is_empty = True
            for record in _READERS[input_format](text, options):
                is_empty = False
                yield record
            if is_empty and options.input_format in ("pubmed", "jats"):
                raise InputError(f"{shown} has no {input_format} record. It starts {text.head.lstrip()[:40]!r}.")
    except OSError as error:
        raise InputError(f"Cannot read {shown}: {error.strerror or error}.") from error


def _checked(record: Record, number: int, options: ReadOptions) -> Record:
    if record.size > options.max_record_chars:
        record = replace(record, text="", error=f"Record {number}: {options.too_long}.")
    return record if record.id else replace(record, id=str(number))
