"""The text of a paragraph as Word shows it: with its symbols and equations, and without what is hidden or deleted."""

from collections.abc import Iterator
from typing import Any

from ..formulas import fraction, join_runs, root
from .markup import Styles, W, local_name

_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# The fallback repeats a text box for older programs.
UNSHOWN = {"del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr", "rt"}
_PLACES = {"superscript": "sup", "subscript": "sub"}
# What these fonts draw for each code.
_SYMBOL_FONTS = {
    "symbol": {
        **dict(
            enumerate(
                " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}∼", 0x20
            )
        ),
        **dict(enumerate("€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…│─↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑", 0xA0)),
        0xF1: "⟩",
        0xF2: "∫",
    },
    "wingdings": dict(
        zip(b"\x4a\x4c\x6c\x6e\x6f\x71\x9f\xa7\xa8\xd8\xdf\xe0\xe8\xfb\xfc\xfd\xfe", "☺☹●■☐☐•▪☐➢←→➔✗✓☒☑", strict=True)
    ),
}


def text_of(element: Any, styles: Styles, with_boxes: bool = False) -> str:
    return join_runs(_runs(element, styles, with_boxes))


def text_boxes(element: Any) -> Iterator[Any]:
    for child in element:
        if local_name(child) == "txbxContent":
            yield child
        elif local_name(child) not in UNSHOWN:
            yield from text_boxes(child)


def _runs(element: Any, styles: Styles, with_boxes: bool) -> Iterator[tuple[str, str]]:
    name = local_name(element)
    if name in UNSHOWN or (name == "txbxContent" and not with_boxes):
        return
    if name == "oMath":
        yield from _math_runs(element)
    elif name == "r":
        if not styles.is_on(element, "vanish"):
            shift, fonts = styles.of_run(element, "vertAlign"), styles.of_run(element, "rFonts")
            place = "" if shift is None else _PLACES.get(shift.get(f"{W}val"), "")
            for child in element:
                if local_name(child) == "t":
                    yield _in_font(child.text or "", "" if fonts is None else fonts.get(f"{W}ascii", "")), place
                else:
                    yield text_of(child, styles, with_boxes), place
    elif name == "sym":
        code, font = int(element.get(f"{W}char", "FFFD"), 16), element.get(f"{W}font", "")
        yield _in_font(chr(code), font) if font.lower() in _SYMBOL_FONTS or code >> 8 != 0xF0 else "\ufffd", ""
    else:
        yield _CHARACTERS.get(name, " " * (name == "txbxContent")), ""
        for child in element:
            yield from _runs(child, styles, with_boxes)
        yield " " * (name == "p"), ""


def _in_font(text: str, font: str) -> str:
    if (signs := _SYMBOL_FONTS.get(font.lower())) is None:
        return text
    return "".join(
        signs.get(ord(own) & 0xFF, own if own.isspace() else "\ufffd") if ord(own) >> 8 in (0, 0xF0) else own
        for own in text
    )


def _math_runs(element: Any) -> Iterator[tuple[str, str]]:
    name = local_name(element)

    def part(wanted: str) -> str:
        return ", ".join(
            join_runs(run for own in child for run in _math_runs(own))
            for child in element
            if local_name(child) == wanted
        )

    def sign(wanted: str, default: str) -> str:
        found = element.find(f"{{*}}{name}Pr/{{*}}{wanted}")
        return default if found is None else "".join(found.attrib.values())

    if name == "t":
        yield element.text or "", ""
    elif name == "f":
        yield fraction(part("num"), part("den")), "fraction"
    elif name == "rad":
        yield root(part("e"), part("deg")), ""
    elif name == "d":
        yield sign("begChr", "(") + part("e") + sign("endChr", ")"), ""
    elif name in ("sup", "sub"):
        yield join_runs(run for child in element for run in _math_runs(child)), name
    elif name not in UNSHOWN:
        yield sign("chr", "∫") if name == "nary" else "", ""
        for child in element:
            is_apart = local_name(child) == "e" and name in ("nary", "func", "eqArr", "mr")
            yield from [(" " * is_apart, ""), *_math_runs(child)]
