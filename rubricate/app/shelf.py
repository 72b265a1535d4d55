"""What the app keeps between requests, in memory alone, and not for long."""

import threading
import time
from typing import Any, NamedTuple

KEPT_SECONDS = 600
_MOST_BYTES = 500 << 20


class _Item(NamedTuple):
    value: Any
    size: int
    last_used: float


class Shelf:
    """When it is full, what was used longest ago goes."""

    def __init__(self) -> None:
        self._items: dict[str, _Item] = {}
        self._lock = threading.Lock()

    def put(self, key: str, value: Any, size: int) -> None:
        with self._lock:
            self._items.pop(key, None)
            while self._items and size + sum(item.size for item in self._items.values()) > _MOST_BYTES:
                del self._items[next(iter(self._items))]
            self._items[key] = _Item(value, size, time.monotonic())

    def get(self, key: str) -> Any:
        """None once it has gone."""
        if item := self._items.get(key):
            self.put(key, item.value, item.size)
        return item and item.value

    def sweep(self) -> None:
        with self._lock:
            oldest = time.monotonic() - KEPT_SECONDS
            self._items = {key: item for key, item in self._items.items() if item.last_used > oldest}


# The content of uploaded files by their paths, and the sections of outlines by keys that cannot be guessed.
uploads, outlines = Shelf(), Shelf()
