"""What a run has labelled so far, kept beside its output file so that a killed run can go on.

The first line holds the run's settings. Each further line is a group of records: a hash of the input, and the results.
"""

import hashlib
import json
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from rubricate_core.atomic_files import replacing
from rubricate_core.sections.chunk_ids import ChunkIds
from rubricate_core.sections.outline import Outline
from rubricate_core.sections.titling import titles_of
from rubricate_core.text.records import Record
from rubricate_core.text.split_document import as_document
from rubricate_core.titles.ranker import Ranker, ranker_path

from .writers import Labelled

JOURNAL_VERSION = 4
_HASH_LENGTH = 32


def group_hash(records: Sequence[Record]) -> str:
    """Of all that a result can depend on."""
    return _hash([(*_essence(record), record.error, dict(record.fields), repr(record.blocks)) for record in records])


def _earlier_hash(records: Sequence[Record]) -> str:
    """Up to version 3."""
    return _hash([(*_essence(record), bool(record.error)) for record in records])


def _essence(record: Record) -> tuple[Any, ...]:
    return record.id, record.title, record.text


def _hash(content: Any) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:_HASH_LENGTH]


def journal_path(output: str) -> Path:
    target = Path(os.path.realpath(output))
    return target.with_name(f".{target.name}.journal")


class Journal:
    def __init__(self, output: str, settings: dict[str, Any]) -> None:
        self.path = journal_path(output)
        self.settings = json.loads(json.dumps({"version": JOURNAL_VERSION, **settings}))

    def earlier_settings(self) -> dict[str, Any] | None:
        """Those of a journal that an earlier release wrote."""
        if not self.path.exists():
            return None
        with self.path.open("rb") as file:
            saved = _parse(file.readline())
        return saved if saved and saved.get("version") in range(1, JOURNAL_VERSION) else None

    def check_upgrade(self, saved: dict[str, Any], is_our_model: bool) -> None:
        model = self.settings["model"] if is_our_model else None
        self._check_same_run({**saved, "version": JOURNAL_VERSION, "model": model})

    def upgrade(self, groups: Iterator[list[Record]]) -> None:
        """Rewrite an earlier journal with what results have gained since, as far as the input still reads alike."""
        with suppress(OSError):  # not every file system has permissions
            self.path.chmod(0o600)
        with (
            replacing(self.path) as new,
            self.path.open("rb") as old,
            new.open("w", encoding="ascii", newline="") as file,
        ):
            old.readline()
            file.write(json.dumps(self.settings) + "\n")
            for line, group in zip(old, groups, strict=False):
                results = _parse(line[_HASH_LENGTH:])
                if not results or line[:_HASH_LENGTH].decode() != _earlier_hash(group):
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
                f"Delete {self.path} to start again."
            )

    def append(self, input_hash: str, results: list[Labelled]) -> None:
        with open(self.path, "a", encoding="ascii", newline="", opener=_for_owner) as file:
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


def _for_owner(path: str, flags: int) -> int:
    """A journal holds the text, whoever may read the output."""
    return os.open(path, flags, 0o600)


def _line(input_hash: str, results: list[Labelled]) -> str:
    return f"{input_hash} {json.dumps(results)}\n"


def _parse(line: bytes) -> Any:
    try:
        return json.loads(line) if line.endswith(b"\n") else None
    except ValueError:
        return None


def _upgraded(result: Labelled, record: Record) -> Labelled:
    """Version 1 had no titles, paths or fields. Up to version 3, chunks had no ids, and places went unchecked."""
    if sections := result.get("sections"):
        outline = Outline(as_document(record))
        extents = [(section["start"], section["end"]) for section in sections]
        if "title" not in sections[0]:
            titles = titles_of(outline, extents, Ranker(ranker_path().read_bytes()))
            for section, title in zip(sections, titles, strict=True):
                section |= {"title": title, "path": outline.path(section["start"])}
        next_id = ChunkIds()
        for section, extent in zip(sections, extents, strict=True):
            section |= outline.place(*extent)
            if "context" in section:
                section["id"] = next_id(outline.document.origin, section["path"], section["text"])
    return {**result, "fields": dict(record.fields)}
