"""Which of a folder's files are read."""

import os
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from pathlib import PurePath

from .source import logger

Globs = str | Iterable[str] | None


class Choice:
    """A glob may match a file's name, a folder above it, or any run of those, in either letter case."""

    def __init__(self, include: Globs = None, exclude: Globs = None) -> None:
        self._include, self._exclude = _patterns(include), _patterns(exclude)

    def __bool__(self) -> bool:
        return bool(self._include or self._exclude)

    def takes(self, file: str, folder: str = "") -> bool:
        parts = PurePath(os.path.relpath(file, folder) if folder else file).as_posix().lower().split("/")
        runs = ["/".join(parts[first:stop]) for stop in range(1, len(parts) + 1) for first in range(stop)]
        whole = PurePath(file).as_posix().lower()

        def matches(pattern: str) -> bool:
            return any(fnmatchcase(run, pattern) for run in runs) or ("/" in pattern and fnmatchcase(whole, pattern))

        return (not self._include or any(map(matches, self._include))) and not any(map(matches, self._exclude))


def _patterns(globs: Globs) -> list[str]:
    """`**/` may also stand for no folder at all."""
    given = [
        glob.lower().removeprefix("./").rstrip("/") for glob in ([globs] if isinstance(globs, str) else globs or ())
    ]
    return [*given, *(glob.replace("**/", "") for glob in given)]


def files_in(folder: str, quiet: bool = False) -> Iterator[str]:
    """Without hidden files and Office's lock files. A folder that cannot be listed stands for itself."""
    unlisted: list[OSError] = []
    warn = logger.debug if quiet else logger.warning
    seen = {os.path.realpath(folder)}
    for parent, folders, files in os.walk(folder, onerror=unlisted.append, followlinks=True):
        visible, folders[:] = [name for name in sorted(folders) if not name.startswith((".", "__MACOSX"))], []
        # A folder's own name goes before a link to it.
        for name in sorted(visible, key=lambda name: os.path.islink(os.path.join(parent, name))):
            if (real := os.path.realpath(os.path.join(parent, name))) in seen:
                warn("%s is left out, as it leads to a folder that is read.", os.path.join(parent, name))
            else:
                seen.add(real)
                folders.append(name)
        for name in sorted(files):
            path = os.path.normpath(os.path.join(parent, name))
            if name.startswith((".", "~$")) or name in ("Thumbs.db", "desktop.ini"):
                continue
            if os.path.isfile(path) or not os.path.exists(path):
                yield path
            else:
                warn("%s is left out, as it is a pipe or a device.", path)
    yield from (error.filename for error in unlisted)
