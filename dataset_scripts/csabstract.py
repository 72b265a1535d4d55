"""The CSAbstract corpus, which is not CSAbstruct."""

from collections.abc import Iterable
from pathlib import Path

from .builder import CorpusBuilder
from .corpus_formats.numbered_lines import read_numbered_lines
from .corpus_formats.text_file import TextFile
from .download import Source
from .schema import Row


class CSAbstract(CorpusBuilder):
    corpus_name = "csabstract"
    kind = "abstracts"
    description = "652 computer science abstracts, with one of five roles a sentence."
    citation = "The CS Abstracts corpus, sergiog95/csabstracts."
    terms = "Research use."
    labels = ("BACKGROUND", "OBJECTIVE", "METHODS", "RESULTS", "CONCLUSIONS")
    split_files = {"train": "train.txt", "validation": "validation.txt", "test": "test.txt"}
    source = Source(
        "sergiog95/csabstracts",
        "b5fe6a32543a08e1c14b5aa7b8edb528181ab55c",
        {
            "train.txt": "8e9dc208b46e30e2c0a3a3e47de381e2ed176671",
            "validation.txt": "f62c7474263481f30127a815e5cf952a7ca6375e",
            "test.txt": "d0b055561b00fc0c244d2a46898b47ac46ed695a",
        },
    )

    def read(self, path: Path) -> Iterable[Row]:
        return read_numbered_lines(TextFile.read(path), self.labels)
