"""Fetch a corpus file from its pinned commit, check its hash, and keep it."""

import hashlib
import os
import shutil
import urllib.request
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path, PurePosixPath

from rubricate_core.atomic_files import replacing

from .schema import CorpusError

MIRROR_VARIABLE = "RUBRICATE_CORPUS_MIRROR"
_GITHUB = "https://raw.githubusercontent.com"
_TIMEOUT_SECONDS = 60


@dataclass(frozen=True)
class Source:
    """Files in a GitHub repository at one commit: their paths, with their git blob ids."""

    repository: str
    commit: str
    blob_ids: dict[str, str]

    def url(self, path: str) -> str:
        return f"{os.environ.get(MIRROR_VARIABLE, _GITHUB).rstrip('/')}/{self.repository}/{self.commit}/{path}"


def git_blob_id(path: Path) -> str:
    digest = hashlib.sha1(f"blob {path.stat().st_size}\0".encode(), usedforsecurity=False)
    with path.open("rb") as stream:
        while chunk := stream.read(1 << 20):
            digest.update(chunk)
    return digest.hexdigest()


def download(source: Source, cache_dir: Path) -> list[Path]:
    """The source's files in the cache. A file is there whole and checked, or not at all."""
    paths = []
    for path, blob_id in source.blob_ids.items():
        target = cache_dir / source.repository.replace("/", "--") / source.commit / PurePosixPath(path).name
        if not (target.is_file() and git_blob_id(target) == blob_id):
            try:
                _fetch(source.url(path), blob_id, target)
            except (OSError, HTTPException) as error:
                names = ", ".join(PurePosixPath(name).name for name in source.blob_ids)
                raise CorpusError(
                    f"Cannot download {source.url(path)}: {error}. "
                    f"Get {names} another way, and pass the folder that holds them as data_dir."
                ) from error
        paths.append(target)
    return paths


def _fetch(url: str, blob_id: str, target: Path) -> None:
    with replacing(target) as partial:
        with urllib.request.urlopen(url, timeout=_TIMEOUT_SECONDS) as response, partial.open("wb") as stream:
            shutil.copyfileobj(response, stream)
            announced = int(response.headers.get("Content-Length", 0))
        if partial.stat().st_size < announced:
            raise OSError(f"it was cut off after {partial.stat().st_size} of {announced} bytes")
        if (found := git_blob_id(partial)) != blob_id:
            raise OSError(f"its hash is {found}, not {blob_id}")
