"""What a run has labelled so far, kept beside its output file so that a killed run can go on.

The first line holds the run's settings. Each further line is a group of records: a hash of the input, and the results.
"""

import hashlib
import json
import logging
import os
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from modeling_common.atomic_files import replacing

from .readers import Record
from .writers import Labelled

logger = logging.getLogger(__name__)

JOURNAL_VERSION = 2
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

    def is_first_version(self) -> bool:
        if not self.path.exists():
            return False
        with self.path.open("rb") as file:
            return (_parse(file.readline()) or {}).get("version") == 1

    def upgrade(self, groups: Iterator[list[Record]], is_ready_model: bool) -> None:
        """Rewrite a journal of version 1 with what results have gained since, as far as the input still reads alike."""
        with (
            replacing(self.path) as new,
            self.path.open("rb") as old,
            new.open("w", encoding="ascii", newline="") as file,
        ):
            saved = {**_parse(old.readline()), "version": JOURNAL_VERSION}
            if is_ready_model and saved["model"] != self.settings["model"]:
                self._check_same_run({**saved, "model": self.settings["model"]})
                if set(saved["model"][0]) <= set(self.settings["model"][0]):
                    logger.warning("The records that are done keep the labels of an earlier release's model.")
                    saved["model"] = self.settings["model"]
            self._check_same_run(saved)
            file.write(json.dumps(self.settings) + "\n")
            for line, group in zip(old, groups, strict=False):
                results = _parse(line[_HASH_LENGTH:])
                if not results or line[:_HASH_LENGTH].decode() != group_hash(group):
                    break
                file.write(_line(group_hash(group), list(map(_upgraded, results, group))))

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
            file.write(_line(input_hash, results))

    def results(self, groups: int) -> Iterator[Labelled]:
        """Those of the first `groups`."""
        if groups:
            with self.path.open("rb") as file:
                for line in islice(file, 1, groups + 1):
                    yield from json.loads(line[_HASH_LENGTH:])

    def remove(self) -> None:
        self.path.unlink(missing_ok=True)


def _line(input_hash: str, results: list[Labelled]) -> str:
    return f"{input_hash} {json.dumps(results)}\n"


def _parse(line: bytes) -> Any:
    try:
        return json.loads(line) if line.endswith(b"\n") else None
    except ValueError:
        return None


def _upgraded(result: Labelled, record: Record) -> Labelled:
    if sections := result.get("sections"):
        from modeling_common.split_document import as_document
        from modeling_sector.outline import Outline
        from modeling_sector.titles import section_titles

        outline = Outline(as_document(record))
        extents = [(section["start"], section["end"]) for section in sections]
        for section, title, (start, end) in zip(
            sections, section_titles([(outline, extents)])[0], extents, strict=True
        ):
            section |= {"title": title, "path": outline.path(start), **outline.place(start, end)}
    return {**result, "fields": dict(record.fields)}
