"""What a run has labelled so far, kept beside its output file so that a killed run can go on.

The first line holds the run's settings. Each further line is a group of records: a hash of the input, and the results.
"""

import hashlib
import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from .readers import Record
from .writers import Labelled

JOURNAL_VERSION = 1
_HASH_LENGTH = 32


def group_hash(records: Sequence[Record]) -> str:
    content = json.dumps([(record.id, record.title, record.text, bool(record.error)) for record in records])
    return hashlib.sha256(content.encode()).hexdigest()[:_HASH_LENGTH]


def journal_path(output: str) -> Path:
    target = Path(os.path.realpath(output))
    return target.with_name(f".{target.name}.journal")


class Journal:
    def __init__(self, output: str, settings: dict[str, Any]) -> None:
        self.path = journal_path(output)
        self.settings = json.loads(json.dumps({"version": JOURNAL_VERSION, **settings}))

    def resume(self) -> list[str]:
        """The hashes of the groups that are done. A line that the kill cut short is dropped."""
        hashes: list[str] = []
        if self.path.exists():
            with self.path.open("rb+") as file:
                if saved := _parse(file.readline()):
                    self._check_same_run(saved)
                    end = file.tell()
                    while _parse((line := file.readline())[_HASH_LENGTH:]):
                        hashes.append(line[:_HASH_LENGTH].decode())
                        end += len(line)
                    file.truncate(end)
        if not hashes:
            self.remove()
        return hashes

    def _check_same_run(self, saved: dict[str, Any]) -> None:
        if changed := [name for name in {**saved, **self.settings} if saved.get(name) != self.settings.get(name)]:
            raise ValueError(
                f"Cannot resume, because this run differs from the stopped one in: {', '.join(changed)}. "
                "Without --resume it starts again."
            )

    def append(self, input_hash: str, results: list[Labelled]) -> None:
        with self.path.open("a", encoding="ascii", newline="") as file:
            if file.tell() == 0:
                file.write(json.dumps(self.settings) + "\n")
            file.write(f"{input_hash} {json.dumps(results)}\n")

    def results(self) -> Iterator[Labelled]:
        if self.path.exists():
            with self.path.open("rb") as file:
                file.readline()
                for line in file:
                    yield from json.loads(line[_HASH_LENGTH:])

    def remove(self) -> None:
        self.path.unlink(missing_ok=True)


def _parse(line: bytes) -> Any:
    try:
        return json.loads(line) if line.endswith(b"\n") else None
    except ValueError:
        return None
