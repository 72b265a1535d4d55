"""The file of `--labels-file`: names, with or without descriptions."""

import argparse
import csv
import io
import json
import re
from collections import Counter
from pathlib import Path
from typing import Any

from rubricate_core.reading import ReadOptions
from rubricate_core.reading.source import Source
from rubricate_core.sections.label_names import described_labels

_LINE = re.compile(r"(?:[-*•]\s+)?(.*?)\s*(?:(?::\s|：|\t|:$)\s*(.*))?")
_LINE_OF_PROSE, _MOST_NAME_WORDS = re.compile(r"[?？：]|:\s|:$"), 2
_NAME_HEADERS, _DESCRIPTION_HEADERS = (
    ("label", "labels", "name", "names"),
    ("description", "descriptions", "definition"),
)


def read_labels_file(path: str) -> dict[str, str]:
    try:
        with open(path, "rb") as file:
            return described_labels(_parsed(Source(path, file, ReadOptions()).read_all(), Path(path).suffix.lower()))
    except (OSError, TypeError, ValueError) as error:
        raise argparse.ArgumentTypeError(f"cannot read the labels in {path}: {error}") from error


def _parsed(text: str, suffix: str) -> Any:
    if suffix == ".json":
        return json.loads(text, object_pairs_hook=_without_repeats)
    if suffix in (".yaml", ".yml"):
        import yaml

        try:
            node = yaml.compose(text, yaml.BaseLoader)  # so that "no" stays a name
            if isinstance(node, yaml.MappingNode):
                _without_repeats([(str(key.value), None) for key, _ in node.value])
            return yaml.load(text, yaml.BaseLoader)
        except yaml.YAMLError as error:
            raise ValueError(error) from error
    if suffix in (".csv", ".tsv"):
        pairs = _table_pairs(text)
    else:
        lines = (line.strip() for line in text.splitlines() if line.strip() and not line.startswith("#"))
        pairs = [(found[1], found[2] or "") for found in map(_LINE.fullmatch, lines) if found]
    return _in_one_line(text.strip(), *pairs[0]) if len(pairs) == 1 else _without_repeats(pairs)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    for name, uses in Counter(name for name, _ in pairs).most_common(1):
        if uses > 1:
            raise ValueError(f"it has {name!r} twice.")
    return dict(pairs)


def _in_one_line(text: str, name: str, description: str) -> Any:
    """A file of one line is often a list, as `--labels` takes it. A question or a description is no part of one."""
    line = [own for own in text.splitlines() if own.strip() and not own.startswith("#")]
    names = [
        cell.strip() for cell in next(csv.reader(line, delimiter=max(",;\t", key=line[0].count), skipinitialspace=True))
    ]
    is_pair = len(names) == 2 and description and ("\t" in line[0] or len(names[1].split()) > _MOST_NAME_WORDS)
    if len(line) > 1 or is_pair or _LINE_OF_PROSE.search(line[0]):
        return {name: description}
    return list(filter(None, names))


def _table_pairs(text: str) -> list[tuple[str, str]]:
    """Whatever stands above a header is a title. Without one, the names are in the first column."""
    delimiter = max(",;\t", key=lambda mark: sum(mark in line for line in text.splitlines()))
    rows = [row for row in csv.reader(io.StringIO(text), delimiter=delimiter) if "".join(row).strip()]
    for number, row in enumerate(rows):
        keys = [cell.strip().lower() for cell in row]
        names, described = (
            [at for at, key in enumerate(keys) if key in own] for own in (_NAME_HEADERS, _DESCRIPTION_HEADERS)
        )
        # Further down, "name" alone is one of the labels.
        if names and (described or not number):
            others = described or [at for at in range(len(keys)) if at != names[0]]
            filled = ([*row, *[""] * (len(keys) - len(row))] for row in rows[number + 1 :])
            # Cells beyond the header are the rest of a description with an unquoted delimiter.
            return [(own[names[0]], " ".join([*(own[at] for at in others), *own[len(keys) :]])) for own in filled]
    return [(row[0], " ".join(row[1:])) for row in rows]
