"""Tell a file that we wrote, which may be written again, from one of the user's, which must not."""

import os
import re
import zipfile

from .markdown import SIGNATURE
from .workbook import CREATOR

_EDGE_BYTES = 1 << 16
_STRING = r'"(?:[^"\\]|\\.)*"'
_OPENINGS = re.compile(
    "|".join(
        [
            rf'(?:\[\n)?\{{"id": {_STRING}, "title": {_STRING}, "(?:sentences|sections)": (?:\[\]|\[\{{"text": |\{{)',
            r"(?:\[\n\]\n)?\Z",
            r'\ufeff?"id","title",.*"error"',
            r"\| id \| title \|.* error \|",
            r'<!DOCTYPE html>\n<html lang="en">\n<head>\n.*\n<meta http-equiv=.* content="default-src .none.;',
            r"(?:\[.*\].*\n\n)*\[.*\].*\n(?:\n== .*characters \d+-\d+\)|.* [01]\.\d\d[ ?] |error: |\(no text\))",
        ]
    )
)


def is_earlier_result(path: str) -> bool:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            name = "docProps/core.xml"
            return name in archive.namelist() and f">{CREATOR}</".encode() in archive.read(name)
    with open(path, "rb") as file:
        opening = file.read(_EDGE_BYTES).decode(errors="replace")
        file.seek(max(os.path.getsize(path) - len(SIGNATURE), 0))
        return file.read() == SIGNATURE.encode() or bool(_OPENINGS.match(opening))
