"""Find a ready model in the user's cache, and put it there on first use."""

import hashlib
import json
import os
import zlib
from functools import lru_cache
from pathlib import Path
from typing import Any

from .manifests import PACKED_DIR, READY_MODELS

_CODE_PACKAGES = ("modeling_common", "modeling_intent", "modeling_sector")
_CHECKSUMS_FILE = ".checksums"
_HUB_OPTIONS = ("cache_dir", "force_download", "local_files_only", "token")


def ready_model(name: str, **hub_options: Any) -> Path:
    """The ordinary model folder of a ready model, such as `abstracts` or `general`.

    The first call downloads the model's frozen parts from the Hugging Face Hub, with `hub_options` such as
    `cache_dir`, `local_files_only` and `token`. Later calls need no network.
    """
    if name not in READY_MODELS:
        raise ValueError(f"There is no ready model {name!r}. The names are: {', '.join(READY_MODELS)}.")
    if unknown := sorted(set(hub_options) - set(_HUB_OPTIONS)):
        raise TypeError(f"Unknown argument {unknown[0]} for a ready model. Expected: {', '.join(_HUB_OPTIONS)}.")
    packed = PACKED_DIR / name
    folder = cache_root() / f"{name}-{_version(packed)}"
    if not _is_whole(folder):
        _assemble(packed, folder, hub_options)
    return folder


def resolve_model(name: str | os.PathLike[str], **options: Any) -> str | os.PathLike[str]:
    """A ready model's folder for its name, and anything else as it is. `./general` is a folder."""
    if isinstance(name, str) and name in READY_MODELS:
        return ready_model(name, **{key: options[key] for key in _HUB_OPTIONS if key in options})
    return name


def cache_root() -> Path:
    """`RUBRICATE_CACHE`, or a folder in the Hugging Face libraries' cache."""
    default_home = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "huggingface")
    default = Path(os.environ.get("HF_HOME") or default_home, "rubricate")
    return Path(os.environ.get("RUBRICATE_CACHE") or default).expanduser().absolute()


def first_format_copy(name: str) -> Path | None:
    """The folder that a release with format version 1 left in the cache."""
    configs = cache_root().glob(f"{name}-????????????/config.json")
    return next((file.parent for file in configs if json.loads(file.read_bytes()).get("format_version") == 1), None)


def _version(packed: Path) -> str:
    """It changes with the weights, and with the code that the folder carries."""
    root = Path(__file__).parent.parent
    code = [file for package in _CODE_PACKAGES for file in sorted((root / package).glob("*.py"))]
    # The manifest has the weights' hash, so they need not be read.
    described = sorted(file for file in packed.iterdir() if file.suffix != ".safetensors")
    return hashlib.sha256(b"".join(file.read_bytes() for file in (*described, *code))).hexdigest()[:12]


def _is_whole(folder: Path) -> bool:
    """Cache cleaners remove single files, and a crash can leave one cut short or full of zeros."""
    try:
        checksums = json.loads((folder / _CHECKSUMS_FILE).read_bytes())
        return all(_checksum(folder / name) == checksum for name, checksum in checksums.items())
    except (OSError, ValueError):
        return False


def _checksum(file: Path) -> int:
    status = file.stat()
    return _read_checksum(file, (status.st_ino, status.st_size, status.st_ctime_ns))


@lru_cache(maxsize=512)
def _read_checksum(file: Path, _stamp: tuple[int, ...]) -> int:
    checksum = 0
    with file.open("rb") as stream:
        while block := stream.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return checksum


def _assemble(packed: Path, folder: Path, hub_options: dict[str, Any]) -> None:
    from safetensors import SafetensorError

    from modeling_common.atomic_files import exclusive, replacing

    from .packing import CARD_FILE, unpack_model
    from .sources import SourceError

    try:
        with exclusive(folder, wait=True):
            if not _is_whole(folder):  # another process may have been first
                with replacing(folder) as staged:
                    unpack_model(packed, staged, **hub_options)
                    checksums = {file.name: _checksum(file) for file in staged.iterdir() if file.name != CARD_FILE}
                    (staged / _CHECKSUMS_FILE).write_text(json.dumps(checksums), encoding="utf-8")
    except SourceError:
        raise
    except Exception as error:
        # On a full disk, safetensors raises its own error and tokenizers a bare Exception.
        if not isinstance(error, OSError | SafetensorError) and type(error) is not Exception:
            raise
        raise OSError(f"Cannot write to {folder.parent} ({error}). Set RUBRICATE_CACHE to another folder.") from error
