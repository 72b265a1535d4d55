"""A DoclingDocument, as the dict or the JSON that it exports."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

from rubricate_core.text.records import Record, one_line

from .composing import Composer
from .formulas import join_runs
from .options import InputError
from .prose import named_record
from .source import logger

_FURNITURE = ("page_header", "page_footer")
_PLACES = {"super": "sup", "sub": "sub"}


def is_docling(value: Any) -> bool:
    return isinstance(value, Mapping) and value.get("schema_name") == "DoclingDocument"


def docling_record(document: Mapping[str, Any], name: str = "") -> Record:
    name = name or document.get("name", "")
    try:
        writer = _Writer(document)
    except (AttributeError, LookupError, TypeError, ValueError, RecursionError) as error:
        raise InputError(f"{name} is a damaged DoclingDocument ({error!r}).") from error
    if count := writer.pictures_with_text:
        logger.warning("%s: the words inside %d of its pictures are left out.", name, count)
    return named_record(name, writer.composer.text, writer.composer.blocks)


class _Writer:
    def __init__(self, document: Mapping[str, Any]) -> None:
        self.composer, self._document, self._written = Composer(), document, set[str]()
        self._has_title = any(item["label"] == "title" for item in document.get("texts", ()))
        self.pictures_with_text = 0
        self._write(document["body"], 0)
        # They may be in no group.
        for kind in ("key_value_items", "form_items"):
            links = [{"$ref": f"#/{kind}/{index}"} for index in range(len(document.get(kind) or ()))]
            for item in self._items({"children": links}):
                self._write(item, 0)

    def _items(self, item: Mapping[str, Any], key: str = "children", skip: str = "") -> list[Any]:
        """Those that are not yet written."""
        items = []
        for reference in item.get(key) or ():
            if (
                reference not in (item.get(skip) or ())
                and (path := reference.get("$ref") or reference["cref"]) not in self._written
            ):
                self._written.add(path)
                _, kind, index = path.split("/")
                items.append(self._document[kind][int(index)])
        return [own for own in items if own.get("content_layer") != "furniture" and own.get("label") not in _FURNITURE]

    def _text(self, item: Mapping[str, Any]) -> str:
        """A paragraph with links or emphasis is a group of its pieces."""
        if item.get("label") == "inline":
            runs: list[tuple[str, str]] = []
            for piece in self._items(item):
                style = piece.get("formatting") or {}
                place = "struck" if style.get("strikethrough") else _PLACES.get(style.get("script", ""), "")
                runs += [(" " * (bool(runs) and place not in _PLACES.values()), ""), (self._text(piece), place)]
            return join_runs(runs)
        if text := item.get("text") or item.get("orig"):
            return text
        return (
            " ".join(map(self._text, self._items({"children": (item.get("children") or [])[:1]})))
            if "text" in item
            else ""
        )

    def _write(self, item: Mapping[str, Any], depth: int) -> None:
        composer, label = self.composer, item.get("label")
        composer.page = next((own["page_no"] for own in item.get("prov") or ()), composer.page)
        text = self._text(item)
        for caption in self._items(item, "captions"):
            self._write(caption, depth)
        if label in ("title", "section_header"):
            composer.heading(1 if label == "title" else item.get("level", 1) + self._has_title, text)
        elif label == "list_item":
            composer.list_item(text, (item.get("enumerated") and item.get("marker")) or "-", max(depth - 1, 0))
        elif label == "code":
            composer.code(text)
        elif "table_cells" in (item.get("data") or ()):
            composer.table(_rows(item["data"]["table_cells"]))
        elif "graph" in item:
            for line in _keys_and_values(item["graph"]):
                composer.list_item(line)
        elif len(places := item.get("prov") or []) > 1 and text.strip():
            composer.placed(_by_page(text, places), "page")
        else:
            composer.paragraph(text)
        if label in ("picture", "chart") and any(map(self._text, self._items(item, skip="footnotes"))):
            self.pictures_with_text += 1
        # A table's children are its cells again.
        for child in self._items(item, "footnotes" if "data" in item else "children"):
            self._write(child, depth + (label in ("list", "ordered_list")))


def _by_page(text: str, places: list[Any]) -> list[tuple[str, int]]:
    starts = [0, *(place["charspan"][0] if "charspan" in place else 0 for place in places[1:]), len(text)]
    if starts != sorted(set(starts)):  # the spans are not the text's, so the pages share it evenly
        starts = [text.rfind(" ", 0, len(text) * index // len(places)) + 1 for index in range(len(places))] + [
            len(text)
        ]
    pieces = zip((one_line(text[start:end]) for start, end in pairwise(starts)), places, strict=True)
    return [(f"{piece} ", place["page_no"]) for piece, place in pieces if piece]


def _keys_and_values(graph: Mapping[str, Any]) -> list[str]:
    texts = {cell["cell_id"]: cell.get("text") or cell.get("orig") or "" for cell in graph.get("cells", ())}
    links = [link for link in graph.get("links", ()) if link.get("label") == "to_value"]
    pairs = [(link["source_cell_id"], link["target_cell_id"]) for link in links]
    paired = {id_ for pair in pairs for id_ in pair}
    lines = [f"{texts[key].rstrip(': ')}: {texts[value]}" for key, value in pairs]
    return lines + [text for id_, text in texts.items() if id_ not in paired]


def _rows(cells: list[Any]) -> list[list[str]]:
    rows: dict[int, dict[int, str]] = {}
    for cell in cells:
        first = cell["start_row_offset_idx"]
        for row in range(first, min(cell["end_row_offset_idx"], first + len(cells))):
            rows.setdefault(row, {})[cell["start_col_offset_idx"]] = cell["text"]
    columns = sorted({column for row in rows.values() for column in row})
    return [[row.get(column, "") for column in columns] for _, row in sorted(rows.items())]
