"""The BioRC800 corpus, for testing only."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from datasets import ClassLabel, List

from .builder import CorpusBuilder
from .corpus_formats.json_abstracts import read_multi_label_abstracts
from .corpus_formats.text_file import TextFile
from .schema import Row


class BioRC800(CorpusBuilder):
    corpus_name = "biorc800"
    kind = "abstracts"
    description = (
        "BioRC800's development file, used as a test set: biomedical abstracts, most of them unstructured. "
        "A prediction is right if it is among a sentence's `accepted_labels`."
    )
    citation = "ScienceNLP-Lab/LLM-SSC, labelled by its authors."
    terms = "None stated."
    labels = ("BACKGROUND", "OBJECTIVE", "METHODS", "RESULTS", "CONCLUSIONS", "OTHER")
    split_files = {"test": "dev.jsonl"}

    def extra_features(self) -> dict[str, Any]:
        return {"accepted_labels": List(List(ClassLabel(names=list(self.labels))))}

    def read(self, path: Path) -> Iterable[Row]:
        return read_multi_label_abstracts(TextFile.read(path), self.labels)
