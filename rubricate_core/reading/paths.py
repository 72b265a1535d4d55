"""From paths to one stream of records."""

import io
import os
import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from itertools import chain, islice

from rubricate_core.text.records import Record

from .formats import INPUT_FORMATS, choose_format
from .options import InputError, NoTextError, ReadOptions
from .source import Source, logger

STANDARD_INPUT = "-"
_DEEPEST_EMBEDDING = 3

PathLike = str | os.PathLike[str]


def read_records(
    paths: PathLike | Iterable[PathLike], options: ReadOptions | None = None, *, leave_out: Collection[PathLike] = ()
) -> Iterator[Record]:
    """The records of files, of folders, and of `-` for standard input, in order.

        for record in read_records("export.ris"):
            print(record.id, record.title, record.text, record.error)

    If the only path cannot be read at all, that raises `InputError` at once. Any other fault gives a record with
    an `error`. A record without an id gets its number. Files in `leave_out` are passed over in folders.
    Whatever else is left out or guessed is logged as a warning.
    """
    options = options or ReadOptions()
    if options.input_format not in (None, *INPUT_FORMATS):
        raise InputError(f"Unknown input format {options.input_format!r}. The formats are: {', '.join(INPUT_FORMATS)}.")
    names = [os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    sources = [_records_of(name, options, leave_out, is_alone=len(names) == 1) for name in names]
    records = (record for source in sources for record in source)
    return (_checked(record, number, options) for number, record in enumerate(records, start=1))


def read_path(path: os.PathLike[str], full_text: bool) -> Record | list[Record]:
    """A document's one record, or the list of an export's or a folder's."""
    name = os.path.join(os.curdir, path) if os.fspath(path) == STANDARD_INPUT else os.fspath(path)
    records = list(read_records(name, ReadOptions(full_text)))
    is_document = len(records) == 1 and (records[0].id == name or records[0].reading(True).blocks)
    return records[0] if is_document and not os.path.isdir(name) else records


def _records_of(name: str, options: ReadOptions, leave_out: Collection[PathLike], is_alone: bool) -> Iterator[Record]:
    if name != STANDARD_INPUT and os.path.isdir(name):
        records = _read_folder(name, options, {os.path.realpath(path) for path in leave_out})
    else:
        records = _read_file(name, options)
    return _going_on(name, chain(list(islice(records, 1)), records) if is_alone else records)


def _read_folder(name: str, options: ReadOptions, unwanted: Collection[str]) -> Iterator[Record]:
    files = [file for file in files_in(name) if os.path.realpath(file) not in unwanted]
    if not files:
        raise InputError(f"The folder {name} has no files.")
    for file in files:
        records = _read_file(file, options)
        yield from _going_on(file, _unless_data(file, records) if file.lower().endswith(".json") else records)


def _unless_data(name: str, records: Iterator[Record]) -> Iterator[Record]:
    """A folder's JSON is often a program's settings or data, and no document."""
    try:
        yield from islice(records, 1)
    except NoTextError:
        logger.warning("%s is left out, as it has no abstract or text. --text-column names another key.", name)
    yield from records


def files_in(folder: str, quiet: bool = False) -> Iterator[str]:
    """Without hidden files and Office's lock files. A folder that cannot be listed stands for itself."""
    unlisted: list[OSError] = []
    warn = logger.debug if quiet else logger.warning
    seen = {os.path.realpath(folder)}
    for parent, folders, files in os.walk(folder, onerror=unlisted.append, followlinks=True):
        visible, folders[:] = [name for name in sorted(folders) if not name.startswith((".", "__MACOSX"))], []
        # A folder's own name goes before a link to it.
        for name in sorted(visible, key=lambda name: os.path.islink(os.path.join(parent, name))):
            if (real := os.path.realpath(os.path.join(parent, name))) in seen:
                warn("%s is left out, as it leads to a folder that is read.", os.path.join(parent, name))
            else:
                seen.add(real)
                folders.append(name)
        for name in sorted(files):
            path = os.path.normpath(os.path.join(parent, name))
            if name.startswith((".", "~$")) or name in ("Thumbs.db", "desktop.ini"):
                continue
            if os.path.isfile(path) or not os.path.exists(path):
                yield path
            else:
                warn("%s is left out, as it is a pipe or a device.", path)
    yield from (error.filename for error in unlisted)


def _going_on(name: str, records: Iterator[Record]) -> Iterator[Record]:
    has_started = False
    try:
        for record in records:
            has_started = True
            yield record
    except InputError as error:
        message = f"{error} The rest of the file is not read." if has_started else str(error)
        yield Record("" if has_started else name, error=message, fields={"source": name})


@contextmanager
def open_source(name: str, options: ReadOptions) -> Iterator[Source]:
    shown = "standard input" if name == STANDARD_INPUT else name
    try:
        with nullcontext(sys.stdin.buffer) if name == STANDARD_INPUT else open(name, "rb") as file:
            yield Source(shown, file, options, reader=_read_embedded)
    except OSError as error:
        raise InputError(f"Cannot read {shown}: {error.strerror or error}.") from error
    except MemoryError:
        raise InputError(f"Cannot read {shown}: there is not enough memory for it.") from None


def _read_file(name: str, options: ReadOptions) -> Iterator[Record]:
    with open_source(name, options) as source:
        for record in choose_format(source).read(source):
            yield replace(record.reading(options.full_text), fields={"source": source.name, **record.fields})


def _read_embedded(name: str, data: bytes, options: ReadOptions, depth: int = 1) -> Iterator[Record]:
    reader = partial(_read_embedded, depth=depth + 1) if depth < _DEEPEST_EMBEDDING else None
    source = Source(name, io.BytesIO(data), options, reader=reader)
    return choose_format(source).read(source)


def _checked(record: Record, number: int, options: ReadOptions) -> Record:
    if record.size > options.max_record_chars:
        record = replace(record, text="", blocks=None, versions=None, error=f"Record {number}: {options.too_long}.")
    return record if record.id else replace(record, id=str(number), has_own_id=False)
