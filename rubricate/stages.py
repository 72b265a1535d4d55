"""The stages that a saved model lacks, each loaded when it is first needed."""

import logging
import os
from collections.abc import Mapping
from functools import cache
from typing import Any

from rubricate_core.reading.docling import docling_record
from rubricate_core.reading.paths import read_path
from rubricate_core.ready.manifests import SourceError
from rubricate_core.ready.sources import HubOptions
from rubricate_core.task import Stages

logger = logging.getLogger(__package__)


class InstalledStages(Stages):
    """`hub_options` go to every download that a stage needs."""

    def __init__(self, hub_options: Mapping[str, Any]) -> None:
        self.hub_options = HubOptions.among(hub_options)

    def read_path(self, path: os.PathLike[str], full_text: bool) -> Any:
        return read_path(path, full_text)

    def read_docling(self, exported: dict[str, Any]) -> Any:
        return docling_record(exported)

    def match_labels(self, outline: Any, chances: Any, labels: Mapping[str, str]) -> Any:
        from rubricate_core.matching.meanings import meanings
        from rubricate_core.matching.named_sections import label_probabilities

        return label_probabilities(meanings(self.hub_options), outline, chances, labels)

    def title_writer(self, is_required: bool) -> Any:
        return _title_writer(self.hub_options, os.getpid())

    def language_model(self, llm: Any) -> Any:
        from .language_model.questions import LanguageModel

        return LanguageModel.of(llm)

    def finder(self, config: dict[str, Any], tensors: Mapping[str, Any]) -> Any:
        from rubricate_core.matching.probe import Probe

        from .finding import Finder

        return Finder(self, self.hub_options, Probe.stored(config, tensors))


@cache
def _title_writer(hub: HubOptions, _process: int) -> Any:
    from rubricate_core.matching.meanings import meanings
    from rubricate_core.runtime.title_drafts import TitleDrafter
    from rubricate_core.runtime.workers import usable_cores
    from rubricate_core.titles.written_titles import TitleWriter

    try:
        writer = TitleWriter(TitleDrafter(hub, usable_cores()), meanings(hub).english_vectors)
        writer.vectors(["title"])  # its encoder may be out of reach too
        return writer
    except SourceError as error:
        logger.warning(
            "The titles are phrases from the text, since the model that writes them is not at hand. %s", error
        )
        return None
