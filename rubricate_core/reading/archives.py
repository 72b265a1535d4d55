"""What office files and e-books share: each is a zip archive of XML."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from .options import InputError
from .source import Source

# Office's Strict form differs from the usual one, which the libraries read, in little but its namespaces.
_STRICT = re.compile(rb"http://purl\.oclc\.org/ooxml/(\w+)/")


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
    with source.seekable() as file, as_input_error(source, description):
        with zipfile.ZipFile(file) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        source.check_expansion(file.seek(0, io.SEEK_END), unpacked)
        yield _as_transitional(file)


@contextmanager
def as_input_error(source: Source, description: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # the libraries pass on whatever a damaged part raises
        raise InputError(f"{source.name} is no {description}, or a damaged one ({error}).") from error


def _as_transitional(file: IO[bytes]) -> IO[bytes]:
    with zipfile.ZipFile(file) as archive:
        if "_rels/.rels" not in archive.namelist() or not _STRICT.search(archive.read("_rels/.rels")):
            return file
        with zipfile.ZipFile(copy := io.BytesIO(), "w") as changed:
            for name in archive.namelist():
                data = archive.read(name)
                is_xml = name.endswith((".xml", ".rels"))
                changed.writestr(
                    name, _STRICT.sub(rb"http://schemas.openxmlformats.org/\1/2006/", data) if is_xml else data
                )
    return copy


def parse_xml(data: bytes) -> Any:
    import lxml.etree

    parser = lxml.etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    return lxml.etree.fromstring(data, parser)


def local_name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]
