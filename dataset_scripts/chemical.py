"""The Chemical corpus."""

from collections.abc import Iterable

from .builder import CorpusBuilder
from .corpus_formats.parallel_files import read_parallel_files
from .corpus_formats.text_file import TextFile
from .download import Source
from .schema import Row
from .splits import paper_split

# The split that checkpoints of versions 1 and 2 were trained on.
WITH_REPEATS = "with_repeats"


class Chemical(CorpusBuilder):
    corpus_name = "chemical"
    kind = "abstracts"
    description = (
        "965 abstracts on chemical risk, as the INTENT authors published them: without stop words or punctuation. "
        "It has no splits of its own, so it always gets the 60/20/20 split. "
        "Some abstracts come twice, and training leaves out those that are held out too."
    )
    citation = (
        "Pham and Le, Pre-Trained Language Models with Topic Attention for Supervised Document Structure Learning."
    )
    terms = "None stated."
    labels = ("Background", "Objective", "Method", "Result", "Conclusion", "Related-work", "Future-work")
    source = Source(
        "dangpnh2/INTENT_github",
        "a1830a3cde8c44b084dc58b4c6d9a3824f13a57d",
        {
            "data/chemical/chemical.text": "becacf0ce466027f16b524a57a1e218e66bfe725",
            "data/chemical/chemical.strlabel": "f917c54fa5d6b2ce366a0e398ca83ff6e8297db4",
            "data/chemical/chemical.meta": "5ee59c336d746a1c9a78cd355fca8493180c91fc",
        },
    )

    def file_names(self) -> list[str]:
        return ["chemical.text", "chemical.strlabel", "chemical.meta"]

    def read_splits(self) -> dict[str, Iterable[Row]]:
        sentences, labels, counts = (TextFile.read(path) for path in self.files)
        records = read_parallel_files(sentences, labels, counts, self.labels)
        splits = {split: [records[index] for index in own] for split, own in paper_split(len(records)).items()}
        if self.variant != WITH_REPEATS:
            held_out = {_letters(row) for row in (*splits["validation"], *splits["test"])}
            splits["train"] = [row for row in splits["train"] if _letters(row) not in held_out]
        return dict(splits)


def _letters(row: Row) -> str:
    return "".join(filter(str.isalpha, "".join(row["sentences"]).casefold()))
