"""PubMed 20k RCT, and its stand-in."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, ClassVar

from datasets import ClassLabel, List

from .builder import CorpusBuilder
from .corpus_formats.labelled_lines import read_labelled_lines
from .corpus_formats.text_file import TextFile
from .download import Source
from .schema import Row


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

    def read(self, path: Path) -> Iterable[Row]:
        return read_labelled_lines(TextFile.read(path), self.labels)


class PmcRct(PubMed20k):
    corpus_name = "pmc_rct"
    description = (
        "An unpublished stand-in for PubMed20k: structured trial abstracts from PubMed Central, "
        "whose authors' headings are mapped to five labels by model-written rules. "
        "Where an abstract has no objective heading, its background sentences accept either label."
    )
    citation = "Abstracts from jayded/evidence-inference."
    terms = "CC BY or public domain."
    source = None

    def extra_features(self) -> dict[str, Any]:
        return {"accepted_labels": List(List(ClassLabel(names=list(self.labels))))}

    def read(self, path: Path) -> Iterable[Row]:
        for row in super().read(path):
            # Such an abstract states its aim under "Background".
            background = ["BACKGROUND", *["OBJECTIVE"] * ("OBJECTIVE" not in row["labels"])]
            yield {
                **row,
                "accepted_labels": [background if label == "BACKGROUND" else [label] for label in row["labels"]],
            }
