"""Where the output goes. A file appears whole or not at all."""

import io
import os
import re
import stat
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import TextIO

from rubricate_core.atomic_files import exclusive, replacing

PathLike = str | os.PathLike[str]

# Lone surrogates, which JSON input can hold, come out as JSON's own escapes.
_ERRORS = "backslashreplace"
_OPEN_STREAM = re.compile(r"/dev/(?:stdout|stderr|fd/\d+)|/proc/\w+/fd/\d+")
_ANY_WRITE = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


def is_ordinary_file(path: PathLike | None) -> bool:
    """As opposed to standard output, a pipe or a device. It need not exist yet."""
    if path is None or path == "-" or _is_open_stream(Path(path)):
        return False
    return os.path.isfile(path) or not os.path.exists(path)


def _is_open_stream(path: Path) -> bool:
    """`/dev/stdout` leads to the file that the shell opened, perhaps to append to it."""
    names = [path, *([path.parent / path.readlink()] if path.is_symlink() else [])]
    return any(_OPEN_STREAM.fullmatch(os.path.abspath(name)) for name in names)


def goes_to_file(path: str | None) -> bool:
    """Also if the shell sends standard output to one."""
    try:
        return is_ordinary_file(path) or stat.S_ISREG(os.fstat(sys.stdout.fileno()).st_mode)
    except OSError:
        return False


def check_destination(path: PathLike | None, overwrite: bool = True) -> None:
    """Fail now, and not after hours of work."""
    if path in (None, "-"):
        return
    target = Path(os.path.realpath(path))
    if target.is_dir():
        raise IsADirectoryError(f"Cannot write to {path}: it is a folder.")
    if not is_ordinary_file(path):
        return
    if not target.parent.is_dir():
        raise FileNotFoundError(f"Cannot write to {path}: there is no folder {target.parent}.")
    if not os.access(target.parent, os.W_OK):
        raise PermissionError(f"Cannot write to {path}: its folder is not writable.")
    # A rename would replace it all the same.
    if target.exists() and not (target.stat().st_mode & _ANY_WRITE and os.access(target, os.W_OK)):
        raise PermissionError(f"Cannot write to {path}: it is read-only.")
    if target.exists() and not overwrite:
        raise FileExistsError(f"{path} exists. Pass --overwrite to replace it.")


def claim_destination(path: PathLike | None) -> AbstractContextManager[None]:
    """Keep other runs from the same file."""
    check_destination(path)
    return exclusive(Path(os.path.realpath(path))) if path and is_ordinary_file(path) else nullcontext()


@contextmanager
def open_destination(path: PathLike | None, overwrite: bool = True) -> Iterator[TextIO]:
    """UTF-8 text, whatever the locale. `None` and `-` are standard output."""
    check_destination(path, overwrite)
    try:
        with _opened(path) as output:
            yield output
            check_destination(path, overwrite)  # it may have appeared in the meantime
    except OSError as error:
        if error.errno is None or isinstance(error, BrokenPipeError):
            raise
        raise OSError(
            f"Cannot write to {'standard output' if path in (None, '-') else path}: {error.strerror}."
        ) from error


@contextmanager
def _opened(path: PathLike | None) -> Iterator[TextIO]:
    if path is None or path == "-":
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", errors=_ERRORS, newline="")
        yield sys.stdout
        sys.stdout.flush()
    elif not is_ordinary_file(path):
        with open(path, "a", encoding="utf-8", errors=_ERRORS, newline="") as output:
            yield output
    else:
        with (
            replacing(Path(os.path.realpath(path))) as partial,
            partial.open("w", encoding="utf-8", errors=_ERRORS, newline="") as output,
        ):
            yield output
