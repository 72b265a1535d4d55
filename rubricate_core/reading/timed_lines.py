"""Transcripts as plain lines, in which a time opens each caption or turn: SBV, and those of Teams, Zoom and others."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from rubricate_core.text.records import Record

from .composing import Composer
from .prose import document_record
from .source import Source
from .transcripts import Caption, clock_seconds, transcript_record, with_named_speakers

_TIME = r"\d{1,3}:\d\d(?::\d\d)?(?:[.,]\d{1,3}(?![\d:]))?"
_EXACT_TIME = r"(?:\d{1,2}:)?\d{1,2}:\d{1,2}[.,]\d{1,3}"
_NAME = r"(?P<name>[^\W\d][^\[\]():!?\n]{0,40}?(?: \([^()]{1,30}\))?)"
# A file keeps to one of them.
_FORMS = [
    re.compile(form)
    for form in (
        rf"\[?(?P<start>{_EXACT_TIME}) ?(?:-->|,|-) ?(?P<end>{_EXACT_TIME})\]?(?P<text>\s.*|)",
        rf"\[{_NAME}\] (?P<start>{_TIME})(?P<clock>)(?P<text>)",
        rf"[\[(]?(?P<start>{_TIME})(?: ?[-–] ?(?P<end>{_TIME}))?(?:[\])]:?|:?(?=\s|$))(?: [-–—](?= ))?(?P<text>.*)",
        rf"{_NAME}:?\s+[\[(](?P<start>{_TIME})[\])]:?(?P<text>.*)",
        rf"{_NAME}:?\s+(?P<start>{_TIME})(?P<text>)",
    )
]
_HAS_TIME, _VERSE = re.compile(r"\d:\d"), re.compile(r"\d+:\d\s")
# An agenda's or a log's times start later, and a list of tracks has fewer words for them.
_LATEST_START, _FEWEST_CHARS_A_SECOND, _LONGEST_PREFACE = 300, 1.0, 1000
_LONGEST_NAME_WORDS = 5


def begins(source: Source) -> bool:
    return source.suffix not in (".csv", ".tsv", ".log") and bool(timed_captions(source.head.split("\n")))


def read(source: Source) -> Iterator[Record]:
    text = source.read_all()
    captions = timed_captions(text.split("\n"), is_certain=True)
    yield transcript_record(source, captions) if captions else document_record(source, text, None)


def transcript_or_document(source: Source, composer: Composer, lines: Sequence[str]) -> Record:
    is_plain = all(block.kind != "table" for block in composer.blocks)
    if is_plain and (captions := timed_captions(lines)):
        return transcript_record(source, captions)
    return document_record(source, composer.text, composer.blocks)


def timed_captions(lines: Sequence[str], is_certain: bool = False) -> list[Caption]:
    """None unless the times run on from near the start, at about the pace of speech."""
    lines = [line.strip() for line in lines if line.strip()]
    if not _HAS_TIME.search("\n".join(lines[:50])) or (not is_certain and any(map(_VERSE.match, lines))):
        return []
    found = [{at: stamp for at, line in enumerate(lines) if (stamp := form.fullmatch(line))} for form in _FORMS]
    stamps = max(found, key=len)
    is_exact = stamps is found[0]
    if len(stamps) < (1 if is_exact else 3 if stamps is found[2] else 2):
        return []
    captions = _captions(lines, stamps)
    preface, starts = " ".join(lines[: min(stamps)]), [caption.start for caption in captions]
    if "clock" in stamps[min(stamps)].groupdict():  # the time of day
        captions = [one._replace(start=one.start - starts[0], end=one.end - starts[0]) for one in captions]
    size = sum(len(caption.text) for caption in captions)
    is_speech = captions[0].start <= _LATEST_START and size >= _FEWEST_CHARS_A_SECOND * (starts[-1] - starts[0])
    runs_on = sum(after < start for start, after in pairwise(starts)) <= len(starts) / 10
    if not (is_certain or (runs_on and (is_exact or is_speech) and len(preface) <= min(_LONGEST_PREFACE, 2 * size))):
        return []
    return [Caption(0, 0, line, is_apart=True) for line in lines[: min(stamps)]] + with_named_speakers(captions)


def _captions(lines: list[str], stamps: dict[int, re.Match[str]]) -> list[Caption]:
    bodies = [lines[first + 1 : after] for first, after in pairwise([*stamps, len(lines)])]
    # Teams puts the speaker on a line of its own, under the time.
    names = [body[0] for body in bodies if len(body) > 1 and _is_name(body[0])]
    has_name_lines = len(names) == len(bodies) > len(set(names))
    starts, captions = [clock_seconds(stamp["start"]) for stamp in stamps.values()], []
    for stamp, body, start, following in zip(stamps.values(), bodies, starts, [*starts[1:], starts[-1]], strict=True):
        parts = stamp.groupdict()
        end = clock_seconds(parts["end"]) if parts.get("end") else max(following, start)
        speaker = body.pop(0) if has_name_lines else parts.get("name")
        captions.append(Caption(start, end, " ".join([parts["text"], *body]).strip(), speaker))
    return captions


def _is_name(line: str) -> bool:
    return len(line.split()) <= _LONGEST_NAME_WORDS and not line[0].islower() and line[-1] not in ".?!,"
