"""Text, for reading on a terminal."""

import re
from collections.abc import Iterable
from typing import TextIO

from .layout import DOUBT_BELOW, Labelled, Layout, record_name, section_name, section_place

_COLOURS = ("34", "35", "36", "32", "33", "90", "94", "95", "96", "92", "93")
_BOLD, _RED = "1", "31"
# An escape sequence in a user's text would be a command to the terminal.
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    return _CONTROL_CHARACTER.sub("\ufffd", text.replace("\r\n", "\n").replace("\f", "\n"))


def write_text(output: TextIO, records: Iterable[Labelled], layout: Layout) -> None:
    colours = {label: _COLOURS[index % len(_COLOURS)] for index, label in enumerate(layout.labels)}
    width = max(map(len, layout.shown_labels))

    def styled(text: str, style: str) -> str:
        return f"\x1b[{style}m{printable(text)}\x1b[0m" if layout.colour else printable(text)

    for number, record in enumerate(records):
        lines = [""] * bool(number) + [styled(f"[{record_name(record)}] {record['title']}".rstrip(), _BOLD)]
        if "error" in record:
            lines.append(styled(f"error: {record['error']}", _RED))
        elif not record[layout.key]:
            lines.append("(no text)")
        for span in layout.spans(record):
            label, score = span["label"], f"{span['score']:.2f}{'?' if span['score'] < DOUBT_BELOW else ' '}"
            if layout.key == "sentences":
                lines.append(
                    f"{styled(label.ljust(width), colours[label])} {score} {printable(' '.join(span['text'].split()))}"
                )
            else:
                about = [
                    f"{label} {score.strip()}" * layout.names_topic(span),
                    section_place(span),
                    f"characters {span['start']}-{span['end']}",
                ]
                heading = f"== {section_name(span)} ({', '.join(filter(None, about))})"
                summary = [printable(f"-- {span['summary']}")] if span.get("summary") else []
                lines += ["", styled(heading, colours[label]), *summary, printable(span["text"])]
        output.write("\n".join(lines) + "\n")
