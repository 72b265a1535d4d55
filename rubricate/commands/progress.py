"""Progress and the closing summary, on standard error."""

import logging
import sys
import time
from collections.abc import Iterable, Iterator
from typing import Self

from tqdm import tqdm

from ..writers import Labelled
from ..writers.terminal import printable

logger = logging.getLogger(__name__)

LONG_RUN_SECONDS = 15
_SHORT_RUN_SECONDS = 2
# A log file gets a line now and then, where a terminal redraws one.
_SECONDS_BETWEEN_LOG_LINES = 10
_ERRORS_SHOWN = 10


class Progress:
    """`hint` is shown once, when the run turns out to be long."""

    def __init__(self, key: str, quiet: bool, hint: str | None = None) -> None:
        self.key, self._hint, self._started = key, None if quiet else hint, time.monotonic()
        self.read = self.labelled = self.without_text = self.broken = 0
        self._errors: list[str] = []
        self._bar = tqdm(
            unit=" records",
            disable=quiet,
            leave=False,
            delay=_SHORT_RUN_SECONDS,
            mininterval=0.5 if sys.stderr.isatty() else _SECONDS_BETWEEN_LOG_LINES,
            miniters=1,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.close()

    def advance(self, records: int) -> None:
        self.read += records
        self._bar.update(records)
        if self._hint and time.monotonic() - self._started >= LONG_RUN_SECONDS:
            logger.warning(self._hint)
            self._hint = None

    def skip(self, records: int) -> None:
        """Those that a stopped run had done, which do not count towards the rate."""
        self.read += records
        self._bar.n += records
        self._bar.last_print_n = self._bar.n

    def tally(self, results: Iterable[Labelled]) -> Iterator[Labelled]:
        for result in results:
            if "error" in result:
                self.broken += 1
                self._errors += [result["error"]] * (self.broken <= _ERRORS_SHOWN)
            elif any(span.get("passages", True) for span in result[self.key]):
                self.labelled += 1
            else:
                self.without_text += 1
            yield result

    def check_counts(self) -> None:
        if (written := self.labelled + self.without_text + self.broken) != self.read:
            raise ValueError(
                f"{self.read:,} records were read, but {written:,} were to be written. "
                "Delete the journal beside the output, and run it again."
            )

    def summary(self) -> str:
        total = self.read
        lines = [f"rubricate: {printable(error)}" for error in self._errors]
        if self.broken > _ERRORS_SHOWN:
            lines.append(f"rubricate: the output has {self.broken - _ERRORS_SHOWN} more errors.")
        counts = f"{self.labelled} labelled, {self.without_text} without text, {self.broken} broken"
        return "\n".join([*lines, f"{total} record{'s' * (total != 1)}: {counts}."])
