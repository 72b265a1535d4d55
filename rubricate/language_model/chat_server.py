"""An OpenAI-compatible server. The Hub's client would add the Hub's token, and reaches no server in offline mode."""

import json
import urllib.request
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

_MOST_BYTES = 1 << 20


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """The key and the text would go along."""

    def redirect_request(self, *_: Any) -> None:
        return None


@dataclass(frozen=True, repr=False)
class ChatServer:
    """It has the attributes of an `InferenceClient`, whose `model` is its URL too."""

    model: str
    token: str | None
    timeout: float
    headers: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if urlsplit(self.model).scheme not in ("http", "https"):
            raise ValueError("The language model's URL must start with http:// or https://.")

    def chat_completion(self, **request: Any) -> Any:
        parts = urlsplit(self.model)
        path = (parts.path.rstrip("/") or "/v1").removesuffix("/chat/completions") + "/chat/completions"
        key = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        headers = {"Content-Type": "application/json", "User-Agent": "rubricate", **key, **self.headers}
        post = urllib.request.Request(parts._replace(path=path).geturl(), json.dumps(request).encode(), headers)
        with urllib.request.build_opener(_NoRedirects).open(post, timeout=self.timeout) as response:
            return json.loads(response.read(_MOST_BYTES))
