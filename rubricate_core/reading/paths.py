"""From paths and uploads to one stream of records."""

import io
import os
import sys
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import PurePath
from typing import IO, Any

from rubricate_core.text.records import Record

from .folders import Choice, Globs, files_in
from .formats import INPUT_FORMATS, choose_format
from .options import InputError, MediaError, NoTextError, ReadOptions
from .source import Source, logger

STANDARD_INPUT = "-"
_DEEPEST_EMBEDDING = 3
_UNNAMED = "upload"

PathLike = str | os.PathLike[str]


def read_records(
    paths: Any,
    options: ReadOptions | None = None,
    *,
    name: str | None = None,
    include: Globs = None,
    exclude: Globs = None,
    leave_out: Collection[PathLike] = (),
) -> Iterator[Record]:
    """The records of files, of folders, and of `-` for standard input, in order.

        for record in read_records("export.ris"):
            print(record.id, record.title, record.text, record.error)

    If the only path cannot be read at all, that raises `InputError` at once. Any other fault gives a record with
    an `error`. A record without an id gets its number. Whatever is left out or guessed is logged as a warning.

    Args:
        paths: One or several of: a path, bytes, a binary file, or a pair of a name and either of those.
        name: That of bytes or of a binary file. Its ending helps to tell the format, and it is never opened.
        include, exclude: Globs, such as `*.pdf` or `drafts/`.
        leave_out: Files that are passed over in folders.
    """
    options, choice = options or ReadOptions(), Choice(include, exclude)
    if options.input_format not in (None, *INPUT_FORMATS):
        raise InputError(f"Unknown input format {options.input_format!r}. The formats are: {', '.join(INPUT_FORMATS)}.")
    if name is not None and not _is_content(paths):
        raise TypeError(f"name goes with bytes or a binary file; got {type(paths).__name__}.")
    is_one = isinstance(paths, str | os.PathLike) or _is_content(paths) or _is_upload(paths)
    inputs = [_named(item, name) for item in ([paths] if is_one else paths)]
    chosen = [
        (path, file) for path, file in inputs if _is_folder(path, file) or path == STANDARD_INPUT or choice.takes(path)
    ]
    if inputs and not chosen:
        raise InputError("The globs to include and exclude leave no file to read.")
    unwanted, sources = set(map(os.path.realpath, leave_out)), []
    for path, file in chosen:
        found = (
            _read_folder(path, options, choice, unwanted) if _is_folder(path, file) else _read_file(path, options, file)
        )
        sources.append(_going_on(path, chain(list(islice(found, 1)), found) if len(inputs) == 1 else found))
    return (_checked(record, number, options) for number, record in enumerate(chain(*sources), start=1))


def _is_content(item: Any) -> bool:
    return isinstance(item, bytes | bytearray | memoryview) or hasattr(item, "read")


def _is_upload(item: Any) -> bool:
    return isinstance(item, tuple) and len(item) == 2 and isinstance(item[0], str) and _is_content(item[1])


def _is_folder(path: str, file: IO[bytes] | None) -> bool:
    return file is None and path != STANDARD_INPUT and os.path.isdir(path)


def _named(item: Any, name: str | None) -> tuple[str, IO[bytes] | None]:
    name, item = item if _is_upload(item) else (name, item)
    if not _is_content(item):
        return os.fspath(item), None
    if isinstance(item, io.TextIOBase):
        raise TypeError('A file must be opened as binary, with "rb".')
    if name is None:
        name = next((own for key in ("name", "path") if isinstance(own := getattr(item, key, None), str)), _UNNAMED)
    return os.fspath(name), item if hasattr(item, "read") else io.BytesIO(item)


def read_path(path: os.PathLike[str], full_text: bool) -> Record | list[Record]:
    """A document's one record, or the list of an export's or a folder's."""
    name = os.path.join(os.curdir, path) if os.fspath(path) == STANDARD_INPUT else os.fspath(path)
    records = list(read_records(name, ReadOptions(full_text)))
    is_document = len(records) == 1 and (records[0].id == name or records[0].reading(True).blocks)
    return records[0] if is_document and not os.path.isdir(name) else records


def _read_folder(name: str, options: ReadOptions, choice: Choice, unwanted: Collection[str]) -> Iterator[Record]:
    files = [file for file in files_in(name) if os.path.realpath(file) not in unwanted and choice.takes(file, name)]
    if not files:
        raise InputError(f"The folder {name} has no files{' that the globs leave' if choice else ''}.")
    skipped = Counter[str]()
    for file in files:
        records = _unless_media(file, _read_file(file, options), skipped)
        yield from _going_on(file, _unless_data(file, records) if file.lower().endswith(".json") else records)
    if skipped:
        kinds = ", ".join(f"{count} {kind}" for kind, count in skipped.most_common())
        logger.warning(
            "%s: skipped %d %s without text (%s).",
            name,
            skipped.total(),
            "files" if skipped.total() > 1 else "file",
            kinds,
        )


def _unless_media(name: str, records: Iterator[Record], skipped: Counter[str]) -> Iterator[Record]:
    try:
        yield from records
    except MediaError:
        skipped[PurePath(name).suffix.lower() or "other"] += 1


def _unless_data(name: str, records: Iterator[Record]) -> Iterator[Record]:
    """A folder's JSON is often a program's settings or data, and no document."""
    try:
        yield from islice(records, 1)
    except NoTextError:
        logger.warning("%s is left out, as it has no abstract or text. --text-column names another key.", name)
    yield from records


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
def open_source(name: str, options: ReadOptions, file: IO[bytes] | None = None) -> Iterator[Source]:
    if file is None and name == STANDARD_INPUT:
        name, file = "standard input", sys.stdin.buffer
    try:
        with open(name, "rb") if file is None else nullcontext(file) as opened:
            yield Source(name, opened, options, reader=_read_embedded)
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror or error}.") from error
    except MemoryError:
        raise InputError(f"Cannot read {name}: there is not enough memory for it.") from None


def _read_file(name: str, options: ReadOptions, file: IO[bytes] | None = None) -> Iterator[Record]:
    uses = Counter[int]()
    with open_source(name, options, file) as source:
        for record in choose_format(source).read(source):
            origin = os.path.normpath(source.name)
            if record.id != source.name:
                origin += f"#{record.id or record.title}"
            if options.full_text:  # only chunks have ids
                uses[hash(origin)] += 1
                origin += f"/{uses[hash(origin)]}" * (uses[hash(origin)] > 1)
            fields = {"source": source.name, **record.fields}
            yield replace(record.reading(options.full_text), fields=fields, origin=origin)


def _read_embedded(name: str, data: bytes, options: ReadOptions, depth: int = 1) -> Iterator[Record]:
    reader = partial(_read_embedded, depth=depth + 1) if depth < _DEEPEST_EMBEDDING else None
    source = Source(name, io.BytesIO(data), options, reader=reader)
    return choose_format(source).read(source)


def _checked(record: Record, number: int, options: ReadOptions) -> Record:
    if record.size > options.max_record_chars:
        record = replace(record, text="", blocks=None, versions=None, error=f"Record {number}: {options.too_long}.")
    return record if record.id else replace(record, id=str(number), has_own_id=False)
