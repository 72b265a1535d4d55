"""What speech services and meeting programs write is one document, with its times and speakers."""

import json

import pytest

from tests.support.documents import word
from tests.support.exports import read

TURNS = [(1, "Ann", "Is the tide in?"), (9, "Bo", "Not yet, it turns at six."), (15, "Ann", "Then we wait here.")]
WORDS = [(start + at / 4, name, one) for start, name, text in TURNS for at, one in enumerate(text.split())]


def lines(form):
    return "".join(form.format(start=start, end=start + 3, name=name, text=text) for start, name, text in TURNS)


def paragraphs(text):
    return word(lambda document: [document.add_paragraph(part) for part in text.split("\n\n")])


def each_word(make):
    return [make(start, start + 0.2, name, text) for start, name, text in WORDS]


DEEPGRAM = each_word(lambda *row: dict(zip(("start", "end", "speaker", "punctuated_word"), row, strict=True), word=""))
AWS = each_word(
    lambda start, end, name, text: {
        "start_time": str(start),
        "end_time": str(end),
        "speaker_label": name,
        "alternatives": [{"content": text}],
    }
)
GOOGLE = each_word(
    lambda start, end, name, text: {"startTime": f"{start}s", "endTime": f"{end}s", "speakerLabel": name, "word": text}
)
FILES = {
    "deepgram.json": {"metadata": {}, "results": {"channels": [{"alternatives": [{"words": DEEPGRAM}]}]}},
    "aws.json": {"jobName": "a", "results": {"transcripts": [{"transcript": ""}], "items": AWS}},
    "google.json": {"results": [{"alternatives": [{"transcript": "Is"}]}, {"alternatives": [{"words": GOOGLE}]}]},
    "milliseconds.json": [{"start": 1000 * start, "speaker": name, "text": text} for start, name, text in TURNS],
    "teams.docx": paragraphs(lines("{name}   0:{start:02}\n{text}\n\n")),
    "old teams.docx": paragraphs(lines("0:0:{start}.0 --> 0:0:{end}.0\n{name}\n{text}\n\n")),
    "zoom.vtt": "WEBVTT\n\n" + lines("00:00:{start:02}.000 --> 00:00:{end:02}.000\n{name}: {text}\n\n"),
    "podcast.html": lines("<cite>{name}:</cite>\n<time>0:{start:02}</time>\n<p>{text}</p>\n"),
    "brackets.txt": lines("[00:00:{start:02}] {name}: {text}\n"),
    "named.txt": lines("{name} (00:{start:02}):\n{text}\n\n"),
}


def record_of(tmp_path, content, name):
    (record,) = read(
        tmp_path, content if isinstance(content, str | bytes) else json.dumps(content), name, full_text=True
    )
    return record


@pytest.mark.parametrize("name", FILES)
def test_each_form_keeps_its_times_and_speakers(tmp_path, name):
    record = record_of(tmp_path, FILES[name], name)
    assert record.text == lines("{name}: {text}\n\n").strip()
    assert [block.seconds for block in record.blocks] == [1, 9, 15]


def srt(*texts):
    return "".join(f"{n + 1}\n00:00:0{n},000 --> 00:00:0{n + 1},000\n{text}\n\n" for n, text in enumerate(texts))


PIECES = [
    {"offsets": {"from": 300 * n, "to": 300 * n + 300}, "text": text}
    for n, text in enumerate([" To", " Ken", "ned", "y", " now"])
]


@pytest.mark.parametrize(
    ("content", "name", "text"),
    [
        (
            srt("<u>Go</u> on.", "Go on.", "Go <u>on.</u>", "<u>Go</u> on.", "Go <u>on.</u>"),
            "a.srt",
            "Go on.\n\nGo on.",
        ),
        ('start\tend\ttext\n0\t3000\t"Stop, he said\n3000\t6000\tand left.\n', "a.tsv", '"Stop, he said and left.'),
        ({"transcription": PIECES}, "a.json", "To Kennedy now"),
        (srt("潮が満\nちて", "きた"), "a.srt", "潮が満ちてきた"),
        (srt("Ann: We sail", "Ann: at six."), "a.srt", "Ann: We sail at six."),
        ("start,end,text\n0,4,Row\nsoon,9,the\n9,14,boat\n", "a.csv", "Row the boat"),
    ],
)
def test_speech_is_read_once_and_whole(tmp_path, content, name, text):
    assert record_of(tmp_path, content, name).text == text


@pytest.mark.parametrize(
    "text",
    [
        "9:00 Welcome and coffee in the hall\n9:30 The state of the harbour\n10:15 Questions from members",
        "0:00 Intro\n3:10 Hulls\n8:45 Sails",
        "1:8 They rowed.\n1:10 They rested on the shore.\n1:11 They ate their bread.\n1:12 They slept till dawn.",
    ],
    ids=["agenda", "tracks", "verses"],
)
def test_other_lines_with_times_stay_as_they_are(tmp_path, text):
    assert record_of(tmp_path, text, "a.txt").text == text
