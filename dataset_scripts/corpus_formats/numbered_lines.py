"""CSAbstract: `position<TAB>label<TAB>sentence`, where position 1 opens an abstract."""

import re
from collections.abc import Collection, Iterator

from ..schema import Row
from .rows import group_sentences
from .text_file import TextFile

_CSV_QUOTED = re.compile(r'"((?:[^"]|"")*)"')


def read_numbered_lines(file: TextFile, known_labels: Collection[str] = ()) -> list[Row]:
    return group_sentences(_rows(file), known_labels)


def _rows(file: TextFile) -> Iterator[tuple[str, str, str, str]]:
    count = 0
    for number, line in file.lines():
        if not line.strip():
            continue
        cells = [cell.strip() for cell in line.split("\t", 2)]
        if len(cells) != 3 or not cells[0].isdecimal():
            raise file.error(number, "expected a position, a label and a sentence, separated by tabs.")
        position, label, sentence = cells
        count += int(position) == 1
        if not count:
            raise file.error(number, "the first sentence must have position 1.")
        if quoted := _CSV_QUOTED.fullmatch(sentence):
            sentence = quoted.group(1).replace('""', '"')
        yield file.place(number), f"{file.stem}-{count}", sentence, label
