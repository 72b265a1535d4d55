"""SRT and WebVTT. Cues are joined into running text, and keep their times."""

import html
import io
import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import Any

from rubricate_core.text.records import Record, one_line

from .options import InputError
from .source import Source
from .transcripts import Caption, transcript_record, with_named_speakers

_SRT_START = re.compile(r"\s*\d+[ \t]*\n\d+:\d\d:\d\d[,.]\d+ *-->")
# Only the tags that subtitles have, so that "x < 5 and y > 3" stays.
_MARKUP = re.compile(
    r"\{\\[^{}]{1,60}\}|<rt>[^<]*(?:</rt>)?|<[\d:.]{5,}>|</?(?:[ibusc]|v|ruby|font|lang|span)(?:\.[\w.-]*)?>"
    r"|<(?:font|span)\s+\w+=[^<>]*>|<lang [\w-]+>",
    re.IGNORECASE,
)
_VOICE = re.compile(r"<v(?:\.[\w.-]*)?[ \t]+([^<>\n]+)>")
_LINE_BREAK = re.compile(r"\n|<br ?/?>|\\N")
# Captions that roll follow each other at once.
_ROLLING_GAP, _FLASH_SECONDS = 0.5, 0.1
_GROWING_SHARE = 0.3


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
    if "-->" not in text and (not text or (kind == "vtt" and text.startswith("WEBVTT"))):
        yield transcript_record(source, ())
        return
    try:
        cues = webvtt.from_buffer(io.StringIO(text), format=kind).captions
    except Exception as error:  # its errors share no base class
        raise InputError(f"{source.name} is no {kind.upper()} file, or a damaged one ({error}).") from error
    if (missing := text.count("-->") - sum(1 + cue.raw_text.count("-->") for cue in cues)) > 0:
        source.notify(f"{missing} of its cues are empty or malformed, and are left out.")
    yield transcript_record(source, with_named_speakers(list(_said_once(cues))))


def _said_once(cues: Sequence[Any]) -> Iterator[Caption]:
    """Live and automatic captions roll: a cue opens with the last lines of the one before, or adds words to them."""
    screens = [_lines(cue.raw_text) for cue in cues]
    grown = sum(_added_words(before[-1], own[0]) is not None for before, own in pairwise(filter(None, screens)))
    words_grow = grown > max(_GROWING_SHARE * len(screens), 1)
    shown, last_end = list[tuple[str | None, str]](), 0.0
    # Whisper may show a sentence once for each of its words, with that one underlined.
    highlights, marked = sum("<u>" in cue.raw_text for cue in cues) > len(cues) / 3, -1
    for cue, lines in zip(cues, screens, strict=True):
        start, end = (time.in_milliseconds() / 1000 for time in (cue.start_time, cue.end_time))
        new = lines
        if highlights:
            place = cue.raw_text.find("<u>")
            new = [] if lines == shown and not 0 <= place <= marked else lines
            marked = place if new else max(place, marked)
        elif start <= last_end + _ROLLING_GAP and lines and shown:
            texts, before = [text for _, text in lines], [text for _, text in shown]
            repeated = next((count for count in range(len(texts), 0, -1) if texts[:count] == before[-count:]), 0)
            # One line alone may really be said twice.
            if repeated and (len(lines) > 1 or len(shown) > 1 or end - start < _FLASH_SECONDS):
                new = lines[repeated:]
            elif words_grow and (added := _added_words(shown[-1], lines[0])):
                new = [(lines[0][0], added), *lines[1:]]
        for speaker, own in groupby(new or [(None, "")], key=lambda line: line[0]):
            yield Caption(start, end, " " * cue.raw_text.startswith(" ") + "\n".join(text for _, text in own), speaker)
        shown, last_end = lines or shown, end


def _lines(raw_text: str) -> list[tuple[str | None, str]]:
    """Each with its speaker."""
    parts = [None, *_VOICE.split(raw_text)]
    return [
        (speaker and one_line(html.unescape(speaker)), text)
        for speaker, said in zip(parts[::2], parts[1::2], strict=True)
        for line in _LINE_BREAK.split(said or "")
        if (text := one_line(html.unescape(_MARKUP.sub("", line))))
    ]


def _added_words(before: tuple[Any, str], line: tuple[Any, str]) -> str | None:
    return line[1][len(before[1]) + 1 :] if line[1].startswith(f"{before[1]} ") else None
