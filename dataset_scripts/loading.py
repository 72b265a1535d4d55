"""`load_corpus`: any corpus, by name, path or Hub id."""

import os
import re
from pathlib import Path
from typing import Any

from datasets import DatasetDict

from .biorc800 import BioRC800
from .builder import CorpusBuilder
from .chemical import Chemical
from .cross_dataset import Cities, Clinical, Elements, Wiki50
from .csabstract import CSAbstract
from .csabstruct import CSAbstruct
from .genres import GENRES
from .more_abstracts import MORE_ABSTRACTS
from .nicta_piboso import NictaPiboso
from .pubmed20k import PmcRct, PubMed20k
from .schema import CorpusError
from .splits import fill_missing_splits, resplit_as_paper
from .user_corpus import load_hub_corpus, load_local_corpus
from .wikisection import CONFIGURATIONS, WikiDisease, WikiGeneral, WikiGerman, WikiSection

PathLike = str | os.PathLike[str]

_ABSTRACTS = (Chemical, NictaPiboso, CSAbstract, PubMed20k, PmcRct, CSAbstruct, BioRC800, *MORE_ABSTRACTS)
_ARTICLES = (WikiDisease, WikiGeneral, WikiGerman, *GENRES, Wiki50, Cities, Elements, Clinical)
BUILDERS: dict[str, type[CorpusBuilder]] = {
    **{builder.corpus_name: builder for builder in _ABSTRACTS},
    **{f"wikisection_{name}": WikiSection for name in CONFIGURATIONS},
    **{builder.corpus_name: builder for builder in _ARTICLES},
}

_HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_FILE_NAME = re.compile(r".*\.(jsonl?|ndjson|csv|tsv|txt|md|parquet|gz)", re.IGNORECASE)


def corpus_builder(name: str, data_dir: PathLike | None = None, cache_dir: PathLike | None = None) -> CorpusBuilder:
    """The `datasets` builder of a named corpus."""
    if name not in BUILDERS:
        raise CorpusError(f"Unknown corpus {name!r}. The names are: {', '.join(BUILDERS)}.")
    options: dict[str, Any] = {"data_dir": data_dir, "cache_dir": cache_dir}
    if BUILDERS[name] is WikiSection:
        options["config_name"] = name.removeprefix("wikisection_")
    return BUILDERS[name](**options)


def load_corpus(
    name: PathLike,
    data_dir: PathLike | None = None,
    splits: str = "official",
    *,
    seed: int = 42,
    cache_dir: PathLike | None = None,
    fill_splits: bool = True,
) -> DatasetDict:
    """Load a corpus as `train`, `validation` and `test`; a test-only corpus has just `test`.

    Args:
        name: A name in `BUILDERS`, a local file or folder, or a Hub dataset id.
        data_dir: The folder with a named corpus's files. Without it they are downloaded.
        splits: `official` keeps the corpus's own; `paper` cuts it anew, 60/20/20, always the same way.
        seed: Chooses the documents for splits that your own corpus lacks.
        cache_dir: In place of the `datasets` cache.
        fill_splits: If false, missing splits stay missing.
    """
    if splits not in ("official", "paper"):
        raise CorpusError(f"splits must be 'official' or 'paper'; got {splits!r}.")
    if isinstance(name, str) and name in BUILDERS:
        builder = corpus_builder(name, data_dir, cache_dir)
        builder.download_and_prepare()
        corpus = builder.as_dataset()
        if isinstance(builder, Chemical):  # already cut as in the paper
            return corpus
    elif data_dir is not None:
        raise CorpusError(f"data_dir goes with a named corpus, and {name} is none of: {', '.join(BUILDERS)}.")
    elif Path(name).expanduser().exists():
        corpus = load_local_corpus(Path(name).expanduser())
    elif isinstance(name, str) and _HUB_ID.fullmatch(name) and not _FILE_NAME.fullmatch(name):
        corpus = load_hub_corpus(name, None if cache_dir is None else Path(cache_dir))
    else:
        raise CorpusError(f"{name} is no file, folder or Hub id, and none of the named corpora: {', '.join(BUILDERS)}.")
    if splits == "paper":
        return resplit_as_paper(corpus)
    return fill_missing_splits(corpus, seed) if fill_splits else corpus
