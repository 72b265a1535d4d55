"""Write tables between the markers of the results page, and leave its prose alone."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from .store import write_whole

NOT_RUN = "not run"


def table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def cell(scores: Mapping[str, Any] | None, *keys: str, scale: float = 100, digits: int = 1) -> str:
    """The figure under `keys`: `not run` without any scores, and a dash where it does not apply."""
    if scores is None:
        return NOT_RUN
    value: Any = scores
    for key in keys:
        if value.get(key) is None:
            return "–"
        value = value[key]
    return f"{value * scale:.{digits}f}"


def write_blocks(page: Path, blocks: Mapping[str, str]) -> None:
    text = page.read_text(encoding="utf-8") if page.exists() else ""
    for name, content in blocks.items():
        opening, closing = f"<!-- {name} -->", f"<!-- /{name} -->"
        block = f"{opening}\n{content}\n{closing}"
        old = re.search(f"{re.escape(opening)}.*?{re.escape(closing)}", text, re.DOTALL)
        text = f"{text[: old.start()]}{block}{text[old.end() :]}" if old else f"{text}\n{block}\n"
    write_whole(page, text)


def two_digits(value: float) -> str:
    """Without an exponent."""
    return f"{float(format(value, '.2g')):g}"
