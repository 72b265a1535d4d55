"""The Hub files that a ready model is put together from: each at a pinned commit, and checked by its hash."""

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypedDict

from .manifests import SourceError

WEIGHTS = "model.safetensors"
TOKENIZER = "tokenizer.json"
# With the model's config, these settle the tokenizer's class and settings.
TOKENIZER_FILES = ("config.json", TOKENIZER, "tokenizer_config.json")


class HubOptions(NamedTuple):
    """How to download. A pickle may be stored or sent anywhere, so it leaves the token out."""

    cache_dir: str | None = None
    force_download: bool = False
    local_files_only: bool = False
    token: str | bool | None = None

    @classmethod
    def among(cls, options: Mapping[str, Any]) -> "HubOptions":
        given = {name: options[name] for name in cls._fields if options.get(name) is not None}
        if "cache_dir" in given:
            given["cache_dir"] = os.path.abspath(os.path.expanduser(given["cache_dir"]))
        return cls(**given)

    def __reduce__(self) -> tuple[Any, ...]:
        return HubOptions, (*self[:-1], self.token if isinstance(self.token, bool) else None)


HUB_OPTIONS = HubOptions._fields


class Source(TypedDict):
    model: str
    revision: str | None
    sha256: dict[str, str]


def pin(model: str, revision: str | None, names: tuple[str, ...]) -> Source:
    source = Source(model=model, revision=revision, sha256={})
    source["sha256"] = {name: _hash_file(_download(source, name)) for name in names}
    return source


def fetch(source: Source, name: str, **hub_options: Any) -> Path:
    """A copy in the Hub's cache that has changed is downloaded once more."""
    from huggingface_hub import constants

    expected, path = source["sha256"][name], _download(source, name, **hub_options)
    if _hash_file(path) == expected:
        return path
    if not hub_options.get("local_files_only") and not constants.HF_HUB_OFFLINE:
        path = _download(source, name, **{**hub_options, "force_download": True})
    if _hash_file(path) != expected:
        raise SourceError(
            f"{name} of {source['model']} is not the file that the ready model was trained with: its hash differs. "
            f"If the download is damaged, `hf download {source['model']} {name} --revision {source['revision']} "
            "--force-download` replaces it."
        )
    return path


def _download(source: Source, name: str, **hub_options: Any) -> Path:
    from huggingface_hub import hf_hub_download  # not needed, and so not imported, once a model is in the cache

    if (local := Path(source["model"], name)).is_absolute():
        return local
    try:
        return Path(hf_hub_download(source["model"], name, revision=source["revision"], **hub_options))
    except Exception as error:  # the Hub client's errors share no base class across its versions
        cause = str(error).strip().partition("\n")[0]
        raise SourceError(
            f"A ready model needs {source['model']} from the Hugging Face Hub once, and it could not be fetched. "
            "Connect to the network for this first use, or pass a copy of the folder that `rubricate path NAME` "
            f"prints on another machine. ({type(error).__name__}: {cause})"
        ) from error


def _hash_file(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
