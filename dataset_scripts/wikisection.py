"""WikiSection's four configurations, and its stand-ins."""

import pathlib
from collections.abc import Iterable
from typing import Any

import datasets

from .builder import CorpusBuilder
from .corpus_formats.text_file import TextFile, read_archive
from .corpus_formats.wikisection_json import read_wikisection_json
from .download import Source
from .schema import SPLITS, CorpusError, Row

_ARCHIVE = "wikisection_dataset_json.tar.gz"
CONFIGURATIONS = ("en_disease", "en_city", "de_disease", "de_city")


class WikiSection(CorpusBuilder):
    """`data_dir` holds the authors' archive, or one configuration's three files unpacked from it."""

    BUILDER_CONFIGS = [datasets.BuilderConfig(name=name, version=CorpusBuilder.VERSION) for name in CONFIGURATIONS]

    corpus_name = "wikisection"
    kind = "articles"
    description = "Wikipedia articles on diseases or cities, in English or German, with a topic for each section."
    citation = (
        "Arnold, Schneider, Cudré-Mauroux, Gers and Löser, SECTOR: A Neural Model for Coherent Topic "
        "Segmentation and Classification, TACL 2019."
    )
    terms = "CC BY-SA 3.0"
    source = Source(
        "sebastianarnold/WikiSection",
        "9d1bd55da4bc2dc985b5f4493e8214caa86100b8",
        {_ARCHIVE: "f6df15164a401e9f507a7e5ce0d759cd7afa86da"},
    )

    def __init__(self, config_name: str | None = None, **kwargs: Any) -> None:
        if config_name not in CONFIGURATIONS:
            raise CorpusError(f"WikiSection's config_name is one of {', '.join(CONFIGURATIONS)}; got {config_name!r}.")
        super().__init__(config_name=config_name, **kwargs)

    def file_names(self) -> list[str]:
        return [f"wikisection_{self.variant}_{split}.json" for split in SPLITS]

    def find_files(self, folder: pathlib.Path) -> list[pathlib.Path]:
        try:
            return super().find_files(folder)
        except CorpusError as error:
            if (folder / _ARCHIVE).is_file():
                return [folder / _ARCHIVE]
            raise CorpusError(f"{error} {_ARCHIVE} would do instead.") from None

    def read_splits(self) -> dict[str, Iterable[Row]]:
        if len(self.files) == len(SPLITS):
            files = [TextFile.read(path) for path in self.files]
        else:
            members = {f"{file.stem}.json": file for file in read_archive(self.files[0], f"wikisection_{self.variant}")}
            if missing := [name for name in self.file_names() if name not in members]:
                raise CorpusError(f"{self.files[0]} has no {', '.join(missing)}.")
            files = [members[name] for name in self.file_names()]
        return {split: read_wikisection_json(file) for split, file in zip(SPLITS, files, strict=True)}


class _StandIn(CorpusBuilder):
    kind = "articles"
    citation = "Wikipedia's authors; pages from nishkakar/20n-classifier."
    terms = "CC BY-SA"
    split_files = {split: f"{split}.json" for split in SPLITS}

    def read(self, path: pathlib.Path) -> Iterable[Row]:
        return read_wikisection_json(TextFile.read(path))


class WikiDisease(_StandIn):
    corpus_name = "wiki_disease"
    description = (
        "An unpublished stand-in for WikiSection en_disease: 2015 Wikipedia pages, "
        "whose headings are mapped to its 27 topics by model-written rules."
    )


class WikiGeneral(_StandIn):
    corpus_name = "wiki_general"
    description = "An unpublished sample of 2015 Wikipedia pages on any subject, with headings and no topic labels."


class WikiGerman(_StandIn):
    corpus_name = "wiki_german"
    description = "An unpublished stand-in for WikiSection's German half, with headings and no topic labels."
    citation = "German Wikipedia's authors; pages from dennlinger/klexikon."
