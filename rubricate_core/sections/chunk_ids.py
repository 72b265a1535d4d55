"""A chunk's id, which an edit elsewhere in its document leaves as it is."""

import hashlib
import json
import uuid
from collections import Counter
from collections.abc import Sequence


class ChunkIds:
    """Chunks that agree in all else are told apart by their order. An id has a UUID's form, as some stores demand."""

    def __init__(self) -> None:
        self._uses = Counter[bytes]()

    def __call__(self, origin: str, path: Sequence[str], text: str) -> str:
        digest = hashlib.sha256(json.dumps([origin, list(path), text]).encode()).digest()
        self._uses[digest] += 1
        return str(uuid.UUID(bytes=hashlib.sha256(b"%b%d" % (digest, self._uses[digest])).digest()[:16], version=5))
