"""Corpora of labelled sentences as JSON Lines, each under its own label names."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from datasets import ClassLabel, List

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


class OtherLanguages(_JsonAbstracts):
    corpus_name = "other_languages"
    description = (
        "Unpublished: structured abstracts in Spanish, Portuguese, French and Chinese, without their headings, which "
        "model-written rules map to five roles. An id starts with its language. It is not for training."
    )
    citation = "lcampillos/ct-ebm-sp-v3, ydli-ai/CSL, fyvo/WMT-Biomed-Test and rsn86/wmt-biomedical-test_set-pt_en."
    terms = "CC BY-NC-SA, Apache-2.0, or none stated."
    labels = ("background", "objective", "methods", "results", "conclusions")
    split_files = {split: f"{split}.jsonl" for split in ("validation", "test")}

    def extra_features(self) -> dict[str, Any]:
        return {"accepted_labels": List(List(ClassLabel(names=list(self.labels))))}

    def read(self, path: Path) -> Iterable[Row]:
        """Where an abstract has only one of the first two roles, either is right for it."""
        openings = self.labels[:2]
        for row in super().read(path):
            is_open = not set(openings) <= set(row["labels"])
            accepted = [
                [label, *({*openings} - {label} if is_open and label in openings else ())] for label in row["labels"]
            ]
            yield {**row, "accepted_labels": accepted}


class Veterans(_JsonAbstracts):
    corpus_name = "veterans"
    description = "Decisions on veterans' claims, labelled by the corpus's team, in an unpublished split."
    citation = "vernrwalker/VetClaims-JSON."
    terms = "MIT"
    split_files = RaaMove.split_files


class PeerReviews(_JsonAbstracts):
    corpus_name = "peer_reviews"
    description = "Referees' reports, labelled by the corpus's annotators."
    citation = "UKPLab/f1000rd."
    terms = "CC BY-SA 4.0"
    split_files = RaaMove.split_files


MORE_ABSTRACTS = (RaaMove, Coda19, PubMed20kSample, OtherLanguages, Veterans, PeerReviews)
