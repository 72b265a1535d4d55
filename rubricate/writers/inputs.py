"""An output is never one of the run's inputs."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from rubricate_core.reading.folders import files_in

from .destination import PathLike, is_ordinary_file


def check_is_no_input(output: PathLike | None, inputs: Iterable[PathLike | int]) -> None:
    """`inputs` are files, folders and open descriptors. A folder may hold the result of an earlier run."""
    if output is None or not os.path.isfile(output):
        return
    target = os.stat(output)
    for name in inputs:
        is_folder = not isinstance(name, int) and os.path.isdir(name)
        files = files_in(os.fspath(name), quiet=True) if is_folder else [name]  # type: ignore[arg-type]
        if any(os.path.samestat(target, status) for status in _statuses(files)) and not (
            is_folder and _is_earlier_result(output)
        ):
            raise ValueError(f"The output would overwrite the input {output}. Choose another name.")


def mark_result(output: PathLike | None, inputs: Iterable[PathLike]) -> None:
    """Note beside a result in an input folder that it is ours, so that the next run may replace it."""
    if output is None or not is_ordinary_file(output):
        return
    if any(Path(output).resolve().is_relative_to(Path(name).resolve()) for name in inputs):
        _mark_path(output).write_text(_hash(output), encoding="ascii")


def _is_earlier_result(output: PathLike) -> bool:
    """One that someone has edited since is theirs."""
    return _mark_path(output).is_file() and _mark_path(output).read_bytes() == _hash(output).encode()


def _mark_path(output: PathLike) -> Path:
    return (target := Path(output).resolve()).with_name(f".{target.name}.rubricate")


def _hash(output: PathLike) -> str:
    with open(output, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _statuses(files: Iterable[PathLike | int]) -> Iterator[os.stat_result]:
    for file in files:
        with suppress(OSError):  # a Hub id, or a missing file that the reader will report
            yield os.stat(file)
