"""Write raised and lowered text, fractions and roots on one line, so that no number turns into another."""

import re
from collections.abc import Iterable
from typing import Any

_RAISED = str.maketrans("0123456789+-−–=()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾")
_LOWERED = str.maketrans("0123456789+-−", "₀₁₂₃₄₅₆₇₈₉₊₋₋")
_NUMBER = re.compile(r"[-−–+=()]*\d[-−–+=()\d]*")
_CITATIONS = re.compile(r"\d+(?:, ?\d+|[-–]\d+)+")
_WORD_ENDING = re.compile(r"st|nd|rd|th|e|er|re|ère|ème|o|a|TM|SM")
_ONE_TERM = re.compile(r"[\w.]+|\([^()]*\)")


def raised(text: str) -> str:
    """`10⁶` and `x^n`. An ordinal's ending, a sign as in `CD4+`, and a bracketed citation stay as they are."""
    own = text.strip()
    if _NUMBER.fullmatch(own) or _CITATIONS.fullmatch(own):
        return text.replace(own, own.replace(", ", ",").translate(_RAISED).replace(",", "˒"))
    if not any(map(str.isalnum, own)) or own[0] == "[" or _WORD_ENDING.fullmatch(own) or len(own) > 20:
        return text
    return text.replace(own, f"^{_term(own)}")


def lowered(text: str, before: str, after: str) -> str:
    """`CO2` stays as people search for it. Beside another number, it must differ: `log₂8`."""
    touches_number = before[-1:].isnumeric() or before[-1:] in ("/", "⁄") or after[:1].isnumeric()
    return text.translate(_LOWERED) if touches_number else text


def join_runs(runs: Iterable[tuple[str, str]]) -> str:
    """Each is a text with its place: `sup`, `sub`, `fraction`, `struck` or anything else."""
    merged: list[list[str]] = []
    for text, place in runs:
        if merged and merged[-1][0] == place != "fraction":
            merged[-1].append(text)
        elif text:
            merged.append([place, text])
    texts = ["", *("".join(own[1:]) for own in merged), ""]
    for index, (place, *_) in enumerate(merged, start=1):
        if place == "sup":
            texts[index] = raised(texts[index])
        elif place == "sub":
            texts[index] = lowered(texts[index], texts[index - 1], texts[index + 1])
        elif place == "struck" and (words := texts[index].strip()):
            texts[index] = texts[index].replace(words, f"~~{words}~~")
        elif place == "fraction":
            texts[index] = " " * texts[index - 1][-1:].isalnum() + texts[index] + " " * texts[index + 1][:1].isalnum()
    return "".join(texts)


def fraction(above: str, below: str) -> str:
    return f"{_term(above)}/{_term(below)}"


def root(inside: str, degree: str = "") -> str:
    return f"{raised(degree)}√{_term(inside)}"


def math_text(element: Any) -> str:
    """Of MathML, in which the white space between elements is only layout."""
    return join_runs(_math_runs(element))


def _math_runs(element: Any) -> list[tuple[str, str]]:
    name = element.tag.rpartition(":")[2]
    if name in ("annotation", "annotation-xml", "mphantom"):
        return []
    if not len(element):
        return [
            (" " if name == "mspace" else (element.text or "") if name == "mtext" else (element.text or "").strip(), "")
        ]
    if name in ("mfrac", "mroot", "msqrt", "msup", "msub", "msubsup", "munderover", "mfenced", "mtable", "mtr"):
        first, *others = parts = list(map(math_text, element))
        if name == "mfrac":
            return [(fraction(first, "".join(others)), "fraction")]
        if name in ("mroot", "msqrt"):
            return [(root(first, "".join(others)) if name == "mroot" else root("".join(parts)), "")]
        if name == "mfenced":
            return [(element.get("open", "(") + ",".join(parts) + element.get("close", ")"), "")]
        if name in ("mtable", "mtr"):
            return [(("; " if name == "mtable" else " ").join(parts), "")]
        return list(zip(parts, ("", "sup") if name == "msup" else ("", "sub", "sup"), strict=False))
    runs = [((element.text or "").strip(), "")]
    for child in element:
        runs += [*_math_runs(child), ((child.tail or "").strip(), "")]
    return runs


def _term(text: str) -> str:
    return text if _ONE_TERM.fullmatch(text) else f"({text})"
