"""The NICTA-PIBOSO corpus."""

from collections.abc import Iterable
from pathlib import Path

from .builder import CorpusBuilder
from .corpus_formats.labelled_lines import read_labelled_lines
from .corpus_formats.text_file import TextFile
from .download import Source
from .schema import Row


class NictaPiboso(CorpusBuilder):
    corpus_name = "nicta_piboso"
    kind = "abstracts"
    description = "1,000 medical abstracts, pre-tokenised, with one PIBOSO label a sentence."
    citation = "Kim et al. (2011), in the copy of jind11/HSLN-Joint-Sentence-Classification."
    terms = "The repository is MIT; the corpus is Kim et al.'s."
    labels = ("background", "population", "intervention", "outcome", "study design", "other")
    split_files = {"train": "train_clean.txt", "validation": "dev_clean.txt", "test": "test_clean.txt"}
    source = Source(
        "jind11/HSLN-Joint-Sentence-Classification",
        "08f1442d582206ae537d30196c19cfa225f53e89",
        {
            "data/nicta_piboso/train_clean.txt": "c3e2a295f4be7b72606eaceb1413dbca25da3749",
            "data/nicta_piboso/dev_clean.txt": "446d695ecbb588cab2bd3021f177cfe83a9ab7d4",
            "data/nicta_piboso/test_clean.txt": "8b5de0988ff7a527a16950175f1733d11aa3549d",
        },
    )

    def read(self, path: Path) -> Iterable[Row]:
        return read_labelled_lines(TextFile.read(path), self.labels)
