"""Write a corpus as Parquet with a dataset card, for plain `datasets.load_dataset` and the Hub."""

import os
import re
from pathlib import Path
from typing import Any

from datasets import DatasetDict
from huggingface_hub import DatasetCardData, HfApi

from rubricate_core.atomic_files import replacing

from .download import git_blob_id
from .schema import CorpusError, corpus_kind, label_names

FORMAT_VERSION = 1

_COLUMNS = {
    "abstracts": "`id`, `sentences`, and `labels` with one label a sentence.",
    "articles": "`id`, `title`, `text`, and `sections` with `start`, `end`, `heading` and `label`.",
}
_HUB_LICENSES = {"Apache-2.0": "apache-2.0", "CC BY-SA 3.0": "cc-by-sa-3.0", "CC BY-SA": "cc", "CC BY 4.0": "cc-by-4.0"}
_LONGEST_NAME = 40


def hub_license(terms: str) -> dict[str, Any]:
    """A card's `license` for a corpus's terms, and the `license_name` that the Hub wants with `other`."""
    if terms in _HUB_LICENSES or not terms:
        return {"license": _HUB_LICENSES.get(terms, "unknown")}
    name = re.sub(r"[^a-z0-9.]+", "-", terms.lower()).strip("-.")
    return {"license": "other", "license_name": name if 0 < len(name) <= _LONGEST_NAME else "terms-of-the-data"}


def export_corpus(corpus: DatasetDict, output_dir: str | os.PathLike[str], name: str = "corpus") -> Path:
    """Write `README.md` and `data/<split>.parquet`. The folder appears whole or not at all."""
    folder = Path(output_dir).resolve()
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise CorpusError(f"{output_dir} exists and is not an empty folder. Choose another.")
    with replacing(folder) as staging:
        (staging / "data").mkdir(parents=True)
        for split, dataset in corpus.items():
            dataset.to_parquet(staging / "data" / f"{split}.parquet")
        content = " ".join(git_blob_id(path)[:12] for path in sorted(staging.glob("data/*")))
        (staging / "README.md").write_text(_dataset_card(corpus, name, content), encoding="utf-8")
    return folder


def push_exported_corpus(folder: Path, repo_id: str, *, private: bool = True) -> None:
    api = HfApi()
    try:
        repo_id = api.create_repo(repo_id, repo_type="dataset", private=private, exist_ok=True).repo_id
        api.upload_folder(repo_id=repo_id, repo_type="dataset", folder_path=folder)
    except Exception as error:  # the Hub client's errors share no base class across its versions
        raise CorpusError(f"The corpus is complete in {folder}, but pushing it to {repo_id} failed: {error}") from error


def _dataset_card(corpus: DatasetDict, name: str, content: str) -> str:
    first = next(iter(corpus.values()))
    info = first.info
    data_files = [{"split": str(split), "path": f"data/{split}.parquet"} for split in corpus]
    metadata = DatasetCardData(
        pretty_name=name,
        **hub_license(info.license),
        task_categories=["text-classification"],
        tags=["rubricate"],
        # `datasets` caches a local folder by its name and this entry alone, so the entry must change with the data.
        configs=[{"config_name": "default", "data_files": data_files, "description": f"Content {content}"}],
        rubricate_format_version=FORMAT_VERSION,
    )
    sizes = "\n".join(f"| {split} | {len(dataset):,} |" for split, dataset in corpus.items())
    paragraphs = [
        f"---\n{metadata.to_yaml()}\n---",
        f"# {name}",
        info.description,
        f"| Split | Documents |\n|---|---|\n{sizes}",
        f"Columns: {_COLUMNS[corpus_kind(first)]}",
        f"Labels: {', '.join(label_names(first)) or 'none; the headings are the supervision'}.",
        info.citation and f"## Credit\n\n{info.citation} {info.homepage}".rstrip(),
        f"## Terms\n\n{info.license or 'Not stated.'}",
    ]
    return "\n\n".join(filter(None, paragraphs)) + "\n"
