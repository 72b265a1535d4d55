"""A DoclingDocument, as the dict or the JSON that it exports."""

from collections.abc import Mapping
from typing import Any

from rubricate_core.text.records import Record

from .composing import Composer
from .options import InputError
from .prose import named_record

_FURNITURE = ("page_header", "page_footer")


def is_docling(value: Any) -> bool:
    return isinstance(value, Mapping) and value.get("schema_name") == "DoclingDocument"


def docling_record(document: Mapping[str, Any], name: str = "") -> Record:
    name = name or document.get("name", "")
    try:
        writer = _Writer(document)
    except (AttributeError, LookupError, TypeError, ValueError, RecursionError) as error:
        raise InputError(f"{name} is a damaged DoclingDocument ({error!r}).") from error
    return named_record(name, writer.composer.text, writer.composer.blocks)


class _Writer:
    def __init__(self, document: Mapping[str, Any]) -> None:
        self.composer, self._document, self._written = Composer(), document, set[str]()
        self._has_title = any(item["label"] == "title" for item in document.get("texts", ()))
        self._write(document["body"], 0)

    def _items(self, item: Mapping[str, Any], key: str = "children") -> list[Any]:
        """Those that are not yet written."""
        items = []
        for reference in item.get(key) or ():
            if (path := reference.get("$ref") or reference["cref"]) not in self._written:
                self._written.add(path)
                _, kind, index = path.split("/")
                items.append(self._document[kind][int(index)])
        return [own for own in items if own.get("content_layer") != "furniture" and own.get("label") not in _FURNITURE]

    def _text(self, item: Mapping[str, Any]) -> str:
        """A paragraph with links or emphasis is a group of its pieces."""
        if item.get("label") == "inline":
            return " ".join(map(self._text, self._items(item)))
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
        else:
            composer.paragraph(text)
        # A table's children are its cells again.
        for child in self._items(item, "footnotes" if "data" in item else "children"):
            self._write(child, depth + (label in ("list", "ordered_list")))


def _rows(cells: list[Any]) -> list[list[str]]:
    rows: dict[int, dict[int, str]] = {}
    for cell in cells:
        first = cell["start_row_offset_idx"]
        for row in range(first, min(cell["end_row_offset_idx"], first + len(cells))):
            rows.setdefault(row, {})[cell["start_col_offset_idx"]] = cell["text"]
    columns = sorted({column for row in rows.values() for column in row})
    return [[row.get(column, "") for column in columns] for _, row in sorted(rows.items())]
