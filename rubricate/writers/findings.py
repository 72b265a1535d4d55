"""What `find` has found, as text and as rows. An absent label shows no passage."""

from collections.abc import Iterable, Iterator
from typing import Any, TextIO

from rubricate_core.finding.corrected_workbook import LABEL_MARK, NO_TEXT, OWN_COLUMNS
from rubricate_core.finding.verdicts import ABSENT, UNSURE

from .layout import FINDINGS, PATH_SEPARATOR, Labelled, Layout, record_name, section_place
from .markdown import write_markdown_table
from .spreadsheet import write_csv_rows
from .table_rows import within_cell_limit
from .terminal import printable

_PASSAGE_COLUMNS = ("label", "status", "rank", "score", "start", "end", "text", "path", "first_page", "last_page")


def shown_passages(finding: dict[str, Any]) -> list[dict[str, Any]]:
    return [] if finding["status"] == ABSENT else finding["passages"]


def answer_passages(finding: dict[str, Any]) -> list[dict[str, Any]]:
    """The first. Of a person's own answer, all that she has marked."""
    passages = shown_passages(finding)
    return [*passages[:1], *(one for one in passages[1:] if one["score"] == 1 and "decided_by" in finding)]


def answer_text(finding: dict[str, Any]) -> str:
    """Each passage's words on one line, with its page or time."""
    if not (shown := answer_passages(finding)):
        return NO_TEXT * (finding["status"] != ABSENT)
    places = (f" ({place})" if (place := section_place(one)) else "" for one in shown)
    return "\n\n".join(" ".join(one["text"].split()) + place for one, place in zip(shown, places, strict=True))


def answer_header(layout: Layout) -> list[str]:
    labels = [label + LABEL_MARK * (label.casefold() in OWN_COLUMNS) for label in layout.labels]
    return ["id", "title", *labels, "source", "error"]


def answer_row(record: Labelled, answers: list[Any], layout: Layout) -> list[Any]:
    source = record.get("fields", {}).get("source", "")
    return [record["id"], record["title"], *(answers or [""] * len(layout.labels)), source, record.get("error", "")]


def _answer_rows(records: Iterable[Labelled], layout: Layout) -> Iterator[list[str]]:
    """Where nothing can be shaded, an unsure cell says so."""
    yield answer_header(layout)
    for record in records:
        answers = [f"{UNSURE}: " * (one["status"] == UNSURE) + answer_text(one) for one in record[FINDINGS]]
        yield answer_row(record, answers, layout)


PASSAGE_HEADER = ["id", "title", *_PASSAGE_COLUMNS, "seconds", "decided_by", "source", "error"]


def passage_cells(record: Labelled) -> Iterator[dict[str, Any]]:
    """For each passage that is shown, and for each label that has none."""
    for finding in record[FINDINGS]:
        cells = {name: value for name, value in finding.items() if name != "passages"}
        for rank, passage in enumerate(shown_passages(finding), start=1):
            pages = dict(zip(("first_page", "last_page"), passage.get("pages", ()), strict=False))
            yield {**cells, **passage, **pages, "rank": rank}
        if not shown_passages(finding):
            yield cells


def passage_rows(record: Labelled) -> Iterator[list[Any]]:
    about = {"title": record["title"], "error": record.get("error", ""), **record.get("fields", {})}
    for cells in passage_cells(record) if record[FINDINGS] else [{}]:
        cells = {**about, **cells, "path": PATH_SEPARATOR.join(cells.get("path", ()))}
        values = (cells.get(name, "") for name in PASSAGE_HEADER[1:])
        for row in within_cell_limit([round(value, 4) if isinstance(value, float) else value for value in values]):
            yield [record["id"], *row]


def write_findings_csv(output: TextIO, records: Iterable[Labelled], layout: Layout) -> None:
    def rows() -> Iterator[list[Any]]:
        yield PASSAGE_HEADER
        for record in records:
            yield from passage_rows(record)

    write_csv_rows(output, _answer_rows(records, layout) if layout.wide else rows(), layout)


def write_findings_markdown(output: TextIO, records: Iterable[Labelled], layout: Layout) -> None:
    write_markdown_table(output, _answer_rows(records, layout))


def write_findings_text(output: TextIO, records: Iterable[Labelled], _: Layout) -> None:
    for number, record in enumerate(records):
        lines = [""] * bool(number) + [f"[{record_name(record)}] {record['title']}".rstrip()]
        lines += [f"error: {record['error']}"] if "error" in record else []
        for finding in record[FINDINGS]:
            about = [f"{finding['score']:.2f}"] * bool(shown_passages(finding))
            about += [f"by the {finding['decided_by']}"] if "decided_by" in finding else []
            lines.append(" ".join([f"{finding['label']}: {finding['status']}", *about]))
            lines += [f"  {line}" for line in answer_text(finding).splitlines() if line]
        output.write(printable("\n".join(lines)) + "\n")
