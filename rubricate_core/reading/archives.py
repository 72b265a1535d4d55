"""What Word's and Excel's files share: each is a zip archive of XML."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from .options import InputError
from .source import Source


def has_member(source: Source, name: bytes) -> bool:
    """Whether it is a zip archive in which a member's name starts so. The index is at the end, and may be missing."""
    data, position = source.head_bytes, 0
    while data.startswith(b"PK\x03\x04") and position >= 0:
        if data.startswith(name, position + 30):
            return True
        position = data.find(b"PK\x03\x04", position + 4)
    return False


@contextmanager
def open_archive(source: Source, description: str) -> Iterator[IO[bytes]]:
    with source.seekable() as file:
        try:
            with zipfile.ZipFile(file) as archive:
                unpacked = sum(member.file_size for member in archive.infolist())
            source.check_expansion(file.seek(0, io.SEEK_END), unpacked)
            yield file
        except InputError:
            raise
        except Exception as error:  # the libraries pass on whatever a damaged part raises
            raise InputError(f"{source.name} is no {description}, or a damaged one ({error}).") from error
