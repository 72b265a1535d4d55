"""The CSAbstruct corpus, which is not CSAbstract."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from datasets import List, Value

from .builder import CorpusBuilder
from .corpus_formats.json_abstracts import read_json_abstracts
from .corpus_formats.text_file import TextFile
from .download import Source
from .schema import Row


class CSAbstruct(CorpusBuilder):
    corpus_name = "csabstruct"
    kind = "abstracts"
    description = (
        "2,189 computer science abstracts. Its label `result` covers conclusions too. "
        "`confidences` has its annotators' agreement on each label."
    )
    citation = "Cohan et al. (2019), allenai/sequential_sentence_classification."
    terms = "Apache-2.0"
    labels = ("background", "objective", "method", "result", "other")
    split_files = {"train": "train.jsonl", "validation": "dev.jsonl", "test": "test.jsonl"}
    source = Source(
        "allenai/sequential_sentence_classification",
        "cf5ad6c663550dd8203f148cd703768d9ee86ff4",
        {
            "data/CSAbstruct/train.jsonl": "5c64623b40f45143d84652c3e1c24c9cb07cd27c",
            "data/CSAbstruct/dev.jsonl": "63241a2a58894929917bf7b1c47390e8c7925c13",
            "data/CSAbstruct/test.jsonl": "043fae1411ed1319f752b6ce5d59428c370ed24d",
        },
    )

    def extra_features(self) -> dict[str, Any]:
        return {"confidences": List(Value("float64"))}

    def read(self, path: Path) -> Iterable[Row]:
        file = TextFile.read(path)
        for record, (_, row) in zip(read_json_abstracts(file, self.labels), file.json_objects(), strict=True):
            yield {**record, "confidences": row.get("confs")}
