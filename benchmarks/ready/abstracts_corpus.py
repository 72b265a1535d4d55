"""The training corpus of `abstracts`: two corpora under one set of labels, and made to look like exports."""

import random
from collections.abc import Mapping
from itertools import groupby
from typing import Any

from datasets import Dataset, DatasetDict, List

from dataset_scripts.schema import corpus_features
from modeling_common import split_sentences
from train_scripts.corpora.splits import Split

LABELS = ["background", "objective", "methods", "results", "conclusions", "other"]
# A sentence, and the labels that would be right for it.
Sentence = tuple[str, list[str]]

_CSABSTRUCT_LABELS = {"method": ["methods"], "result": ["results", "conclusions"]}
_HEADED_SHARE, _NOTICE_SHARE = 0.2, 0.2
_HEADINGS = {
    "background": ("Background", "Background", "Introduction", "Context", "Importance", "Rationale"),
    "objective": ("Objective", "Objectives", "Aim", "Aims", "Purpose", "Goal"),
    "methods": ("Methods", "Methods", "Method", "Materials and methods", "Design", "Study design", "Methodology"),
    "results": ("Results", "Results", "Findings", "Main results"),
    "conclusions": ("Conclusions", "Conclusion", "Conclusions", "Interpretation", "Discussion", "Significance"),
}
_LATER_METHOD_HEADINGS = ("Setting", "Participants", "Patients", "Interventions", "Main outcome measures")
_HOLDERS = (
    *("Elsevier Ltd", "Elsevier B.V", "Elsevier Inc", "John Wiley & Sons, Ltd", "Wiley Periodicals, Inc", "IEEE"),
    *("Springer Nature Switzerland AG", "Springer Science+Business Media, LLC", "The Author(s)", "The Authors", "ACM"),
    *("Informa UK Limited, trading as Taylor & Francis Group", "American Chemical Society", "SAGE Publications"),
    *("Oxford University Press", "the European Society of Cardiology", "S. Karger AG, Basel", "Okafor et al"),
    *("BMJ Publishing Group Ltd", "Emerald Publishing Limited", "Lippincott Williams & Wilkins", "Lindqvist and Rao"),
)
_NOTICES = (
    *("© {year} {holder}.", "© {year}, {holder}.", "© {holder} {year}.", "(C) {year} {holder}."),
    *("Copyright © {year} {holder}.", "Copyright (c) {year} by {holder}.", "Copyright {year} {holder}."),
    *("© {year} Published by {holder}.", "This article is protected by copyright."),
    "(PsycInfo Database Record (c) {year} APA, all rights reserved).",
)
_AFTER_NOTICES = (
    *("", "", "", "All rights reserved.", "All rights reserved.", "Published by {holder}."),
    *("Published by {holder}. All rights reserved.", "Licensee MDPI, Basel, Switzerland."),
    "This is an open access article under the CC BY license.",
    "No commercial re-use. See rights and permissions.",
)


def joined_corpus(corpora: list[Mapping[str, Split]], seed: int, least_confidence: float = 0.0) -> DatasetDict:
    """Only the training split gets inline headings and copyright lines, and loses its labels of low confidence."""
    generator = random.Random(seed)
    features = corpus_features("abstracts", LABELS)
    features["accepted_labels"] = List(features["labels"])
    joined = DatasetDict()
    for name in ("train", "validation", "test"):
        records = []
        for split in (corpus[name] for corpus in corpora):
            for row in split.rows:
                sentences = _under_our_labels(row, split, least_confidence if name == "train" else 0.0)
                if name == "train" and generator.random() < _HEADED_SHARE:
                    sentences = with_headings(sentences, generator)
                if name == "train" and generator.random() < _NOTICE_SHARE:
                    sentences += copyright_notice(generator)
                records.append(features.encode_example(_record(row["id"], sentences)))
        joined[name] = Dataset.from_list(records, features=features)
    return joined


def with_headings(sentences: list[Sentence], generator: random.Random) -> list[Sentence]:
    """Each run of one label opens with a heading, in one of the ways in which exports write them."""
    form = generator.choice(["{}:", "{}:", "{}:", "{}:", "{}", "{}.", "{} -"])
    in_capitals = generator.random() < 0.5
    headed: list[Sentence] = []
    for labels, run in groupby(sentences, key=lambda sentence: sentence[1]):
        for position, (text, _) in enumerate(run):
            choices = _HEADINGS.get(labels[0], ()) if position == 0 else ()
            if position and labels == ["methods"] and generator.random() < 0.1:
                choices = _LATER_METHOD_HEADINGS
            if choices:
                heading = generator.choice(choices)
                heading = form.format(heading.upper() if in_capitals else heading)
                if heading.endswith("."):  # the splitter makes it a sentence of its own
                    headed.append((heading, labels))
                else:
                    text = f"{heading} {text}"
            headed.append((text, labels))
    return headed


def copyright_notice(generator: random.Random) -> list[Sentence]:
    template = f"{generator.choice(_NOTICES)} {generator.choice(_AFTER_NOTICES)}"
    text = template.format(year=generator.randint(1990, 2030), holder=generator.choice(_HOLDERS))
    return [(text[span.start : span.end], ["other"]) for span in split_sentences(text)]


def _under_our_labels(row: dict[str, Any], split: Split, least_confidence: float) -> list[Sentence]:
    """A doubtful sentence accepts every label, so it teaches none."""
    sentences = []
    confidences = row.get("confidences") or [1.0] * len(row["labels"])
    for text, id_, confidence in zip(row["sentences"], row["labels"], confidences, strict=True):
        name = split.labels[id_].lower()
        labels = _CSABSTRUCT_LABELS.get(name, [name])
        sentences.append((text, labels if confidence >= least_confidence else list(dict.fromkeys(labels + LABELS))))
    return sentences


def _record(id_: str, sentences: list[Sentence]) -> dict[str, Any]:
    return {
        "id": id_,
        "sentences": [text for text, _ in sentences],
        "labels": [labels[0] for _, labels in sentences],
        "accepted_labels": [labels for _, labels in sentences],
    }
