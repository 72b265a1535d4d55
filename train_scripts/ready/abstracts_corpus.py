"""The training corpus of the ready INTENT models: several under one set of labels, made to look like exports."""

import random
import re
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

from datasets import Dataset, DatasetDict, List

from dataset_scripts.schema import SPLITS, corpus_features
from train_scripts.corpora.splits import Split, accepted_labels

from .back_matter import back_matter, opens_back_matter
from .foreign_headings import FOREIGN_HEADINGS

LABELS = ["background", "objective", "methods", "results", "conclusions", "other"]
# A sentence, and the labels that would be right for it.
Sentence = tuple[str, list[str]]

_FINDING = ["results", "conclusions"]
# A corpus's labels that are not ours by name.
_ROLES = {
    "csabstruct": {"method": ["methods"], "result": _FINDING},
    "coda19": {"purpose": ["objective"], "method": ["methods"], "finding": _FINDING},
    "raamove": {
        "gap": ["background"],
        "purpose": ["objective"],
        "method": ["methods"],
        "result": ["results"],
        "conclusion": ["conclusions"],
        "implication": ["conclusions"],
        "contribution": _FINDING,
    },
}
_NUMBER, _MARK = re.compile(r"\d+(?:[.,]\d+)*"), re.compile(r"[(),;:%=<>]|\.$")
_HEADED_SHARE = 0.2
_HEADINGS = {
    "background": ("Background", "Background", "Introduction", "Context", "Importance", "Rationale"),
    "objective": ("Objective", "Objectives", "Aim", "Aims", "Purpose", "Goal"),
    "methods": ("Methods", "Methods", "Method", "Materials and methods", "Design", "Study design", "Methodology"),
    "results": ("Results", "Results", "Findings", "Main results"),
    "conclusions": ("Conclusions", "Conclusion", "Conclusions", "Interpretation", "Discussion", "Significance"),
}
_LATER_METHOD_HEADINGS = ("Setting", "Participants", "Patients", "Interventions", "Main outcome measures")


def under_our_labels(corpus: str, split: Split) -> Split:
    """Each sentence accepts those of `LABELS` that its corpus's label covers."""
    return Split([_row(row["id"], _sentences(corpus, row, split.labels)) for row in split.rows], LABELS)


def joined_corpus(
    corpora: Sequence[tuple[str, Mapping[str, Split]]],
    seed: int,
    least_confidence: float = 0.0,
    masked_share: float = 0.0,
    terse_share: float = 0.0,
    foreign_share: float = 0.0,
) -> DatasetDict:
    """Only the training split gets inline headings and back matter, and loses its labels of low confidence.

    `masked_share` of its abstracts are written as research corpora often are: tokenised, and with `@` for numbers.
    `terse_share` come again, cut down to a few sentences, and `foreign_share` with headings in other languages.
    """
    generator = random.Random(seed)
    features = corpus_features("abstracts", LABELS)
    features["accepted_labels"] = List(features["labels"])
    joined = DatasetDict()
    for name in SPLITS:
        rows = []
        for corpus, splits in corpora:
            for row in splits[name].rows:
                sentences = _relabel_back_matter(_sentences(corpus, row, splits[name].labels))
                if name == "train":
                    sentences = _as_exported(_without_doubtful(sentences, row, least_confidence), generator)
                    if masked_share and generator.random() < masked_share:
                        sentences = [(_MARK.sub(r" \g<0> ", _NUMBER.sub("@", text)), own) for text, own in sentences]
                rows.append(_row(row["id"], sentences))
                for share, change in ((terse_share, cut_down), (foreign_share, with_foreign_headings)):
                    if name == "train" and share and generator.random() < share:
                        own = _relabel_back_matter(_sentences(corpus, row, splits[name].labels))
                        rows.append(_row(row["id"], change(_without_doubtful(own, row, least_confidence), generator)))
        joined[name] = Dataset.from_list(rows, features=features)
    return joined


