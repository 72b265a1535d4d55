"""Requests to a chat model: a few at a time, with timeouts and retries. No key leaves for the wrong address."""

import copy
import logging
import os
import re
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlsplit

from .chat_server import ChatServer

logger = logging.getLogger(__name__)

KEY_VARIABLE = "RUBRICATE_LLM_KEY"
# Given no key, `InferenceClient` sends the Hub's token to any address.
_NO_KEY = "none"
_HUB_HOST = re.compile(r"(?:.+\.)?huggingface\.(?:co|cloud)")
_AT_ONCE, _TIMEOUT_SECONDS, _PAUSES, _LONGEST_PAUSE = 4, 60, (0.5, 2.0), 30
# After so many requests in a row have had no reply, the server is taken to be down.
_MOST_FAILURES = 12
_THOUGHTS = re.compile(r"<think>.*?(?:</think>|\Z)", re.DOTALL)


class RefusedError(OSError):
    """No request to this server can succeed."""


class Connection:
    """`client` has `chat_completion`, or is a mapping with a `model`, a `url` or both."""

    def __init__(self, client: Any) -> None:
        self._model, self._failures, self._is_announced = None, 0, False
        self.counts, self.last_fault = Counter[str](), ""
        if isinstance(client, Mapping) and client and set(client) <= {"model", "url"}:
            self._model, client = client.get("model"), _client_for(client.get("model"), client.get("url"))
        if isinstance(client, Mapping) and "client" in client:
            raise TypeError(f"A {client['client']} may hold a key, so it was not stored. Pass it as llm again.")
        if not callable(getattr(client, "chat_completion", None)):
            raise TypeError(
                f"llm must be an InferenceClient, or have its chat_completion; got {type(client).__name__}."
            )
        self._is_known = any(kind.__name__ in ("InferenceClient", "ChatServer") for kind in type(client).__mro__)
        target = getattr(client, "model", None) if self._is_known else None
        self._url = target if isinstance(target, str) and "://" in target else None
        self._model = self._model if self._url and self._model != self._url else None if self._url else target
        self._client = _guarded(client, self._url) if self._is_known else client

    @property
    def address(self) -> dict[str, str]:
        """All that may be stored of it. Whatever in a URL could be a key is left out."""
        if not self._is_known:
            return {"client": type(self._client).__name__}
        parts = urlsplit(self._url or "")
        url = parts._replace(netloc=parts.netloc.rpartition("@")[2], query="", fragment="").geturl()
        return {name: value for name, value in {"model": self._model, "url": url}.items() if value}

    @property
    def destination(self) -> str:
        if not self._is_known:
            return f"your {type(self._client).__name__}"
        return f"{self._model or 'the model'} at {self.address.get('url', 'an inference provider of Hugging Face')}"

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process takes its key from its own environment."""
        return Connection, (self.address if self._is_known else self._client,)

    def replies(self, chats: Sequence[list[dict[str, str]]], max_tokens: int) -> list[str | None]:
        """None where there was none, or it was cut off. The first goes alone, since the key may be refused."""
        if not chats:
            return []
        first = []
        if not self._is_announced:
            logger.warning("Parts of the text are sent to %s.", self.destination)
            self._is_announced, first = True, [self._reply(chats[0], max_tokens)]
        pool = ThreadPoolExecutor(_AT_ONCE)
        try:
            return [*first, *pool.map(lambda chat: self._reply(chat, max_tokens), chats[len(first) :])]
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _reply(self, messages: list[dict[str, str]], max_tokens: int) -> str | None:
        options = {"max_tokens": max_tokens, "temperature": 0, **({"model": self._model} if self._model else {})}
        for pause in (*_PAUSES, None):
            if self._failures >= _MOST_FAILURES:
                return None
            self.counts["requests"] += 1
            try:
                response = self._client.chat_completion(messages=messages, **options)
            except Exception as error:  # clients and their transports share no base class
                failure = error if isinstance(error, HTTPError) else getattr(error, "response", None)
                status = getattr(failure, "status_code", None) or getattr(failure, "code", None)
                self._check_may_go_on(status, error)
                hint = ", as when the server wants a model's name" * (status in (400, 422) and not self._model)
                self.last_fault = (
                    f" A request failed with {f'status {status}' if status else type(error).__name__}{hint}."
                )
                if pause is None or (status and status < 500 and status not in (408, 429)):
                    break
                wished = str(getattr(failure, "headers", {}).get("retry-after", ""))
                time.sleep(min(int(wished), _LONGEST_PAUSE) if wished.isdecimal() else pause)
            else:
                self._failures = 0
                for kind in ("prompt_tokens", "completion_tokens"):
                    self.counts[kind] += (
                        count if isinstance(count := _field(_field(response, "usage"), kind), int) else 0
                    )
                return _content(response)
        self._failures += 1
        return None

    def _check_may_go_on(self, status: int | None, error: Exception) -> None:
        """A server's own message may repeat the key, so it is not passed on."""
        causes = {
            **dict.fromkeys((401, 403), f"refused the key. Set {KEY_VARIABLE}, or give the client its key"),
            **dict.fromkeys((301, 302, 307, 308), "has moved. Give its new URL"),
            402: "wants payment",
            404: "was not found. Check the model's name and the URL, which often ends in /v1",
        }
        if status in causes:
            raise RefusedError(f"The language model, {self.destination}, {causes[status]} (status {status}).") from None
        if self._is_known and not self._url and type(error).__name__ in ("ValueError", "OfflineModeIsEnabled"):
            raise RefusedError(f"The language model, {self.destination}, cannot be used: {error}") from None


def _client_for(model: str | None, url: str | None) -> Any:
    key = os.environ.get(KEY_VARIABLE, "").strip() or None
    if url or "://" in str(model):
        return ChatServer(url or str(model), key, _TIMEOUT_SECONDS)
    from huggingface_hub import InferenceClient

    return InferenceClient(model, api_key=key)


def _guarded(client: Any, url: str | None) -> Any:
    if isinstance(client, ChatServer):
        return client
    from huggingface_hub import constants

    if url and constants.HF_HUB_OFFLINE:
        return ChatServer(url, client.token, client.timeout or _TIMEOUT_SECONDS, client.headers)
    guarded, parts = copy.copy(client), urlsplit(url or "https://huggingface.co")
    guarded.timeout = client.timeout or _TIMEOUT_SECONDS
    if not client.token and not (parts.scheme == "https" and _HUB_HOST.fullmatch(parts.hostname or "")):
        guarded.token = _NO_KEY
    return guarded


def _field(value: Any, name: str) -> Any:
    return value.get(name) if isinstance(value, Mapping) and name in value else getattr(value, name, None)


def _content(response: Any) -> str | None:
    choices = _field(response, "choices")
    if not choices or not isinstance(choices, Sequence) or _field(choices[0], "finish_reason") == "length":
        return None
    content = _field(_field(choices[0], "message"), "content")
    return _THOUGHTS.sub("", content).strip() if isinstance(content, str) else None
