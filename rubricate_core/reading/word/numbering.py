"""The numbers that Word puts before clauses, headings and list items."""

import re
from typing import Any

from ..list_markers import spelt_number
from .markup import Styles, W, descendants, find, value

_FIRST_ITEMS = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I", "decimalZero": "01"}
_LEVELS = 9
BULLET = "-"


class Numbering:
    def __init__(self, part: Any, styles: Styles) -> None:
        self._styles = styles
        self._lists = {own.get(f"{W}numId"): own for own in descendants(part, "num")}
        self._kinds = {own.get(f"{W}abstractNumId"): own for own in descendants(part, "abstractNum")}
        # Lists of one kind count on from each other.
        self._counts: dict[Any, dict[int, int]] = {}
        self._begun: set[tuple[Any, int]] = set()

    def next_marker(self, paragraph: Any) -> tuple[str, int] | None:
        """With its depth, if the paragraph has one. Ask once for each, in order."""
        if (list_id := self._styles.of_paragraph(paragraph, "numPr/numId")) in (None, "0"):
            return None
        own = self._lists.get(list_id)
        kind = self._kind(own)
        overrides = {int(override.get(f"{W}ilvl", 0)): override for override in descendants(own, "lvlOverride")}
        levels = {
            int(level.get(f"{W}ilvl", 0)): level for level in (*descendants(kind, "lvl"), *descendants(own, "lvl"))
        }
        style = value(paragraph, "pPr/pStyle")
        by_style = next((depth for depth, level in levels.items() if style and value(level, "pStyle") == style), 0)
        depth = min(int(self._styles.of_paragraph(paragraph, "numPr/ilvl") or by_style), _LEVELS - 1)
        if depth not in levels or value(levels[depth], "numFmt") == "bullet":
            return BULLET, depth

        def start(at: int) -> int:
            return int(value(overrides.get(at), "startOverride") or value(levels.get(at), "start") or 1)

        counts = self._counts.setdefault(kind, {})
        if (list_id, depth) not in self._begun and value(overrides.get(depth), "startOverride"):
            counts.pop(depth, None)
        self._begun.add((list_id, depth))
        counts[depth] = counts[depth] + 1 if depth in counts else start(depth)
        for other in range(_LEVELS):
            if other < depth:
                counts.setdefault(other, start(other))
            elif other > depth and depth < int(value(levels.get(other), "lvlRestart") or other):
                counts.pop(other, None)

        def spelt(found: re.Match[str]) -> str:
            at, is_legal = int(found[1]) - 1, find(levels[depth], "isLgl") is not None
            return _spelt(counts.get(at, start(at)), None if is_legal else value(levels.get(at), "numFmt"))

        pattern = value(levels[depth], "lvlText")
        return re.sub(r"%([1-9])", spelt, f"%{depth + 1}." if pattern is None else pattern).strip(), depth

    def _kind(self, own: Any) -> Any:
        kind = self._kinds.get(value(own, "abstractNumId"))
        if link := value(kind, "numStyleLink"):
            return next((other for other in self._kinds.values() if value(other, "styleLink") == link), kind)
        return kind


def _spelt(number: int, form: str | None) -> str:
    return "" if form == "none" else spelt_number(number, _FIRST_ITEMS.get(form or "", "1"))
