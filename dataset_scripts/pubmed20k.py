"""PubMed 20k RCT, and its stand-in."""

from collections.abc import Iterable
from pathlib import Path
from typing import ClassVar

from .builder import CorpusBuilder
from .download import Source
from .readers.labelled_lines import read_labelled_lines
from .readers.text_file import TextFile
from .schema import Record


class PubMed20k(CorpusBuilder):
    corpus_name = "pubmed20k"
    kind = "abstracts"
    description = "20,000 abstracts of randomised controlled trials, labelled by their authors' headings."
    citation = "PubMed 20k RCT, Franck-Dernoncourt/pubmed-rct."
    terms = "PubMed's terms."
    labels = ("BACKGROUND", "OBJECTIVE", "METHODS", "RESULTS", "CONCLUSIONS")
    split_files = {"train": "train.txt", "validation": "dev.txt", "test": "test.txt"}
    source: ClassVar[Source | None] = Source(
        "Franck-Dernoncourt/pubmed-rct",
        "17ed2cb0590decfca0266add0c76f254f67232b4",
        {
            "PubMed_20k_RCT/train.txt": "8f547ea68f9842212d048cf65b2406ccd7b15aec",
            "PubMed_20k_RCT/dev.txt": "30b4dabf34ef8a47d19363e86f5cb1308222c43d",
            "PubMed_20k_RCT/test.txt": "2ac90c4152acdee850f4399def042831fe8c451f",
        },
    )

    def read(self, path: Path) -> Iterable[Record]:
        return read_labelled_lines(TextFile.read(path), self.labels)


class PmcRct(PubMed20k):
    corpus_name = "pmc_rct"
    description = (
        "An unpublished stand-in for PubMed20k: structured trial abstracts from PubMed Central, "
        "whose authors' headings are mapped to five labels by model-written rules."
    )
    citation = "Abstracts from jayded/evidence-inference."
    terms = "CC BY or public domain."
    source = None
