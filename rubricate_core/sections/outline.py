"""What a document's own structure says of each place in it: the headings above, the page, the time."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from rubricate_core.text.blocks import VERBATIM_KINDS, Block, HeadingPath, heading_text
from rubricate_core.text.sentence_spans import SentenceSpan
from rubricate_core.text.split_document import SplitDocument

CONTEXT_SEPARATOR = " > "


class Outline:
    def __init__(self, document: SplitDocument) -> None:
        self.document = document
        # Headings with nothing between them are one run, which has the path of its last.
        self._run_starts: list[int] = []
        self._run_ends: list[int] = []
        self._paths: list[list[str]] = []
        self._levels: list[int] = []
        self._verbatim: list[Block] = []
        self._places: dict[str, list[tuple[int, float]]] = {"page": [], "seconds": []}
        path, after_heading = HeadingPath(), False
        for block in document.blocks:
            if block.kind == "heading":
                if not after_heading:
                    self._run_starts.append(block.start)
                    self._levels.append(block.level or 1)
                last = slice(len(self._run_starts) - 1, None)
                self._run_ends[last] = [block.end]
                self._paths[last] = [path.enter(block.level or 1, heading_text(document.text, block))]
            elif block.kind in VERBATIM_KINDS:
                self._verbatim.append(block)
            after_heading = block.kind == "heading"
            if block.page is not None:
                self._places["page"] += [(block.start, block.page), *block.turns]
            if block.seconds is not None:
                self._places["seconds"] += [(block.start, block.seconds), *(block.turns if block.page is None else ())]

    def heading_runs(self) -> list[range]:
        """The sentences of each run of headings."""
        runs = zip(self._run_starts, self._run_ends, strict=True)
        return [range(self._sentence_from(start), self._sentence_from(end)) for start, end in runs]

    @cached_property
    def offsets(self) -> np.ndarray:
        """(sentences, 2), their starts and ends."""
        return np.array([span[:2] for span in self.document.spans])

    @cached_property
    def opens_paragraph(self) -> np.ndarray:
        return np.array([span.opens_paragraph for span in self.document.spans])

    @cached_property
    def follows_heading(self) -> np.ndarray:
        """For each sentence, whether a cut before it would part a heading from what it heads."""
        follows = np.zeros(len(self.document.spans), bool)
        for run in self.heading_runs():
            follows[run.start + 1 : run.stop + 1] = True
        return follows

    def _sentence_from(self, offset: int) -> int:
        return bisect_left(self.document.spans, offset, key=lambda span: span.start)

    def path(self, offset: int) -> list[str]:
        """The headings above the first paragraph from `offset` on."""
        run = bisect_right(self._run_starts, offset)
        return list(self._paths[run - 1]) if run else []

    def opening_heading(self, offset: int) -> str | None:
        """The innermost heading of the run in which `offset` lies."""
        run = bisect_right(self._run_starts, offset)
        return self._paths[run - 1][-1] if run and offset < self._run_ends[run - 1] else None

    def opening_level(self, offset: int) -> int:
        """That of the first heading of the run in which `offset` lies."""
        return self._levels[bisect_right(self._run_starts, offset) - 1]

    def written_levels(self, offset: int) -> int:
        """How many headings stand above `offset`. A lone one above all others is the document's title."""
        return max(len(self.path(offset)) - self.has_title_heading, 0)

    @cached_property
    def has_title_heading(self) -> bool:
        return len({path[0] for path in self._paths}) == 1

    def verbatim_block(self, offset: int) -> Block | None:
        index = bisect_right(self._verbatim, offset, key=lambda block: block.start)
        return self._verbatim[index - 1] if index and offset < self._verbatim[index - 1].end else None

    @property
    def verbatim_blocks(self) -> Sequence[Block]:
        return self._verbatim

    def place(self, start: int, end: int) -> Any:
        """`pages`, the first and the last; and `seconds`, the start. Each only if the blocks have it."""
        found: dict[str, Any] = {}
        if pages := self._places["page"]:
            own = [int(page) for _, page in pages[_last_from(pages, start) : _last_from(pages, end - 1) + 1]]
            found["pages"] = [min(own), max(own)]
        if (seconds := self.seconds(start)) is not None:
            found["seconds"] = seconds
        return found

    def seconds(self, offset: int) -> float | None:
        """When the caption at `offset` starts. Beyond the text, when the last one ends."""
        return times[_last_from(times, offset)][1] if (times := self._places["seconds"]) else None

    def context(self, span: SentenceSpan) -> str:
        """One line: the document's title, the path, and the header row of a table that `span` is a later part of."""
        parts = [self.document.title, *self.path(span.start)]
        block = self.verbatim_block(span.start)
        if block and block.kind == "table" and span.start > block.start:
            parts.append(self.document.text[block.start : min(span.start, block.start + 1000)].splitlines()[0])
        return CONTEXT_SEPARATOR.join(dict.fromkeys(filter(None, (" ".join(part.split()) for part in parts))))


def _last_from(places: list[tuple[int, float]], offset: int) -> int:
    return max(bisect_right(places, offset, key=lambda place: place[0]) - 1, 0)
