"""Timed captions as one running text, and the JSON and tables in which speech recognisers write them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

from rubricate_core.text.paragraph_spans import is_closed
from rubricate_core.text.records import Record, one_line

from .columns import column_key
from .composing import Composer
from .prose import document_record
from .source import Source
from .speech_services import service_rows

_PAUSE_SECONDS = 2
_LISTS = ("segments", "snippets", "chunks", "transcription", "transcript")
_FINER_LISTS = ("utterances", "words")
_TEXTS, _SPEAKERS = ("text", "body", "punctuatedword", "word"), ("speaker", "speakername", "speakerlabel", "speakerid")
_STARTS, _ENDS = ("start", "starttime", "startms", "starttimems"), ("end", "endtime", "endms", "endtimems")
_SPEAKER, _NAMED_SHARE = re.compile(r"\s*([^\W\d][^:.!?]{0,40}(?:\.[^:.!?]{1,30})?):\s"), 0.8
# Chinese, Japanese and Thai have no spaces between their words.
_UNSPACED_GAP = re.compile("{0} {0}".format("[\u0e00-\u0e7f\u3001-\u30ff\u3400-\u9fff\uff00-\uffef]"))
# An object with one of these is a record of its own, or a span of a text.
_NO_CAPTIONS_KEYS = {"title", "abstract", "label", "entity", "entitygroup", "docid", "documentid", "url", "source"}
_CLOCK = re.compile(r"(?:(\d+):)?(\d+):(\d\d?(?:[.,]\d+)?)")
# Nobody speaks as slowly, so times that suggest it are in milliseconds.
_SECONDS_A_CHARACTER = 5


class Caption(NamedTuple):
    """`is_apart` makes it a paragraph of its own, as a transcript's title is."""

    start: float
    end: float
    text: str
    speaker: str | None = None
    is_apart: bool = False


def transcript_record(source: Source, captions: Iterable[Caption]) -> Record:
    composer, pieces, speaker, last_end = Composer(), list[tuple[str, float]](), None, 0.0
    was_apart = False
    for caption in _whole_words(list(captions)):
        if said := one_line(caption.text):
            has_new_speaker = caption.speaker not in (None, speaker)
            follows_pause = caption.start - last_end >= _PAUSE_SECONDS and not said[0].islower()
            if pieces and (has_new_speaker or follows_pause or was_apart or is_closed(pieces[-1][0].rstrip())):
                composer.placed(pieces, "seconds")
                pieces = []
            if pieces and _UNSPACED_GAP.fullmatch(pieces[-1][0][-2:] + said[0]):
                pieces[-1] = (pieces[-1][0][:-1], pieces[-1][1])
            said = _UNSPACED_GAP.sub(lambda gap: gap[0].replace(" ", ""), said) if "\n" in caption.text else said
            pieces.append((f"{caption.speaker}: {said} " if has_new_speaker else f"{said} ", caption.start))
            speaker, was_apart = caption.speaker or speaker, caption.is_apart
        last_end = max(caption.end, last_end)
    if pieces:
        composer.placed([*pieces, ("", last_end)], "seconds")
    record = document_record(source, composer.text, composer.blocks)
    return replace(record, fields={"duration": f"{last_end:.3f}"}) if composer.blocks else record


def _whole_words(captions: list[Caption]) -> list[Caption]:
    """Whisper puts a space before each word. A piece without one goes on with the word before."""
    opening = [caption.text for caption in captions if caption.text.startswith(" ") and not caption.text.isspace()]
    if len(opening) < 0.4 * len(captions) or 2 * sum(" " in text.strip() for text in opening) > len(opening):
        return captions
    joined: list[Caption] = []
    for caption in captions:
        if joined and caption.text[:1].strip() and caption.speaker == joined[-1].speaker:
            joined[-1] = joined[-1]._replace(end=caption.end, text=joined[-1].text + caption.text)
        else:
            joined.append(caption)
    return joined


def with_named_speakers(captions: list[Caption]) -> list[Caption]:
    """Zoom puts "Name:" before every caption, also in the middle of a sentence."""
    names = [_SPEAKER.match(caption.text) for caption in captions]
    if sum(map(bool, names)) < _NAMED_SHARE * len(captions) or any(caption.speaker for caption in captions):
        return captions
    return [
        caption._replace(text=caption.text[name.end() :], speaker=name[1]) if name else caption
        for caption, name in zip(captions, names, strict=True)
    ]


