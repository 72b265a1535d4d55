"""One input file, as bytes or as text, whether it is gzipped or not."""

import gzip
import io
import logging
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import PurePath
from typing import IO, Any
from xml.parsers import expat

from rubricate_core.text.document import Document
from rubricate_core.text.records import Record

from .options import InputError, ReadOptions

logger = logging.getLogger(__package__)

_CHUNK, _BYTES_A_CHARACTER = 1 << 16, 4
_BYTES_TO_DETECT, _HEAD_CHARS = 1 << 24, 1 << 18
# Text shrinks about five times, a file of copies about 200 times, and a gzip bomb 1,000 times.
_MOST_EXPANSION = 400
# With every encoding to choose from, chardet misreads short Western texts.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1251", "koi8-r", "cp932", "gb18030", "big5", "cp949"),
    *("cp1250", "iso8859-2", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874", "euc_jis_2004"),
)
# A short text with one accent fits several about equally well.
_PRIORS: dict[str | None, float] = {"cp1252": 2.0, "cp1250": 1.05, "utf-8": 2.0, "ascii": 2.0}
# A stream that starts as ASCII may go on as UTF-8.
_READ_AS = {"ascii": "utf-8", None: "utf-8"}

Reader = Callable[[str, bytes, ReadOptions], Iterator[Record]]


