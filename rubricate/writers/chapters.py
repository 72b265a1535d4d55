"""A recording's chapters, for a video's description, a player, a podcast's feed or FFmpeg."""

import html
import json
import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TextIO

from .layout import Labelled, clock, record_name
from .terminal import printable

_FFMPEG_SPECIAL = re.compile(r"[=;#\\]")


class Chapter(NamedTuple):
    start: float
    end: float
    title: str


def chapters_of(record: Labelled) -> list[Chapter]:
    """The first starts with the recording, and each lasts until the next."""
    sections = record["sections"]
    starts = [0.0, *(section["seconds"] for section in sections[1:])]
    end = max(float(record.get("fields", {}).get("duration", 0)), starts[-1])
    # In an outline, a subsection stands under its section's title.
    names = (dict.fromkeys([*section.get("path", ()), section["title"]]) for section in sections)
    titles = (": ".join(_capitalised(printable(" ".join(name.split()))) for name in path) for path in names)
    return list(map(Chapter, starts, [*starts[1:], end], titles))


def _capitalised(title: str) -> str:
    """But for "iPhone" or "package.json"."""
    first = title.partition(" ")[0]
    return title[0].upper() + title[1:] if first.islower() and first.replace("-", "").isalpha() else title


def chapter_lines(chapters: Sequence[Chapter]) -> str:
    return "".join(f"{clock(own.start)} {own.title}\n" for own in chapters)


def _web_vtt(chapters: Sequence[Chapter]) -> str:
    def time(seconds: float) -> str:
        whole, milliseconds = divmod(round(1000 * seconds), 1000)
        return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}.{milliseconds:03}"

    return "WEBVTT\n" + "".join(
        f"\n{number}\n{time(own.start)} --> {time(own.end)}\n{html.escape(own.title, quote=False)}\n"
        for number, own in enumerate(chapters, start=1)
    )


def _podcasting_json(chapters: Sequence[Chapter]) -> str:
    entries = [{"startTime": chapter.start, "endTime": chapter.end, "title": chapter.title} for chapter in chapters]
    return json.dumps({"version": "1.2.0", "chapters": entries}, ensure_ascii=False, indent=2) + "\n"


def _ffmpeg_metadata(chapters: Sequence[Chapter]) -> str:
    def escaped(title: str) -> str:
        # FFmpeg joins a line that ends in a backslash to the next, even where that is escaped.
        return _FFMPEG_SPECIAL.sub(r"\\\g<0>", title) + " " * title.endswith("\\")

    return ";FFMETADATA1\n" + "".join(
        f"\n[CHAPTER]\nTIMEBASE=1/1000\nSTART={round(1000 * own.start)}\nEND={round(1000 * own.end)}\n"
        f"title={escaped(own.title)}\n"
        for own in chapters
    )


_FORMS: dict[str, Callable[[Sequence[Chapter]], str]] = {
    "chapters-vtt": _web_vtt,
    "chapters-json": _podcasting_json,
    "chapters-ffmpeg": _ffmpeg_metadata,
}


def write_chapters(output: TextIO, records: Iterable[Labelled], output_format: str) -> None:
    """Only the plain lines can hold several recordings, each under its id."""
    every = list(records)
    if len(every) > 1 and output_format not in _FORMS:
        lists = (chapter_lines(chapters_of(own)) if own["sections"] else _fault(own) + "\n" for own in every)
        output.write(
            "\n".join(f"[{printable(record_name(own))}]\n{lines}" for own, lines in zip(every, lists, strict=True))
        )
    elif len(every) != 1:
        raise ValueError(f"--format {output_format} holds one recording's chapters, and the input has {len(every)}.")
    elif not every[0]["sections"]:
        raise ValueError(_fault(every[0]))
    else:
        output.write(_FORMS.get(output_format, chapter_lines)(chapters_of(every[0])))


def _fault(record: Labelled) -> str:
    return printable(record.get("error") or f"{record['id']} has no text, and so no chapters.")
