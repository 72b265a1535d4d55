"""Chemical: one file of sentences, one of labels, and one of each abstract's sentence count."""

from collections.abc import Collection

from ..schema import Row
from .rows import checked_label, group_sentences
from .text_file import TextFile


def read_parallel_files(
    sentence_file: TextFile, label_file: TextFile, count_file: TextFile, known_labels: Collection[str] = ()
) -> list[Row]:
    sentences = list(sentence_file.lines())
    labels = [checked_label(label_file.place(number), label, known_labels) for number, label in label_file.lines()]
    if len(labels) != len(sentences):
        raise label_file.error(
            min(len(labels), len(sentences)) + 1,
            f"{len(labels)} labels, but {sentence_file.name} has {len(sentences)} sentences.",
        )
    ids: list[str] = []
    number = 1
    for number, count in count_file.lines():
        if not count.strip().isdecimal() or not 0 < int(count) <= len(sentences) - len(ids):
            raise count_file.error(number, f"expected a count from 1 to {len(sentences) - len(ids)}, found {count!r}.")
        ids.extend([f"{count_file.stem}-{number}"] * int(count))
    if len(ids) != len(sentences):
        raise count_file.error(number, f"the counts add up to {len(ids)}, but there are {len(sentences)} sentences.")
    return group_sentences(
        (sentence_file.place(number), id_, sentence, label)
        for (number, sentence), id_, label in zip(sentences, ids, labels, strict=True)
    )
