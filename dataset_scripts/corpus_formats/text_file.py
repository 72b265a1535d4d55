"""A corpus's file, held whole and read through the reading layer. Its errors point at its lines."""

import io
import tarfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any

from rubricate_core.reading import InputError, ReadOptions
from rubricate_core.reading.json_values import json_values
from rubricate_core.reading.media import refuse_binary
from rubricate_core.reading.source import Source

from ..schema import CorpusError


@dataclass
class TextFile:
    name: str
    data: bytes
    _was_opened: bool = False

    @classmethod
    def read(cls, path: str | Path) -> "TextFile":
        try:
            return cls(str(path), Path(path).read_bytes())
        except OSError as error:
            raise CorpusError(f"Cannot read {path}: {error}") from error

    @contextmanager
    def source(self, is_text: bool = True) -> Iterator[Source]:
        try:
            source = Source(self.name, io.BytesIO(self.data), ReadOptions(), quiet=self._was_opened)
            self._was_opened = True
            if is_text:
                refuse_binary(source)
            yield source
        except InputError as error:
            raise CorpusError(str(error)) from error

    @cached_property
    def text(self) -> str:
        with self.source() as source:
            return "".join(source.chunks())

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
        with self.source() as source:
            for line, value, fault in json_values(source):
                if not isinstance(value, dict):
                    raise self.error(line, f"{fault or f'expected a JSON object, found {type(value).__name__}'}.")
                yield line, value


def read_archive(path: str | Path, prefix: str = "") -> Iterator[TextFile]:
    """The files in a tar archive whose names start with `prefix`. Nothing is unpacked to disk."""
    try:
        with tarfile.open(path) as archive:
            for member in archive:
                name = PurePosixPath(member.name).name
                wanted = member.isfile() and name.startswith(prefix) and not name.startswith(".")
                if wanted and (stream := archive.extractfile(member)):
                    yield TextFile(f"{path}/{member.name}", stream.read())
    except (OSError, EOFError, zlib.error, tarfile.TarError) as error:
        raise CorpusError(f"Cannot read the archive {path}: {error}") from error
