"""Check a setting or an option, with an error that names it."""

from collections.abc import Collection
from typing import Any

# That of a model folder.
FORMAT_VERSION = 4


def check_choice(name: str, value: Any, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(choices)}; got {value!r}.")


def check_count(name: str, value: Any, *, optional: bool = False, minimum: int = 1) -> None:
    if value is None and optional:
        return
    expected = f"{name} must be a whole number of at least {minimum}{', or None' if optional else ''}"
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise TypeError(f"{expected}; got {value!r}.")
    if value < minimum:
        raise ValueError(f"{expected}; got {value!r}.")


def check_probability(name: str, value: Any) -> None:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 < value < 1:
        raise ValueError(f"{name} must be a number between 0 and 1; got {value!r}.")


def check_switch(name: str, value: Any) -> None:
    if not isinstance(value, bool | None):
        raise TypeError(f"{name} must be True, False or None; got {value!r}.")


def check_format_version(version: Any) -> None:
    if not isinstance(version, int) or version > FORMAT_VERSION:
        raise ValueError(
            f"This model has format version {version!r}, and this release of rubricate reads "
            f"versions up to {FORMAT_VERSION}. Upgrade rubricate."
        )
