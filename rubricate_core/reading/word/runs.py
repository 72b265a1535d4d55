"""The text of a paragraph as Word shows it: with its symbols and equations, and without what is hidden or deleted."""

from collections.abc import Iterator
from typing import Any

from ..archives import local_name
from ..formulas import join_runs
from ..office_drawing import math_runs
from ..symbol_fonts import SYMBOL_FONTS, in_font
from .markup import Styles, W, descendants, find, value

_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_UNSHOWN = {"del", "moveFrom", "pPr", "rPr", "sdtPr", "rt"}
_PLACES = {"superscript": "sup", "subscript": "sub"}
_LEAST_RISE = 4


def is_unshown(element: Any) -> bool:
    if local_name(element) == "Fallback":
        # It repeats a text box or a sign for older programs, unless it is the only form that has any text.
        choices = element.getparent().iterfind("{*}Choice")
        return any(next(choice.iter("{*}t", "{*}txbxContent"), None) is not None for choice in choices)
    return local_name(element) in _UNSHOWN


def text_of(element: Any, styles: Styles, with_boxes: bool = False) -> str:
    return join_runs(_runs(element, styles, with_boxes))


def text_boxes(element: Any) -> Iterator[Any]:
    for child in element:
        if local_name(child) == "txbxContent":
            yield child
        elif not is_unshown(child):
            yield from text_boxes(child)


def _runs(element: Any, styles: Styles, with_boxes: bool) -> Iterator[tuple[str, str]]:
    name = local_name(element)
    if is_unshown(element) or (name == "txbxContent" and not with_boxes):
        return
    if name == "oMath":
        yield from math_runs(element)
    elif name == "r":
        if not styles.is_on(element, "vanish"):
            place, fonts = _place(element, styles), styles.of_run(element, "rFonts")
            for child in element:
                if local_name(child) == "t":
                    yield in_font(child.text or "", "" if fonts is None else fonts.get(f"{W}ascii", "")), place
                else:
                    yield text_of(child, styles, with_boxes), place
    elif name == "t":  # of a drawn shape
        yield element.text or "", ""
    elif name == "textpath":
        yield f" {element.get('string', '')} ", ""
    elif name == "ffData":
        yield _form_field(element), ""
    elif name == "sym":
        code, font = int(element.get(f"{W}char", "FFFD"), 16), element.get(f"{W}font", "")
        yield in_font(chr(code), font) if font.lower() in SYMBOL_FONTS or code >> 8 != 0xF0 else "\ufffd", ""
    else:
        yield _CHARACTERS.get(name, " " * (name in ("txbxContent", "txBody"))), ""
        for child in element:
            yield from _runs(child, styles, with_boxes)
        is_followed = (
            name in ("tc", "tr")
            and element.getnext() is not None
            and next(element.iterancestors(f"{W}tc"), None) is not None
        )
        yield "; " if is_followed and name == "tr" else "| " if is_followed else " " * (name == "p"), ""


def _place(run: Any, styles: Styles) -> str:
    if styles.is_on(run, "strike") or styles.is_on(run, "dstrike"):
        return "struck"
    if (shift := styles.of_run(run, "vertAlign")) is not None and shift.get(f"{W}val") in _PLACES:
        return _PLACES[shift.get(f"{W}val")]
    rise = _rise(run, styles)
    # A whole line may be moved, to sit beside a picture.
    if abs(rise) < _LEAST_RISE or all(_rise(other, styles) == rise for other in run.getparent().iter(f"{W}r")):
        return ""
    return "sup" if rise > 0 else "sub"


def _rise(run: Any, styles: Styles) -> float:
    """In half points."""
    rise = "0" if (position := styles.of_run(run, "position")) is None else position.get(f"{W}val", "0")
    return float(rise.rstrip("ptcmin")) * (2 if rise.endswith("pt") else 1)


def _form_field(field: Any) -> str:
    """A tick box or a list to choose from, whose state is in no run."""
    if (box := find(field, "checkBox")) is not None:
        states = (state for name in ("checked", "default") if (state := find(box, name)) is not None)
        return "☒ " if next((state.get(f"{W}val") not in ("0", "false", "off") for state in states), False) else "☐ "
    entries = [entry.get(f"{W}val", "") for entry in descendants(field, "listEntry")]
    return "".join(entries[int(value(field, "ddList/result") or value(field, "ddList/default") or 0) :][:1])
