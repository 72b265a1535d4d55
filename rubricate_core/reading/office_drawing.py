"""What Word and PowerPoint share: equations, charts, diagrams, and the text of shapes."""

from collections.abc import Iterator
from typing import Any

from .archives import local_name, parse_xml
from .composing import Composer
from .formulas import fraction, join_runs, root

_LINK = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"


def drawn_text(paragraph: Any) -> str:
    return join_runs(_drawn_runs(paragraph))


def _drawn_runs(element: Any, place: str = "") -> Iterator[tuple[str, str]]:
    name = local_name(element)
    if name == "oMath":
        yield from math_runs(element)
    elif name in ("t", "br"):
        yield element.text or " " * (name == "br"), place
    elif name != "Fallback":
        for style in element.iterfind("{*}rPr"):
            shift = style.get("baseline", "0").rstrip("%")
            place = "" if shift == "0" else "sub" if shift.startswith("-") else "sup"
            place = place if style.get("strike", "noStrike") == "noStrike" else "struck"
        for child in element:
            yield from _drawn_runs(child, place)


def write_graphics(composer: Composer, element: Any, part: Any) -> None:
    """The charts and diagrams in `element`, which keep their words in parts of their own."""
    for graphic in element.iterfind(".//{*}graphicData/*"):
        link = part.rels.get(graphic.get(f"{_LINK}dm") or graphic.get(f"{_LINK}id"))
        if link is None or link.is_external or local_name(graphic) not in ("relIds", "chart"):
            continue
        content = parse_xml(link.target_part.blob)
        for paragraph in content.iterfind(".//{*}p"):
            (composer.paragraph if local_name(graphic) == "chart" else composer.list_item)(drawn_text(paragraph))
        composer.table(_chart_rows(content))


def _chart_rows(chart: Any) -> list[list[str]]:
    """A row for each category, and a column for each series."""
    series = [*chart.iterfind(".//{*}ser"), *chart.iterfind(".//{*}chartData/{*}data")]
    rows: dict[tuple[int, str], list[str]] = {}
    for column, one in enumerate(series):
        names, values = _points(one, ("cat", "xVal", "strDim")), _points(one, ("val", "yVal", "numDim"))
        for index in sorted(names.keys() | values.keys()):
            row = rows.setdefault((index, names.get(index, "")), [""] * len(series))
            row[column] = _rounded(values.get(index, ""))
    header = [" ".join(name.text or "" for name in one.iterfind("{*}tx//{*}v")) for one in series]
    return [["", *header], *([name, *values] for (_, name), values in rows.items())]


def _points(series: Any, holders: tuple[str, ...]) -> dict[int, str]:
    points: dict[int, str] = {}
    for point in (point for holder in holders for point in series.iterfind(f"{{*}}{holder}//{{*}}pt")):
        index = int(point.get("idx", 0))
        # Categories may have levels, of which the innermost comes first.
        points[index] = f"{''.join(point.itertext()).strip()} {points.get(index, '')}".strip()
    return points


def _rounded(value: str) -> str:
    """4.4 is stored as 4.4000000000000004."""
    try:
        return f"{float(value):.15g}"
    except ValueError:
        return value


def math_runs(element: Any) -> Iterator[tuple[str, str]]:
    name = local_name(element)

    def part(wanted: str) -> str:
        return ", ".join(
            join_runs(run for own in child for run in math_runs(own))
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
        yield join_runs(run for child in element for run in math_runs(child)), name
    elif name not in ("del", "moveFrom", "Fallback", "rPr"):
        yield sign("chr", "∫") if name == "nary" else "", ""
        for child in element:
            is_apart = local_name(child) == "e" and name in ("nary", "func", "eqArr", "mr")
            yield from [(" " * is_apart, ""), *math_runs(child)]