def with_headings(sentences: list[Sentence], generator: random.Random) -> list[Sentence]:
    """Each run of one label opens with a heading, in one of the ways in which exports write them."""
    form = generator.choice(["{}:", "{}:", "{}:", "{}:", "{}", "{}.", "{} -"])
    in_capitals = generator.random() < 0.5
    headed: list[Sentence] = []
    for label, run in groupby(sentences, key=lambda sentence: sentence[1][0]):
        for position, (text, labels) in enumerate(run):
            choices = _HEADINGS.get(label, ()) if position == 0 else ()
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


def cut_down(sentences: list[Any], generator: random.Random, most: int = 3) -> list[Any]:
    """The first few, or as many from anywhere."""
    count = min(generator.randint(1, most), len(sentences))
    kept = range(count) if generator.random() < 0.25 else sorted(generator.sample(range(len(sentences)), count))
    return [sentences[index] for index in kept]


def with_foreign_headings(sentences: list[Sentence], generator: random.Random) -> list[Sentence]:
    """The text is shuffled among its sentences at times, so that only the headings tell their roles."""
    language, headed = generator.choice(FOREIGN_HEADINGS), list[Sentence]()
    is_wide = any("\u3000" < letter < "\ua000" for letter in language[0])
    form = generator.choice(["{}：", "{}:", "{} ", "【{}】", "[{}]"] if is_wide else ["{}: ", "{}: ", "{} : ", "{}. "])
    texts = [text for text, _ in sentences]
    if is_shuffled := generator.random() < 0.3:
        generator.shuffle(texts)
    for label, run in groupby(zip(texts, sentences, strict=True), key=lambda pair: pair[1][1][0]):
        (text, (_, labels)), *others = run
        if label != "other" and len(labels) <= len(_FINDING):
            text = form.format(generator.choice(language[LABELS.index(label)].split("|"))) + text
            labels = [label]
        headed += [(text, labels), *([] if is_shuffled else [own for _, own in others])]
    if generator.random() < 0.3:
        words = generator.choices(texts[0].split(), k=4)
        headed.append((form.format(generator.choice(language[-1].split("|"))) + "; ".join(words), ["other"]))
    return headed


def _sentences(corpus: str, row: dict[str, Any], own_labels: list[str]) -> list[Sentence]:
    roles = [_ROLES.get(corpus, {}).get(label.lower(), [label.lower()]) for label in own_labels]
    accepted = ([role for id_ in ids for role in roles[id_]] for ids in accepted_labels(row))
    return list(zip(row["sentences"], accepted, strict=True))


def _relabel_back_matter(sentences: list[Sentence]) -> list[Sentence]:
    """Whatever follows the last heading has that heading's label in a corpus, even a line of keywords."""
    for index, (text, labels) in enumerate(sentences):
        if "conclusions" in labels and opens_back_matter(text):
            rest = [(later, ["other"] if "conclusions" in own else own) for later, own in sentences[index:]]
            return [*sentences[:index], *rest]
    return sentences


def _without_doubtful(sentences: list[Sentence], row: dict[str, Any], least_confidence: float) -> list[Sentence]:
    """A doubtful sentence accepts every label, so it teaches none."""
    confidences = row.get("confidences") or [1.0] * len(sentences)
    return [
        (text, labels if confidence >= least_confidence else list(dict.fromkeys(labels + LABELS)))
        for (text, labels), confidence in zip(sentences, confidences, strict=True)
    ]


def _as_exported(sentences: list[Sentence], generator: random.Random) -> list[Sentence]:
    after = back_matter(" ".join(text for text, _ in sentences), generator)
    if generator.random() < _HEADED_SHARE:
        sentences = with_headings(sentences, generator)
    return [*sentences, *((text, ["other"]) for text in after)]


def _row(id_: str, sentences: list[Sentence]) -> dict[str, Any]:
    accepted = [[LABELS.index(label) for label in labels] for _, labels in sentences]
    return {
        "id": id_,
        "sentences": [text for text, _ in sentences],
        "labels": [ids[0] for ids in accepted],
        "accepted_labels": accepted,
    }