def names_captions(names: Iterable[str]) -> bool:
    keys = set(map(column_key, names))
    has_times = not keys.isdisjoint(("timestamp", "offsets", *_STARTS))
    return has_times and not keys.isdisjoint(_TEXTS) and keys.isdisjoint(_NO_CAPTIONS_KEYS)


def captions_in(value: Any, source: Source | None = None) -> list[Caption]:
    """Those of a whole transcript: a list of captions, or an object that holds one."""
    lists = (
        [*map(value.get, _LISTS), service_rows(value), *map(value.get, _FINER_LISTS)]
        if isinstance(value, dict)
        else [value]
    )
    return next(filter(None, (as_captions(rows, source) for rows in lists if rows and isinstance(rows, list))), [])


def as_captions(rows: Sequence[Any], source: Source | None = None) -> list[Caption]:
    """None unless nearly every row is one, and their times run on. `source` is told of the times that are not."""
    if not all(isinstance(row, dict) for row in rows) or not names_captions(key for row in rows for key in row):
        return []
    captions, untimed = list[Caption](), 0
    for row in rows:
        cells = {column_key(key): value for key, value in row.items() if value not in (None, "")}
        try:
            start, end = _times(cells)
        except (TypeError, ValueError, LookupError):
            start = end = captions[-1].end if captions else 0.0
            untimed += 1
        speaker = next((str(cells[key]) for key in _SPEAKERS if key in cells), None)
        captions.append(Caption(start, end, str(next((cells[key] for key in _TEXTS if key in cells), "")), speaker))
    backwards = sum(after.start < caption.start for caption, after in pairwise(captions))
    most_faults = max(len(captions) / 10, len(captions) > 2)
    are_offsets = all(caption.end - caption.start == len(caption.text) for caption in captions)
    if are_offsets or backwards + untimed > most_faults:
        return []
    if untimed and source:
        source.notify(f"{untimed} of its captions have no time that can be read, and follow the one before.")
    captions = _in_order(captions)
    scale = 1000 if _are_milliseconds(captions) else 1
    return with_named_speakers([one._replace(start=one.start / scale, end=one.end / scale) for one in captions])


def _in_order(captions: list[Caption]) -> list[Caption]:
    """One time that lies outside those of its neighbours is a slip."""
    for index, (before, caption, after) in enumerate(zip(captions, captions[1:], captions[2:], strict=False), start=1):
        is_lone = (
            index + 2 == len(captions) or captions[index + 2].start < caption.start or caption.start < before.start
        )
        if before.start <= after.start and not before.start <= caption.start <= after.start and is_lone:
            captions[index] = caption._replace(start=min(before.end, after.start), end=after.start)
    return captions


def _are_milliseconds(captions: list[Caption]) -> bool:
    if not all(caption.start.is_integer() and caption.end.is_integer() for caption in captions):
        return False
    starts = [*(caption.start for caption in captions[1:]), 0.0]
    rates = sorted(
        ((caption.end if caption.end > caption.start else following) - caption.start) / max(len(caption.text), 1)
        for caption, following in zip(captions, starts, strict=True)
    )
    return rates[len(rates) // 2] > _SECONDS_A_CHARACTER


def _times(cells: Mapping[str, Any]) -> tuple[float, float]:
    if "offsets" in cells:
        return clock_seconds(cells["offsets"]["from"]) / 1000, clock_seconds(cells["offsets"]["to"]) / 1000
    if isinstance(cells.get("timestamp"), list):
        start, end = cells["timestamp"]
    else:
        start, end = (next((cells[key] for key in keys if key in cells), None) for keys in (_STARTS, _ENDS))
    start = clock_seconds(start)
    return start, start + clock_seconds(cells.get("duration", 0)) if end is None else clock_seconds(end)


def clock_seconds(time: Any) -> float:
    if isinstance(time, str) and (clock := _CLOCK.fullmatch(time.strip())):
        return 3600 * int(clock[1] or 0) + 60 * int(clock[2]) + float(clock[3].replace(",", "."))
    if not 0 <= (seconds := float(time.replace(",", ".") if isinstance(time, str) else time)) < 1e9:
        raise ValueError(time)
    return seconds
