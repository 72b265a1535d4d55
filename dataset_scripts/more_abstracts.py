"""Three corpora of abstracts as JSON Lines, each under its own label names."""

from collections.abc import Iterable
from pathlib import Path

from .builder import CorpusBuilder
from .corpus_formats.json_abstracts import read_json_abstracts
from .corpus_formats.text_file import TextFile
from .pubmed20k import PubMed20k
from .schema import SPLITS, Row


class _JsonAbstracts(CorpusBuilder):
    kind = "abstracts"
    split_files = {"test": "test.jsonl"}

    def read(self, path: Path) -> Iterable[Row]:
        return read_json_abstracts(TextFile.read(path), self.labels)


class RaaMove(_JsonAbstracts):
    corpus_name = "raamove"
    description = "Abstracts in engineering and AI, labelled by the corpus's authors, in an unpublished split."
    citation = "ljk1228/RAAMove."
    terms = "CC BY 4.0"
    labels = ("background", "gap", "purpose", "method", "result", "conclusion", "contribution", "implication")
    split_files = {split: f"{split}.jsonl" for split in SPLITS}


class Coda19(_JsonAbstracts):
    corpus_name = "coda19"
    description = (
        "The commercial-use papers of CODA-19's development split, labelled by crowd workers, for testing only."
    )
    citation = "CODA-19, in the copy of Pei-720/CODA-19."
    terms = "None stated."
    labels = ("background", "purpose", "method", "finding", "other")


class PubMed20kSample(_JsonAbstracts):
    corpus_name = "pubmed20k_sample"
    description = "500 of PubMed20k's training abstracts, with digits as @, for testing only. It is not the test split."
    citation = "PubMed 20k RCT, in the copy of naveenjafer/sequential-sentence-classification."
    terms = PubMed20k.terms
    labels = PubMed20k.labels


MORE_ABSTRACTS = (RaaMove, Coda19, PubMed20kSample)
