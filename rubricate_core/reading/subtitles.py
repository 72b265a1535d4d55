"""SRT and WebVTT. Cues are joined into running text, and keep their times."""

import html
import io
import re
from collections.abc import Iterator

from rubricate_core.text.paragraph_spans import is_closed
from rubricate_core.text.records import Record, one_line

from .composing import Composer
from .options import InputError
from .prose import document_record
from .source import Source

_SRT_START = re.compile(r"\s*\d+[ \t]*\n\d+:\d\d:\d\d[,.]\d+ *-->")
_POSITION = re.compile(r"\{\\[^{}]{1,40}\}")
_PAUSE_SECONDS = 2


def begins_srt(source: Source) -> bool:
    return _SRT_START.match(source.head) is not None


def begins_vtt(source: Source) -> bool:
    return source.head.startswith("WEBVTT") and "-->" in source.head


def read_srt(source: Source) -> Iterator[Record]:
    return _read(source, "srt")


def read_vtt(source: Source) -> Iterator[Record]:
    return _read(source, "vtt")


def _read(source: Source, kind: str) -> Iterator[Record]:
    import webvtt

    # The parser refuses a cue's number with a space after it. A line of one space, as in automatic captions, stays.
    text = "\n".join(line.rstrip() or line for line in source.read_all().lstrip().split("\n"))
    try:
        cues = webvtt.from_buffer(io.StringIO(text), format=kind).captions
    except Exception as error:  # its errors share no base class
        raise InputError(f"{source.name} is no {kind.upper()} file, or a damaged one ({error}).") from error
    if (missing := text.count("-->") - sum(1 + cue.raw_text.count("-->") for cue in cues)) > 0:
        source.notify(f"{missing} of its cues are empty or malformed, and are left out.")

    composer, pieces = Composer(), list[tuple[str, float]]()
    speaker, shown, last_end = None, list[str](), 0.0
    for cue in cues:
        start, end = (time.in_milliseconds() / 1000 for time in (cue.start_time, cue.end_time))
        lines = list(filter(None, (one_line(html.unescape(_POSITION.sub("", own))) for own in cue.text.split("\n"))))
        # Automatic captions roll: each cue opens with the last line of the one before.
        rolls = lines[:1] == shown[-1:] and start <= last_end and (len(lines) > 1 or end - start < 0.1)
        said, shown = " ".join(lines[rolls:]), lines or shown
        if said:
            has_new_speaker = cue.voice not in (None, speaker)
            follows_pause = start - last_end >= _PAUSE_SECONDS and not said[0].islower()
            if pieces and (has_new_speaker or follows_pause or is_closed(pieces[-1][0].rstrip())):
                composer.placed(pieces, "seconds")
                pieces = []
            pieces.append((f"{cue.voice}: {said} " if has_new_speaker else f"{said} ", start))
            speaker = cue.voice or speaker
        last_end = end
    if pieces:
        composer.placed(pieces, "seconds")
    yield document_record(source, composer.text, composer.blocks)
