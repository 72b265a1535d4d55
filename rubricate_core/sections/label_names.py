"""A user's own labels, checked."""

import re
from collections.abc import Iterable, Mapping, Set
from typing import Any

_EXPECTED = "The labels must be a list of names, or a mapping from each name to its description"


def described_labels(given: Any) -> dict[str, str]:
    """From each name to its description, which may be empty. One string is names with commas between them."""
    if isinstance(given, str):
        # A question may have commas of its own.
        names = re.split(r"(?<=[?？])\s*,?", given)
        given = [*(part for name in names[:-1] for part in _before_question(name)), *names[-1].split(",")]
        given = [name for name in given if name.strip()]
    if not isinstance(given, Iterable) or isinstance(given, bytes):
        raise TypeError(f"{_EXPECTED}; got {given!r}.")
    names = sorted(given, key=str) if isinstance(given, Set) else list(given)
    labels: dict[str, str] = {}
    for name in names:
        description = (given[name] if isinstance(given, Mapping) else None) or ""
        if not isinstance(name, str) or not isinstance(description, str):
            raise TypeError(f"{_EXPECTED}; got {description if isinstance(name, str) else name!r} among them.")
        if not any(map(str.isalpha, name + description)):
            raise ValueError(f"The label {name!r} has no word to go by. Give it a name or a description.")
        if not name.strip() or name.strip().casefold() in map(str.casefold, labels):
            raise ValueError(f"The labels have {f'{name!r} twice' if name.strip() else 'a blank name'}.")
        labels[name.strip()] = description.strip()
    if not labels:
        raise ValueError(f"{_EXPECTED}; got none.")
    return labels


def _before_question(text: str) -> list[str]:
    """Names, and then the question, which starts with a capital."""
    found = re.fullmatch(r"([^A-Z]*),\s*([A-Z].*)", text, re.DOTALL)
    return [*found[1].split(","), found[2]] if found else [text]
