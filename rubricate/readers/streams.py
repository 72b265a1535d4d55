"""A file as a stream of text, whether it is gzipped or not, and however it was encoded."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterator
from itertools import chain
from typing import IO, Any

from .records import InputError

_CHUNK = 1 << 16
_HEAD_CHARS = 1 << 18
# Text shrinks about five times, a file of copies about 200 times, and a gzip bomb 1,000 times.
_MOST_EXPANSION = 400
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")
_WINDOWS_1252 = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(0x80, 0x100)}


class ByteStream:
    """The unzipped bytes of `file`, which need not be seekable. `head` shows how they start."""

    def __init__(self, name: str, file: IO[bytes], free_bytes: int) -> None:
        self.name, self._file, self._free_bytes = name, file, free_bytes
        self._unread, self._bytes_read = b"", 0
        self._unread = self.read(_CHUNK)
        self._bytes_read = 0
        chunks = self._read_chunks(gzip.GzipFile(fileobj=self) if self._unread.startswith(b"\x1f\x8b") else self)  # type: ignore[call-overload]
        self.head = next(chunks, b"")
        self.chunks = chain([self.head], chunks)

    def read(self, size: int) -> bytes:
        """The file's own bytes."""
        data, self._unread = self._unread[:size], self._unread[size:]
        data = data or self._file.read(size)
        self._bytes_read += len(data)
        return data

    def _read_chunks(self, source: Any) -> Iterator[bytes]:
        # read1 hands over all that lies before the damage in a gzip file.
        read, total = getattr(source, "read1", source.read), 0
        try:
            while chunk := read(_CHUNK):
                total += len(chunk)
                check_expansion(self.name, self._bytes_read, total, self._free_bytes)
                yield chunk
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"{self.name} is damaged or cut off ({error}).") from error


def check_expansion(name: str, packed: int, unpacked: int, free_bytes: int) -> None:
    if unpacked > max(free_bytes, _MOST_EXPANSION * packed):
        raise InputError(
            f"{name} unpacks to over {_MOST_EXPANSION} times its size, as no ordinary file does. "
            "If it is sound, raise --max-record-chars."
        )


class TextStream:
    """Every line end is `\\n`. It can be read once, in `chunks` or in `lines`; `head` shows how it starts."""

    def __init__(self, source: ByteStream, max_line_chars: int) -> None:
        self.name, self._max_line_chars = source.name, max_line_chars
        rest, self.head = _decode(source), ""
        self._error: InputError | None = None
        try:
            while len(self.head) < _HEAD_CHARS and (chunk := next(rest, None)) is not None:
                self.head += chunk
        except InputError as error:
            if not self.head:
                raise
            self._error = error  # the records before the damage come first
        self.chunks = self._all_chunks(rest)

    def _all_chunks(self, rest: Iterator[str]) -> Iterator[str]:
        yield self.head
        if self._error:
            raise self._error
        yield from rest

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line with its number and its end. Of one that is too long, only enough is kept to show that."""
        parts: list[str] = []
        number = size = 0
        for chunk in self.chunks:
            *ended, rest = chunk.split("\n")
            for line in ended:
                if parts:
                    line, parts, size = "".join([*parts, line]), [], 0
                number += 1
                # Files that were joined into one have a byte-order mark at each seam.
                yield number, line.removeprefix("\ufeff") + "\n"
            if rest and size <= self._max_line_chars:
                parts.append(rest)
                size += len(rest)
        if parts:
            yield number + 1, "".join(parts)

    def place(self, line: int) -> str:
        return f"{self.name}, line {line}"


def _decode(source: ByteStream) -> Iterator[str]:
    encoding = _encoding(source.head)
    decoder = codecs.getincrementaldecoder(encoding)("surrogateescape" if encoding == "utf-8-sig" else "replace")
    newlines = io.IncrementalNewlineDecoder(decoder, translate=True)
    for chunk in chain(source.chunks, [None]):
        text = newlines.decode(chunk or b"", final=chunk is None)
        # What is not UTF-8 is taken as Windows-1252, byte by byte, since a stream cannot be tried twice.
        yield text.translate(_WINDOWS_1252) if _UNDECODED_BYTE.search(text) else text


def _encoding(head: bytes) -> str:
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if head.startswith(mark):
            return encoding
    even, odd = head[:200:2], head[1:200:2]
    for encoding, high, low in (("utf-16-le", odd, even), ("utf-16-be", even, odd)):
        if high.count(0) > len(high) / 2 and low.count(0) < len(low) / 10:
            return encoding
    return "utf-8-sig"
