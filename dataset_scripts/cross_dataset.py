"""The four test sets on which SECTOR's authors tried a model trained elsewhere.

Each has a `sentences` column with its own lines, which are the units of scoring.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from datasets import List, Value

from .builder import CorpusBuilder
from .corpus_formats.segment_titles import read_segment_titles
from .corpus_formats.separated_lines import read_separated_lines
from .corpus_formats.text_file import read_archive
from .schema import CorpusError, Row


class _LineCorpus(CorpusBuilder):
    kind = "articles"
    terms = "See the source."

    def extra_features(self) -> dict[str, Any]:
        return {"sentences": List(Value("string"))}


class _SeparatedLines(_LineCorpus):
    def read(self, path: Path) -> Iterable[Row]:
        return map(read_separated_lines, sorted(read_archive(path), key=lambda file: file.name))


class _SegmentTitles(_LineCorpus):
    citation = "Chen et al. (2009), in the copy of gguex/SemSim_AutoCor."

    def read(self, path: Path) -> Iterable[Row]:
        files = {file.name.rpartition(".")[2]: file for file in read_archive(path)}
        if not {"text", "segmenttitles"} <= set(files):
            raise CorpusError(f"{path} must hold a .text file and a .segmenttitles file.")
        return read_segment_titles(files["text"], files["segmenttitles"])


class Wiki50(_SeparatedLines):
    corpus_name = "wiki50"
    description = "50 Wikipedia articles, a line a sentence."
    citation = "Koshorek et al. (2018), in the copy of MaiRodrigues/SpokenNLP."
    split_files = {"test": "wiki_test_50.tar.bz2"}


class Clinical(_SeparatedLines):
    corpus_name = "clinical"
    description = "227 chapters of a medical textbook, a line a sentence, without headings."
    citation = "Eisenstein and Barzilay (2008), jacobeisenstein/bayes-seg."
    split_files = {"test": "clinical.tar.gz"}


class Cities(_SegmentTitles):
    corpus_name = "cities"
    description = "100 Wikipedia articles on cities, a line a paragraph, in lower case and without punctuation."
    split_files = {"test": "cities.tar.gz"}


class Elements(_SegmentTitles):
    corpus_name = "elements"
    description = "118 Wikipedia articles on chemical elements, in the same form as Cities."
    split_files = {"test": "elements.tar.gz"}
