"""From subtitles to what an upload form takes."""

import io
import json
import re
import shutil
import subprocess
from itertools import pairwise

import pytest
import webvtt

import rubricate
from rubricate.cli import main
from rubricate.writers import Layout, write_records
from tests.conftest import do_without
from tests.support.documents import subtitles

TITLES = ["a=b; #1 \\ <b>& --> c", "[CHAPTER]\nEND=1", "größe 🧪\\", "iPhone tips"]
SHOWN = ["a=b; #1 \\ <b>& --> c", "[CHAPTER] END=1", "Größe 🧪\\", "iPhone tips"]
STARTS = [0, 12.5, 600, 3725.25]


@pytest.fixture
def chapters(model_folders, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(content, *arguments):
        (tmp_path / "talk").write_text(content)
        main(
            [
                "sections",
                "talk",
                "--model",
                model_folders["sections"],
                "--format",
                "chapters",
                "--titles",
                "phrases",
                *arguments,
            ]
        )
        return capsys.readouterr().out

    return run


def written(output_format):
    sections = [{"title": title, "seconds": start or 3.0} for title, start in zip(TITLES, STARTS, strict=True)]
    record = {"id": "talk", "sections": sections, "fields": {"duration": "3800.000"}}
    write_records(output := io.StringIO(), [record], output_format, Layout("sections", []))
    return output.getvalue()


@pytest.mark.slow
@pytest.mark.parametrize(("cues", "seconds"), [(3, 10), (30, 2), (90, 1), (200, 20)])
@pytest.mark.parametrize("options", [[], ["--boundary-threshold", "0.01"], ["--boundary-threshold", "0.99"]])
def test_a_list_is_one_that_video_sites_take(chapters, cues, seconds, options):
    lines = [
        re.fullmatch(r"((?:\d+:)?\d+:\d\d) \S.*", own)
        for own in chapters(subtitles(cues, seconds), *options).splitlines()
    ]
    starts = [sum(int(part) * 60**power for power, part in enumerate(line[1].split(":")[::-1])) for line in lines]
    assert lines[0][1] == "0:00" and len(starts) >= 3
    assert min(after - before for before, after in pairwise([*starts, 2 + cues * seconds])) >= 10


def test_the_count_and_the_files_ending_are_followed(chapters, tmp_path):
    assert len(chapters(subtitles(60), "--num-sections", "7").splitlines()) == 7
    chapters(subtitles(60), "--num-sections", "4", "-o", "out.json")
    assert len(json.loads((tmp_path / "out.json").read_text())["chapters"]) == 4


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("Wave tide. Moon star. " * 30, [], "Chapters need times"),
        (subtitles(10, 2), [], "22 seconds .* cannot be cut into 3 chapters"),
        (subtitles(30, 2), ["--num-sections", "9"], "cannot be cut into 9 chapters of at least 10 seconds"),
        (subtitles(30), ["--num-sections", "2"], "fewer than 3 chapters"),
        (subtitles(30), ["--only", "sea"], "cannot go with --wide or --only"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_what_cannot_be_chapters_is_refused(chapters, tmp_path, content, options, message):
    with pytest.raises(SystemExit, match=message):
        chapters(content, "-o", "out.txt", *options)
    assert [file.name for file in tmp_path.iterdir()] == ["talk"]


def test_a_title_stays_text():
    times = ["0:00", "0:12", "10:00", "1:02:05"]
    assert written("chapters").splitlines() == list(map(" ".join, zip(times, SHOWN, strict=True)))
    entries = json.loads(written("chapters-json"))["chapters"]
    assert [(entry["startTime"], entry["title"]) for entry in entries] == list(zip(STARTS, SHOWN, strict=True))
    cues = webvtt.from_string(written("chapters-vtt")).captions
    assert (len(cues), cues[0].raw_text, cues[-1].end) == (4, "a=b; #1 \\ &lt;b&gt;&amp; --&gt; c", "01:03:20.000")


@pytest.mark.slow
def test_ffmpeg_puts_them_into_a_recording(tmp_path):
    if not shutil.which("ffmpeg"):
        do_without("FFmpeg is not on the PATH")
    (tmp_path / "chapters").write_text(written("chapters-ffmpeg"), encoding="utf-8")
    silence = ["-f", "lavfi", "-t", "1", "-i", "anullsrc"]
    subprocess.run(["ffmpeg", "-v", "error", *silence, "-i", "chapters", "out.mka"], cwd=tmp_path, check=True)
    probe = ["ffprobe", "-v", "error", "-show_chapters", "-of", "json", "out.mka"]
    found = json.loads(subprocess.check_output(probe, cwd=tmp_path))["chapters"]
    assert [own["tags"]["title"].strip() for own in found] == SHOWN
    assert [float(own["start_time"]) for own in found] == pytest.approx(STARTS, abs=0.01)


def starts_of(printed):
    return [60 * int(minutes) + int(seconds) for minutes, seconds in re.findall(r"^(\d+):(\d\d) ", printed, re.M)]


def test_the_first_chapter_starts_with_the_recording(model_folders, tmp_path):
    (tmp_path / "late.srt").write_text(subtitles(12).replace("00:00:", "00:04:").replace("00:01:", "00:05:"))
    assert (
        rubricate.sections(tmp_path / "late.srt", model_folders["sections"], as_chapters=True, titles="phrases")[0][
            "seconds"
        ]
        == 0
    )


@pytest.mark.parametrize("cues", [3, 9])
def test_a_number_of_chapters_is_kept_or_refused(chapters, cues):
    with pytest.raises(SystemExit, match="cannot be cut into 8 chapters"):
        chapters(subtitles(cues), "--num-sections", "8")


@pytest.mark.parametrize("minutes", [2, 5])
def test_minutes_gives_chapters_of_about_that_length(chapters, minutes):
    starts = starts_of(chapters(subtitles(240), "--minutes", str(minutes)))
    assert len(starts) == 20 // minutes and all(
        30 < (after - start) / minutes < 110 for start, after in pairwise(starts)
    )
    with pytest.raises(SystemExit, match="need times"):
        chapters("No times here.", "--minutes", "5")


def test_an_outline_gives_its_leaves_as_chapters(chapters):
    top, printed = starts_of(chapters(subtitles(240))), chapters(subtitles(240), "--depth", "2")
    leaves = starts_of(printed)
    assert set(top) < set(leaves) and min(after - start for start, after in pairwise(leaves)) >= 10 and ": " in printed
