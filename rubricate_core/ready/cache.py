"""The folders that are made on a ready model's first use. Each is whole or is made again."""

import hashlib
import json
import os
import shutil
import time
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from safetensors import SafetensorError

from rubricate_core.atomic_files import exclusive, replacing

from .manifests import CARD_FILE, CONFIG_FILE, SourceError

_CHECKSUMS_FILE = ".checksums"
_VERSION_DIGITS = 12
# Another installation may share the cache, and still use its own folders.
_SECONDS_UNUSED = 30 * 24 * 3600


def cache_root() -> Path:
    """`RUBRICATE_CACHE`, or a folder in the Hugging Face libraries' cache."""
    default_home = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "huggingface")
    default = Path(os.path.expandvars(os.environ.get("HF_HOME") or default_home), "rubricate")
    return Path(os.environ.get("RUBRICATE_CACHE") or default).expanduser().absolute()


def cached_folder(name: str, made_from: Iterable[bytes], fill: Callable[[Path], None]) -> Path:
    """`fill` writes it, unless one that is `made_from` the same is there."""
    folder = cache_root() / f"{name}-{hashlib.sha256(b''.join(made_from)).hexdigest()[:_VERSION_DIGITS]}"
    if not _is_whole(folder):
        _make(folder, fill)
        _prune(name, folder)
    with suppress(OSError):  # the cache may be read-only
        os.utime(folder)
    return folder


def earlier_copy(name: str, format_version: int) -> Path | None:
    """The model folder that the last release with that format version left in the cache."""
    copies = [folder for folder in _copies(name) if _format_version(folder) == format_version]
    return max(copies, key=lambda folder: (folder / CONFIG_FILE).stat().st_mtime, default=None)


def _copies(name: str) -> list[Path]:
    return list(cache_root().glob(f"{name}-{'[0-9a-f]' * _VERSION_DIGITS}"))


def _format_version(folder: Path) -> int | None:
    with suppress(OSError, ValueError):
        return json.loads((folder / CONFIG_FILE).read_bytes()).get("format_version")
    return None


def _prune(name: str, newest: Path) -> None:
    """An earlier release's checkpoint may need the model that it started from, so one of each format version stays."""
    versions = set(map(_format_version, _copies(name))) - {_format_version(newest)}
    needed = {newest, *(earlier_copy(name, version) for version in versions if version)}
    for folder in set(_copies(name)) - needed:
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > _SECONDS_UNUSED:
                shutil.rmtree(folder)


def _is_whole(folder: Path) -> bool:
    """Cache cleaners remove single files, and a crash can leave one cut short or full of zeros."""
    try:
        checksums = json.loads((folder / _CHECKSUMS_FILE).read_bytes())
        return all(checksum(folder / name) == expected for name, expected in checksums.items())
    except (OSError, ValueError):
        return False


def checksum(file: Path) -> int:
    status = file.stat()
    return _read_checksum(file, (status.st_ino, status.st_size, status.st_ctime_ns))


@lru_cache(maxsize=512)
def _read_checksum(file: Path, _stamp: tuple[int, ...]) -> int:
    crc = 0
    with file.open("rb") as stream:
        while block := stream.read(1 << 20):
            crc = zlib.crc32(block, crc)
    return crc


def _make(folder: Path, fill: Callable[[Path], None]) -> None:
    try:
        with exclusive(folder, wait=True):
            if not _is_whole(folder):  # another process may have been first
                with replacing(folder) as staged:
                    staged.mkdir()
                    fill(staged)
                    checksums = {file.name: checksum(file) for file in staged.iterdir() if file.name != CARD_FILE}
                    (staged / _CHECKSUMS_FILE).write_text(json.dumps(checksums), encoding="utf-8")
    except SourceError:
        raise
    except Exception as error:
        # On a full disk, safetensors raises its own error and tokenizers a bare Exception.
        is_disks = isinstance(error, SafetensorError) or getattr(error, "errno", None) or type(error) is Exception
        if not is_disks:
            raise
        raise OSError(f"Cannot write to {folder.parent} ({error}). Set RUBRICATE_CACHE to another folder.") from error
