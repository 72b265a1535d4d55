"""Where the output goes. A file appears whole or not at all."""

import io
import os
import shutil
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

# Lone surrogates, which JSON input can hold, come out as JSON's own escapes.
_ERRORS = "backslashreplace"


def is_ordinary_file(path: str | os.PathLike[str] | None) -> bool:
    """As opposed to standard output, a pipe or a device. It need not exist yet."""
    return path not in (None, "-") and (os.path.isfile(path) or not os.path.exists(path))


def goes_to_file(path: str | None) -> bool:
    """Also if the shell sends standard output to one."""
    try:
        return is_ordinary_file(path) or stat.S_ISREG(os.fstat(sys.stdout.fileno()).st_mode)
    except OSError:
        return False


def check_destination(path: str | os.PathLike[str] | None) -> None:
    """Fail now, and not after hours of work."""
    if path in (None, "-"):
        return
    target = Path(os.path.realpath(path))
    if target.is_dir():
        raise IsADirectoryError(f"Cannot write to {path}: it is a folder.")
    if not target.parent.is_dir():
        raise FileNotFoundError(f"Cannot write to {path}: there is no folder {target.parent}.")
    if is_ordinary_file(path) and not os.access(target.parent, os.W_OK):
        raise PermissionError(f"Cannot write to {path}: its folder is not writable.")


@contextmanager
def open_destination(path: str | os.PathLike[str] | None) -> Iterator[TextIO]:
    """UTF-8 text, whatever the locale. `None` and `-` are standard output."""
    check_destination(path)
    if path is None or path == "-":
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", errors=_ERRORS, newline="")
        yield sys.stdout
        sys.stdout.flush()
    elif not is_ordinary_file(path):
        with open(path, "w", encoding="utf-8", errors=_ERRORS, newline="") as output:
            yield output
    else:
        target = Path(os.path.realpath(path))
        partial = target.with_name(f".{target.name}.partial")
        try:
            with partial.open("w", encoding="utf-8", errors=_ERRORS, newline="") as output:
                yield output
                output.flush()
                os.fsync(output.fileno())
            if target.exists():
                shutil.copymode(target, partial)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
