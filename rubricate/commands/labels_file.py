"""The file of `--labels-file`: names, with or without descriptions."""

import argparse
import csv
import io
import json
import re
from pathlib import Path
from typing import Any

from rubricate_core.reading import ReadOptions
from rubricate_core.reading.source import Source
from rubricate_core.sections.label_names import described_labels

_LINE = re.compile(r"(?:[-*•]\s+)?(.*?)\s*(?:(?::\s|：|\t|:$)\s*(.*))?")
_HEADERS = ("label", "labels", "name", "names")


def read_labels_file(path: str) -> dict[str, str]:
    try:
        with open(path, "rb") as file:
            return described_labels(_parsed(Source(path, file, ReadOptions()).read_all(), Path(path).suffix.lower()))
    except (OSError, TypeError, ValueError) as error:
        raise argparse.ArgumentTypeError(f"cannot read the labels in {path}: {error}") from error


def _parsed(text: str, suffix: str) -> Any:
    if suffix == ".json":
        return json.loads(text)
    if suffix in (".yaml", ".yml"):
        import yaml

        try:
            return yaml.load(text, yaml.BaseLoader)  # so that "no" stays a name
        except yaml.YAMLError as error:
            raise ValueError(error) from error
    if suffix in (".csv", ".tsv"):
        delimiter = max(",;\t", key=text.lstrip().partition("\n")[0].count)
        rows = [row for row in csv.reader(io.StringIO(text), delimiter=delimiter) if "".join(row).strip()]
        pairs = [(row[0], " ".join(row[1:])) for row in rows[bool(rows) and rows[0][0].lower() in _HEADERS :]]
    else:
        lines = (line.strip() for line in text.splitlines() if line.strip() and not line.startswith("#"))
        pairs = [(found[1], found[2] or "") for found in map(_LINE.fullmatch, lines) if found]
    names = [name for name, _ in pairs]
    return dict(pairs) if len(set(names)) == len(names) else names
