"""How a model was downloaded, which holds for whatever its pipeline downloads later."""

from collections.abc import Mapping
from typing import Any


class DownloadOptions(dict[str, Any]):
    """A pickle may be stored or sent anywhere, so it leaves the token out."""

    @classmethod
    def among(cls, options: Mapping[str, Any]) -> "DownloadOptions":
        return cls({name: options[name] for name in ("cache_dir", "local_files_only", "token") if name in options})

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, ({name: value for name, value in self.items() if name != "token" or not value},)
