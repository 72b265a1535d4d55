"""The stages that a saved model lacks, each loaded when it is first needed."""

import os
from collections.abc import Mapping
from typing import Any

from rubricate_core.reading.docling import docling_record
from rubricate_core.reading.paths import read_path
from rubricate_core.ready.sources import HubOptions
from rubricate_core.task import Stages


class InstalledStages(Stages):
    """`hub_options` go to every download that a stage needs."""

    def __init__(self, hub_options: Mapping[str, Any]) -> None:
        self.hub_options = HubOptions.among(hub_options)

    def read_path(self, path: os.PathLike[str], full_text: bool) -> Any:
        return read_path(path, full_text)

    def read_docling(self, exported: dict[str, Any]) -> Any:
        return docling_record(exported)

    def name_sentences(self, *arguments: Any) -> Any:
        from rubricate_core.naming.meanings import meanings
        from rubricate_core.naming.named_sections import name_sentences

        return name_sentences(meanings(self.hub_options), *arguments)

    def title_writer(self) -> Any:
        from train_scripts.ready.title_writer import shipped_writer

        return shipped_writer(self.hub_options)