class Source:
    """It can be read once, and `file` need not be seekable. `head_bytes` and `head` show how it starts."""

    def __init__(
        self, name: str, file: IO[bytes], options: ReadOptions, quiet: bool = False, reader: Reader | None = None
    ) -> None:
        self.name, self.options, self._quiet, self._reader = name, options, quiet, reader
        self.suffix = PurePath(name.lower().removesuffix(".gz")).suffix
        self._bytes = _Unzipped(self, file)
        self.head_bytes = self._bytes.look_ahead(_BYTES_TO_DETECT)
        self._damage: InputError | None = None

    def notify(self, message: str) -> None:
        """Say what was left out or guessed."""
        if not self._quiet:
            logger.warning("%s: %s", self.name, message)

    def embedded(self, name: str, data: bytes) -> Document | None:
        """A file inside this one, such as an attachment. One that cannot be read is reported."""
        options = ReadOptions(full_text=True, max_record_chars=self.options.max_record_chars)
        try:
            if self._reader is None:
                raise InputError("it lies too deep inside other files.")
            records = list(self._reader(f"{self.name}/{name}", data, options))
            if len(records) != 1 or records[0].error:
                raise InputError("it is no single document.")
        except InputError as error:
            self.notify(f"{name} is left out: {str(error).partition(' The formats are')[0]}")
            return None
        return records[0].document

    def place(self, line: int) -> str:
        return f"{self.name}, line {line}"

    def check_expansion(self, packed: int, unpacked: int) -> None:
        if unpacked > max(self.options.max_record_chars, ReadOptions.max_record_chars, _MOST_EXPANSION * packed):
            raise InputError(
                f"{self.name} unpacks to over {_MOST_EXPANSION} times its size, as no ordinary file does. "
                "If it is sound, raise --max-record-chars."
            )

    def all_bytes(self) -> bytes:
        """Of a file that is one record. It can still be read as text afterwards."""
        most = _BYTES_A_CHARACTER * max(self.options.max_record_chars, ReadOptions.max_record_chars)
        if len(data := self._bytes.look_ahead(most + 1)) > most:
            raise InputError(f"{self.name}: {self.options.too_long}.")
        self._bytes.raise_damage()
        return data

    @contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        """A copy, for the formats whose index is at their end."""
        with tempfile.TemporaryFile() as file:
            file.writelines(iter(lambda: self._bytes.read(_CHUNK), b""))
            file.seek(0)
            yield file

    @cached_property
    def encoding(self) -> str:
        import chardet

        if named := self.options.encoding or _declared_encoding(self.head_bytes):
            return named
        options: dict[str, Any] = {"include_encodings": _ENCODINGS, "max_bytes": _BYTES_TO_DETECT}
        guesses = chardet.detect_all(self.head_bytes, ignore_threshold=True, compat_names=False, **options)
        found = max(guesses, key=lambda own: (own["confidence"] + 0.01) * _PRIORS.get(own["encoding"], 1))["encoding"]
        if (encoding := _READ_AS.get(found, str(found))).startswith("utf"):
            return encoding
        self.notify(f"read as {encoding}. If that is wrong, pass --encoding or save it as UTF-8.")
        return encoding

    @cached_property
    def _pieces(self) -> Iterator[str]:
        return self._decode()

    def _decode(self) -> Iterator[str]:
        """Lines with their own ends. A very long one comes in several pieces."""
        try:
            text = io.TextIOWrapper(io.BufferedReader(self._bytes), self.encoding, newline="")
            while piece := text.readline(self.options.max_record_chars + 2):
                yield piece
        except (UnicodeError, LookupError) as error:
            cause = getattr(error, "reason", error)
            raise InputError(
                f"{self.name} is not text in {self.encoding} ({cause}). Pass --encoding, or save it as UTF-8."
            ) from error

    @cached_property
    def _first_pieces(self) -> list[str]:
        pieces, size = [], 0
        try:
            while size < _HEAD_CHARS and (piece := next(self._pieces, None)):
                pieces.append(piece)
                size += len(piece)
        except InputError as error:
            if not pieces:
                raise
            self._damage = error  # the records before the damage come first
        return pieces

    @cached_property
    def head(self) -> str:
        """The first lines, each whole and ending in `\\n`."""
        return _with_newlines("".join(self._first_pieces)).removeprefix("\ufeff")

    def _all_pieces(self) -> Iterator[str]:
        yield from self._first_pieces
        if self._damage:
            raise self._damage
        yield from self._pieces

    def chunks(self) -> Iterator[str]:
        """All the text, in which every line ends in `\\n`."""
        yield self.head
        if self._damage:
            raise self._damage
        pieces, size = [], 0
        try:
            for piece in self._pieces:
                pieces.append(piece)
                if (size := size + len(piece)) > _CHUNK:
                    yield _with_newlines("".join(pieces))
                    pieces, size = [], 0
        except InputError:
            yield _with_newlines("".join(pieces))
            raise
        yield _with_newlines("".join(pieces))

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line with its number and its own end. Of one that is too long, only enough is kept to show that."""
        pieces = self._all_pieces()
        for number, line in enumerate(pieces, start=1):
            last, quotes = line, 0
            while last[-1] not in "\r\n" and (last := next(pieces, "\n")):
                quotes += last.count('"')
            # A table's reader must still know whether the line ends inside a quoted cell.
            yield number, line + '"' if quotes % 2 else line

    def read_all(self) -> str:
        """The text of a file that is one record."""
        parts, size = [], 0
        for chunk in self.chunks():
            parts.append(chunk)
            if (size := size + len(chunk)) > self.options.max_record_chars:
                raise InputError(f"{self.name}: {self.options.too_long}.")
        return "".join(parts)


class _Unzipped(io.RawIOBase):
    def __init__(self, source: Source, file: IO[bytes]) -> None:
        self._source, self._packed = source, _Counted(file)
        self._file: Any = gzip.GzipFile(fileobj=self._packed) if self._packed.is_gzip else self._packed  # type: ignore[call-overload]
        self._unpacked, self._ahead = 0, io.BytesIO()
        self._damage: InputError | None = None

    def readable(self) -> bool:
        return True

    def look_ahead(self, size: int) -> bytes:
        self._ahead.seek(0, io.SEEK_END)
        try:
            while self._ahead.tell() < size and (chunk := self._next(_CHUNK)):
                self._ahead.write(chunk)
        except InputError as error:
            if not self._ahead.tell():
                raise
            self._damage = error
        self._ahead.seek(0)
        return self._ahead.getvalue()

    def readinto(self, buffer: Any) -> int:
        chunk = self._ahead.read(len(buffer)) or self._next(len(buffer))
        buffer[: len(chunk)] = chunk
        return len(chunk)

    def raise_damage(self) -> None:
        if self._damage:
            raise self._damage

    def _next(self, size: int) -> bytes:
        self.raise_damage()
        try:
            # read1 hands over all that lies before the damage in a gzip file.
            chunk = getattr(self._file, "read1", self._file.read)(size)
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"{self._source.name} is damaged or cut off ({error}).") from error
        self._unpacked += len(chunk)
        self._source.check_expansion(self._packed.size, self._unpacked)
        return chunk


class _Counted:
    """The file's own bytes, and how many have been read."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._opening, self.size = file, file.read(2), 0
        self.is_gzip = self._opening == b"\x1f\x8b"

    def read(self, size: int) -> bytes:
        data, self._opening = self._opening[:size] or self._file.read(size), self._opening[size:]
        self.size += len(data)
        return data


def _with_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _declared_encoding(head: bytes) -> str | None:
    """What an XML declaration names. One that says Unicode often outlives a change of encoding, and is not needed."""
    declared: list[str | None] = []
    parser = expat.ParserCreate()
    parser.XmlDeclHandler = lambda _, encoding, __: declared.append(encoding)
    # The handler has run even if expat cannot decode what was declared.
    with suppress(expat.ExpatError, ValueError, LookupError):
        parser.Parse(head[: head.find(b">", 0, 200) + 1])
    return next((name for name in declared if name and not name.lower().startswith("utf")), None)
