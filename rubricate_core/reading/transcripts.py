"""Timed captions as one running text, and the JSON and tables in which speech recognisers write them."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

from rubricate_core.text.paragraph_spans import is_closed
from rubricate_core.text.records import Record, one_line

from .columns import column_key
from .composing import Composer
from .prose import document_record
from .source import Source

_PAUSE_SECONDS = 2
_LISTS = ("segments", "snippets", "chunks", "transcription", "transcript")
_TEXTS, _STARTS, _ENDS = ("text", "body"), ("start", "starttime"), ("end", "endtime")
# An object with one of these is a record of its own, or a span of a text.
_NO_CAPTIONS_KEYS = {"title", "abstract", "label", "entity", "entitygroup", "docid", "documentid", "url", "source"}
_CLOCK = re.compile(r"(?:(\d+):)?(\d+):(\d\d(?:[.,]\d+)?)")
# Nobody speaks as slowly, so times that suggest it are in milliseconds.
_SECONDS_A_CHARACTER = 5


class Caption(NamedTuple):
    start: float
    end: float
    text: str
    speaker: str | None = None


def transcript_record(source: Source, captions: Iterable[Caption]) -> Record:
    composer, pieces, speaker, last_end = Composer(), list[tuple[str, float]](), None, 0.0
    for caption in captions:
        if said := one_line(caption.text):
            has_new_speaker = caption.speaker not in (None, speaker)
            follows_pause = caption.start - last_end >= _PAUSE_SECONDS and not said[0].islower()
            if pieces and (has_new_speaker or follows_pause or is_closed(pieces[-1][0].rstrip())):
                composer.placed(pieces, "seconds")
                pieces = []
            pieces.append((f"{caption.speaker}: {said} " if has_new_speaker else f"{said} ", caption.start))
            speaker = caption.speaker or speaker
        last_end = max(caption.end, last_end)
    if pieces:
        composer.placed([*pieces, ("", last_end)], "seconds")
    record = document_record(source, composer.text, composer.blocks)
    return replace(record, fields={"duration": f"{last_end:.3f}"}) if composer.blocks else record


def names_captions(names: Iterable[str]) -> bool:
    keys = set(map(column_key, names))
    has_times = not keys.isdisjoint(("timestamp", "offsets", *_STARTS))
    return has_times and not keys.isdisjoint(_TEXTS) and keys.isdisjoint(_NO_CAPTIONS_KEYS)


def captions_in(value: Any) -> list[Caption]:
    """Those of a whole transcript: a list of captions, or an object that holds one."""
    lists = [value.get(key) for key in _LISTS] if isinstance(value, dict) else [value]
    return next(filter(None, (as_captions(own) for own in lists if isinstance(own, list))), [])


def as_captions(rows: Sequence[Any]) -> list[Caption]:
    """None unless every row is one, and their times run on."""
    if not all(isinstance(row, dict) and names_captions(row) for row in rows):
        return []
    try:
        captions = list(_captions(rows))
    except (TypeError, ValueError, LookupError):
        return []
    are_offsets = all(own.end - own.start == len(own.text) for own in captions)
    if are_offsets or sum(after.start < own.start for own, after in pairwise(captions)) > len(captions) / 10:
        return []
    is_whole = all(own.start.is_integer() and own.end.is_integer() for own in captions)
    rates = sorted((own.end - own.start) / max(len(own.text), 1) for own in captions)
    if is_whole and rates[len(rates) // 2] > _SECONDS_A_CHARACTER:
        return [own._replace(start=own.start / 1000, end=own.end / 1000) for own in captions]
    return captions


def _captions(rows: Sequence[Mapping[str, Any]]) -> Iterator[Caption]:
    for row in rows:
        own = {column_key(key): value for key, value in row.items() if value not in (None, "")}
        if "offsets" in own:
            start, end = own["offsets"]["from"], own["offsets"]["to"]
        elif isinstance(own.get("timestamp"), list):
            start, end = own["timestamp"]
        else:
            start, end = (next((own[key] for key in keys if key in own), None) for keys in (_STARTS, _ENDS))
        start, text = _seconds(start), next((own[key] for key in _TEXTS if key in own), "")
        end = start + _seconds(own.get("duration", 0)) if end is None else _seconds(end)
        yield Caption(start, end, str(text), own.get("speaker") and str(own["speaker"]))


def _seconds(time: Any) -> float:
    if isinstance(time, str) and (clock := _CLOCK.fullmatch(time.strip())):
        return 3600 * int(clock[1] or 0) + 60 * int(clock[2]) + float(clock[3].replace(",", "."))
    if not 0 <= (seconds := float(time.replace(",", ".") if isinstance(time, str) else time)) < 1e9:
        raise ValueError(time)
    return seconds
