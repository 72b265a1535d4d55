"""Find a ready model in the user's cache, and put it there on first use."""

import hashlib
import os
import shutil
import tempfile
from pathlib import Path

READY_MODELS = ("abstracts", "diseases", "general")
PACKED_DIR = Path(__file__).parent / "packed"
MANIFEST_FILE = "manifest.json"

_CODE_PACKAGES = ("modeling_common", "modeling_intent", "modeling_sector")


def ready_model(name: str) -> Path:
    """The ordinary model folder of `abstracts`, `diseases` or `general`.

    The first call downloads the model's frozen parts from the Hugging Face Hub. Later calls need no network.
    """
    if name not in READY_MODELS:
        raise ValueError(f"There is no ready model {name!r}. The names are: {', '.join(READY_MODELS)}.")
    packed = PACKED_DIR / name
    folder = cache_root() / f"{name}-{_version(packed)}"
    if not _is_whole(folder):
        _assemble(packed, folder)
    return folder


def resolve_model(name: str | os.PathLike[str]) -> str | os.PathLike[str]:
    """A ready model's folder for its name, and anything else as it is. `./general` is a folder."""
    return ready_model(name) if isinstance(name, str) and name in READY_MODELS else name


def cache_root() -> Path:
    """`RUBRICATE_CACHE`, or a folder in the Hugging Face libraries' cache."""
    default_home = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "huggingface")
    default = Path(os.environ.get("HF_HOME") or default_home, "rubricate")
    return Path(os.environ.get("RUBRICATE_CACHE") or default).expanduser().absolute()


def _version(packed: Path) -> str:
    """It changes with the weights, and with the code that the folder carries."""
    root = Path(__file__).parent.parent
    code = [file for package in _CODE_PACKAGES for file in sorted((root / package).glob("*.py"))]
    # The manifest has the weights' hash, so they need not be read.
    described = sorted(file for file in packed.iterdir() if file.suffix != ".safetensors")
    return hashlib.sha256(b"".join(file.read_bytes() for file in (*described, *code))).hexdigest()[:12]


def _is_whole(folder: Path) -> bool:
    """Cache cleaners remove single files."""
    needed = ("config.json", "model.safetensors", "processor_config.json", "tokenizer.json", "tokenizer_config.json")
    return all((folder / name).is_file() for name in needed)


def _assemble(packed: Path, folder: Path) -> None:
    """Build it under another name, then rename: no process ever sees half a folder."""
    from .packing import unpack_model

    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        staging = Path(tempfile.mkdtemp(prefix=f".{folder.name}-", dir=folder.parent))
    except OSError as error:
        raise OSError(f"Cannot write to {folder.parent} ({error}). Set RUBRICATE_CACHE to another folder.") from error
    try:
        unpack_model(packed, staging / "model")
        try:
            if folder.exists() and not _is_whole(folder):
                folder.rename(staging / "damaged")
            (staging / "model").rename(folder)
        except OSError:
            if not _is_whole(folder):  # otherwise another process was first
                raise
    finally:
        shutil.rmtree(staging, ignore_errors=True)
