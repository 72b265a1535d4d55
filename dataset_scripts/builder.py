"""The base of every corpus builder."""

import hashlib
import os
import pathlib
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, ClassVar

import datasets

from .download import Source, download, git_blob_id
from .schema import CorpusError, Kind, Row, corpus_features, labels_in


class CorpusBuilder(datasets.GeneratorBasedBuilder):
    """Reads a corpus from `data_dir`, or else from its pinned source.

    The cache is keyed on the files' content, so a changed file is never served stale.
    """

    # Raise it whenever a reader's output changes: it is part of the cache's key.
    VERSION = datasets.Version("1.3.0")

    corpus_name: ClassVar[str]
    kind: ClassVar[Kind]
    description: ClassVar[str]
    citation: ClassVar[str] = ""
    terms: ClassVar[str]
    # Empty where the labels are whichever the files hold.
    labels: ClassVar[tuple[str, ...]] = ()
    source: ClassVar[Source | None] = None
    # The file that holds each split, for a corpus with one file a split.
    split_files: ClassVar[dict[str, str]]

    def __init__(
        self,
        data_dir: str | os.PathLike[str] | None = None,
        cache_dir: str | os.PathLike[str] | None = None,
        config_name: str | None = None,
        **kwargs: Any,
    ) -> None:
        self.variant = config_name
        self.files = (
            self._download(cache_dir) if data_dir is None else self.find_files(pathlib.Path(data_dir).expanduser())
        )
        content = " ".join([str(self.VERSION), *(f"{path.name}:{git_blob_id(path)}" for path in self.files)])
        super().__init__(
            cache_dir=None if cache_dir is None else str(cache_dir),
            dataset_name=self.corpus_name,
            config_name=config_name,
            config_id=f"{config_name or 'default'}-{hashlib.sha256(content.encode()).hexdigest()[:16]}",
            **kwargs,
        )

    def read(self, path: pathlib.Path) -> Iterable[Row]:
        """The records of one split's file."""
        raise NotImplementedError

    def read_splits(self) -> dict[str, Iterable[Row]]:
        return {split: self.read(path) for split, path in zip(self.split_files, self.files, strict=True)}

    def file_names(self) -> list[str]:
        return list(self.split_files.values())

    def find_files(self, folder: pathlib.Path) -> list[pathlib.Path]:
        """Each of `file_names()` in `folder`, gzipped or not."""
        paths = []
        for name in self.file_names():
            found = [path for path in (folder / name, folder / f"{name}.gz") if path.is_file()]
            if not found:
                raise CorpusError(f"{folder} has no {name}. {self.corpus_name} needs {', '.join(self.file_names())}.")
            paths.append(found[0])
        return paths

    def extra_features(self) -> dict[str, Any]:
        return {}

    def _download(self, cache_dir: str | os.PathLike[str] | None) -> list[pathlib.Path]:
        if self.source is None:
            raise CorpusError(
                f"{self.corpus_name} has no public download. "
                f"Pass a folder with {', '.join(self.file_names())} as data_dir."
            )
        return download(
            self.source, pathlib.Path(cache_dir or datasets.config.HF_DATASETS_CACHE, "rubricate-downloads")
        )

    @cached_property
    def _records(self) -> dict[str, list[Row]]:
        splits = {split: list(records) for split, records in self.read_splits().items()}
        for split, records in splits.items():
            if not records:
                raise CorpusError(f"The {split} split of {self.corpus_name} in {self.files[0].parent} is empty.")
        return splits

    def _info(self) -> datasets.DatasetInfo:
        labels = self.labels or labels_in(record for records in self._records.values() for record in records)
        return datasets.DatasetInfo(
            description=self.description,
            citation=self.citation,
            license=self.terms,
            homepage=f"https://github.com/{self.source.repository}" if self.source else "",
            features=datasets.Features({**corpus_features(self.kind, labels), **self.extra_features()}),
        )

    def _split_generators(self, dl_manager: Any) -> list[datasets.SplitGenerator]:
        # Reading here lets a CorpusError through, which `datasets` would wrap during generation.
        return [datasets.SplitGenerator(name=split, gen_kwargs={"split": split}) for split in self._records]

    def _generate_examples(self, split: str) -> Iterator[tuple[int, Row]]:
        yield from enumerate(self._records[split])
