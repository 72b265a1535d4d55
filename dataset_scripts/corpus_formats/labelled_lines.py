"""PubMed20k and NICTA-PIBOSO: `###id`, then `label<TAB>sentence` on each line."""

from collections.abc import Collection, Iterator

from ..schema import Row
from .rows import checked_label, checked_sentence
from .text_file import TextFile


def read_labelled_lines(file: TextFile, known_labels: Collection[str] = ()) -> Iterator[Row]:
    documents: list[tuple[int, Row]] = []
    for number, line in file.lines():
        if line.startswith("###"):
            documents.append((number, {"id": line[3:].strip(), "sentences": [], "labels": []}))
        elif line.strip():
            label, tab, sentence = line.partition("\t")
            if not documents:
                raise file.error(number, "expected `###id` before the first sentence.")
            if not tab or (not known_labels and "\t" in sentence.strip()):
                raise file.error(number, "expected a label, a tab and a sentence, and no further column.")
            record = documents[-1][1]
            record["labels"].append(checked_label(file.place(number), label, known_labels))
            record["sentences"].append(checked_sentence(file.place(number), sentence))
    for number, record in documents:
        if not record["sentences"]:
            raise file.error(number, "the document has no sentences.")
        yield record
