"""Decode a file however it was saved, and point at its lines in errors."""

import codecs
import gzip
import json
import re
import tarfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from ..schema import CorpusError

_LINE_END = re.compile(r"\r\n?")
_JSON_SPACE = re.compile(r"\s*")
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)


@dataclass(frozen=True)
class TextFile:
    name: str
    text: str

    @classmethod
    def read(cls, path: str | Path) -> "TextFile":
        try:
            data = Path(path).read_bytes()
            if data.startswith(b"\x1f\x8b"):
                data = gzip.decompress(data)
        except (OSError, EOFError, zlib.error) as error:
            raise CorpusError(f"Cannot read {path}: {error}") from error
        return cls.decode(str(path), data)

    @classmethod
    def decode(cls, name: str, data: bytes) -> "TextFile":
        for encoding in _likely_encodings(data):
            try:
                text = data.decode(encoding)
            except UnicodeDecodeError:
                continue
            if "\0" not in text:
                return cls(name, _LINE_END.sub("\n", text))
        raise CorpusError(f"{name} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")

    @property
    def stem(self) -> str:
        return Path(self.name).name.removesuffix(".gz").rsplit(".", 1)[0]

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line with its number, without the blank ones at the end."""
        body = self.text.rstrip()
        return enumerate(body.split("\n") if body else [], start=1)

    def place(self, line: int) -> str:
        return f"{self.name}, line {line}"

    def error(self, line: int, message: str) -> CorpusError:
        return CorpusError(f"{self.place(line)}: {message}")

    def json_objects(self) -> Iterator[tuple[int, dict[str, Any]]]:
        """The objects of a JSON list, of JSON Lines, or one alone, each with the line where it starts."""
        text, decoder = self.text, json.JSONDecoder()
        position = self._skip_space(0)
        in_list = text.startswith("[", position)
        position = self._skip_space(position + in_list)
        line, counted = 1, 0
        while position < len(text) and not (in_list and text[position] == "]"):
            line, counted = line + text.count("\n", counted, position), position
            try:
                value, position = decoder.raw_decode(text, position)
            except json.JSONDecodeError as error:
                raise self.error(line, f"not valid JSON ({error}).") from error
            except RecursionError as error:
                raise self.error(line, "the JSON is nested too deeply.") from error
            if not isinstance(value, dict):
                raise self.error(line, f"expected a JSON object, found {type(value).__name__}.")
            yield line, value
            position = self._skip_space(position)
            if in_list and text.startswith(",", position):
                position = self._skip_space(position + 1)
        if in_list and text[position:].rstrip() != "]":
            raise self.error(text.count("\n", 0, position) + 1, "the JSON list must close here, at the file's end.")

    def _skip_space(self, position: int) -> int:
        match = _JSON_SPACE.match(self.text, position)
        return match.end() if match else position


def _likely_encodings(data: bytes) -> tuple[str, ...]:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return (encoding,)
    head = data[:200]
    for encoding, high_bytes in (("utf-16-le", head[1::2]), ("utf-16-be", head[::2])):
        if high_bytes.count(0) > len(head) / 4:
            return (encoding,)
    return ("utf-8", "cp1252")


def read_archive(path: str | Path, prefix: str = "") -> Iterator[TextFile]:
    """The files in a tar archive whose names start with `prefix`. Nothing is unpacked to disk."""
    try:
        with tarfile.open(path) as archive:
            for member in archive:
                name = PurePosixPath(member.name).name
                wanted = member.isfile() and name.startswith(prefix) and not name.startswith(".")
                if wanted and (stream := archive.extractfile(member)):
                    yield TextFile.decode(f"{path}/{member.name}", stream.read())
    except (OSError, EOFError, zlib.error, tarfile.TarError) as error:
        raise CorpusError(f"Cannot read the archive {path}: {error}") from error
