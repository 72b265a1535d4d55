"""Mending the draft on the page, in a headless browser."""

import hashlib
import json
import wave
from contextlib import closing

import pytest

import rubricate
from rubricate.cli import main
from rubricate_core.finding.example_files import read_examples
from tests.support import corpora
from tests.support.documents import subtitles
from tests.support.pages import MARKUP, downloaded, roles_page
from tests.support.paths import ROOT

pytestmark = pytest.mark.slow


def abstract(id_="a", labels=("aim",) * 4):
    sentences = [
        {"text": f"Harbour wave {id_}{at}.", "start": 20 * at, "end": 20 * at + 16, "label": label, "score": 0.9}
        for at, label in enumerate(labels)
    ]
    explained = [
        {**one, "words": [{"start": one["start"], "end": one["start"] + 7, "topic": None}], "attention": []}
        for one in sentences
    ]
    return {"id": id_, "title": "", "sentences": explained}


def labels(page):
    return page.eval_on_selector_all(".sentence", "all => all.map(one => one.dataset.label)")


def choose(page, label):
    page.locator("#editor").get_by_role("button", name=label, exact=True).click()


def load(page, path):
    page.set_input_files("#loaded", path)
    page.wait_for_function("() => !document.getElementById('loaded').value")
    return page.text_content("#notice")


def test_roles_are_corrected_by_mouse_and_keyboard_kept_and_fitted(intent_model, encoders, visit, tmp_path):
    roles, rows = rubricate.pipeline(model=intent_model), corpora.abstracts(3)
    rubricate.write_report(tmp_path / "page.html", roles, rows)
    page, expected = visit(tmp_path / "page.html"), [[own["label"] for own in found] for found in roles(rows)[:2]]
    expected[0][0] = next(role for role in corpora.ROLES if role != expected[0][0])
    page.click("#r1 .sentence")
    page.get_by_role("button", name=expected[0][0], exact=True).last.click()

    page.locator("#r2 .sentence").nth(1).focus()
    for key in ("Enter", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expected[1][1] = corpora.ROLES[(corpora.ROLES.index(expected[1][1]) + 1) % 3]
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    page.fill("#editor input", MARKUP)
    page.keyboard.press("Enter")
    expected[1][2] = MARKUP
    page.locator("#r3 .sentence").first.press("Enter")
    page.click(".choices button")
    page.keyboard.press("Enter")
    page.click("#editor .undo")

    page.reload()
    assert page.text_content("#corrections span") == "3 changes in 2 records."
    records = downloaded(page, tmp_path / "corrections.jsonl")
    assert [[sentence["label"] for sentence in found["sentences"]] for found in records] == expected
    assert [sentence["text"] for sentence in records[1]["sentences"]] == rows[1]["sentences"]
    report = rubricate.fit(tmp_path / "corrections.jsonl", tmp_path / "model", encoder=encoders["bert"], quiet=True)
    assert report.task == "roles" and report.scores["per_label"][MARKUP]["sentences"] == 1


def test_a_sections_label_is_corrected_and_fitted(sector_model, encoders, visit, tmp_path):
    text = "# Boats\n\nWave tide.\n\n| kind | area |\n|---|---|\n| jib | 9 |\n\n# Stars\n\nMoon orbit."
    rubricate.write_report(tmp_path / "page.html", rubricate.pipeline(model=sector_model, num_sections=2), text)
    page = visit(tmp_path / "page.html")
    page.locator("button.label").last.press("Enter")
    page.fill("#editor input", "heavens")
    page.keyboard.press("Enter")
    page.reload()
    assert page.locator(".outline [data-label-of]").last.text_content() == "heavens"
    ((first, second),) = (own["sections"] for own in downloaded(page, tmp_path / "corrections.jsonl"))
    assert (second["text"], second["label"]) == ("# Stars\n\nMoon orbit.", "heavens") and "| jib | 9 |" in first["text"]
    assert rubricate.fit(tmp_path / "corrections.jsonl", tmp_path / "m", encoder=encoders["bert"]).task == "sections"


def test_a_double_click_selects_a_word_and_changes_nothing(visit, tmp_path):
    page = visit(roles_page(tmp_path / "page.html", *map(abstract, "abcdef")))
    for sentence in page.locator(".sentence > span").all()[:12:2]:
        sentence.dblclick(position={"x": 12, "y": 8}, delay=30)
        assert page.evaluate("getSelection().toString().trim()") == "Harbour" and not page.is_visible("#editor")
    assert not page.is_visible("#corrections")


def test_corrections_outlast_other_results_and_another_tab(browser, tmp_path):
    url = roles_page(tmp_path / "page.html", abstract()).as_uri()
    with closing(browser.new_context()) as context:
        first, second = context.new_page(), context.new_page()
        for page in (first, second):
            page.goto(url)
        for at, page in enumerate((first, second)):
            page.locator(".sentence").nth(at).click()
            choose(page, "result")
        first.wait_for_function("() => document.querySelectorAll('.corrected').length === 2")
        roles_page(tmp_path / "page.html", abstract(labels=["new"] * 4) | {"id": "7"}, labels=("new", "aim", "result"))
        first.reload()
        assert labels(first) == ["result", "result", "new", "new"]


def test_tags_the_filter_and_the_words_follow_a_correction(visit, tmp_path):
    page = visit(roles_page(tmp_path / "page.html", abstract()))
    page.click("article summary")
    page.click(".sentence")
    page.fill("#editor input", "place")
    page.keyboard.press("Enter")
    assert page.locator(".sentence > b").all_text_contents() == ["place ✓", "aim"]
    assert page.locator(".words i").first.text_content() == "place" and page.locator(".words b").count() == 3
    page.get_by_label("place", exact=True).uncheck()
    assert page.locator(".sentence:visible").count() == page.locator(".words li:visible").count() == 3


def test_several_are_relabelled_at_once_listed_and_undone(visit, tmp_path):
    page = visit(roles_page(tmp_path / "page.html", abstract(), abstract("b")))
    sentences = page.locator(".sentence")
    sentences.nth(0).click()
    sentences.nth(2).click(modifiers=["Shift"])
    choose(page, "result")
    sentences.nth(4).press(" ")
    sentences.nth(6).press("Enter")
    choose(page, "And the next")
    choose(page, "result")
    assert [label[0] for label in labels(page)] == list("rrrararr")
    page.keyboard.press("Control+z")
    page.check("#r2 .checked input")
    page.click("#corrections summary")
    listed = page.locator("#corrections li").all_text_contents()
    assert len(listed) == 4 and listed[0] == "a: “Harbour wave a0.”: aim → result" and "checked" in listed[3]
    assert [(one["id"], one["checked"]) for one in downloaded(page, tmp_path / "c.jsonl")] == [
        ("a", False),
        ("b", True),
    ]
    page.click("#undo")
    page.click("#undo")
    assert set(labels(page)) == {"aim"} and page.evaluate("localStorage.length") == 0


def test_downloads_load_in_another_browser_and_so_do_those_of_0_3(browser, visit, tmp_path):
    page = visit(roles_page(tmp_path / "page.html", abstract(), abstract("b")))
    page.click(".sentence")
    choose(page, "result")
    downloaded(page, tmp_path / "new.jsonl")
    earlier = [{"text": one["text"], "label": "old"} for one in abstract("b")["sentences"]]
    lines = [
        {"id": "9", "title": "", "sentences": earlier},
        {"id": "a", "title": "Lost", "sentences": [{"text": "Moon.", "label": "x"}]},
    ]
    (tmp_path / "old.jsonl").write_text("\n".join(map(json.dumps, lines)))
    with closing(browser.new_page()) as other:
        other.goto(page.url)
        assert load(other, tmp_path / "new.jsonl") == "Loaded 1 record."
        assert "of 1 more: Lost" in load(other, tmp_path / "old.jsonl")
        assert "Nothing is changed" in load(other, tmp_path / "page.html")
        assert labels(other) == ["result", "aim", "aim", "aim", *["old"] * 4]


def test_what_0_3_left_in_the_browser_is_carried_over_once_or_announced(visit, tmp_path):
    page = visit(roles_page(tmp_path / "page.html", one := abstract()))
    spans = [(span["text"], span["label"]) for span in one["sentences"]]
    key = hashlib.sha256(json.dumps(["a", spans]).encode()).hexdigest()[:16]
    for name in (key, "0" * 16):
        page.evaluate("""name => localStorage.setItem(`rubricate:${name}`, '{"1": "result"}')""", name)
    page.reload()
    assert labels(page)[1] == "result" and "corrections to 1 record from a page of release 0.3" in page.text_content(
        "#notice"
    )
    page.locator(".sentence").nth(1).click()
    page.click("#editor .undo")
    page.reload()
    assert labels(page)[1] == "aim" and page.evaluate("name => localStorage[name]", f"rubricate:{key}")


@pytest.fixture
def talk(sector_model, tmp_path):
    def write(**options):
        rubricate.write_report(
            tmp_path / "page.html", rubricate.pipeline(model=sector_model), tmp_path / "talk.srt", **options
        )
        return tmp_path / "page.html"

    (tmp_path / "talk.srt").write_text(subtitles(30))
    return write


def chapters(page):
    return page.text_content(".chapters pre").splitlines()


def test_chapters_are_retitled_merged_split_and_moved_and_their_times_follow(talk, visit, browser, tmp_path):
    page = visit(talk(num_sections=3))
    drafted, second = chapters(page), page.locator("section").nth(1)
    second.locator(".title").click()
    page.keyboard.type("Tides <b> & all")
    page.keyboard.press("Enter")
    later = float(second.locator(".unit").nth(1).get_attribute("data-seconds"))
    second.locator(".later").press("Enter")
    assert chapters(page)[1] == f"{int(later) // 60}:{int(later) % 60:02} Tides <b> & all"
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Enter")
    assert chapters(page)[1].split()[0] == drafted[1].split()[0]
    page.locator(".merge").last.click()
    page.locator(".split").first.press("Enter")
    for key in ("ArrowRight", "Enter", "Enter"):
        page.keyboard.press(key)
    page.keyboard.type("Split")
    page.keyboard.press("Enter")
    assert page.locator("section").first.locator(".unit").count() == 2
    page.locator("section").nth(1).locator(".unit").nth(1).click()
    choose(page, "Start this section here")
    mended = chapters(page)
    assert [line.partition(" ")[2] for line in mended[1:]] == ["Split", "Tides <b> & all"] and mended[0] == drafted[0]
    assert page.locator(".outline a").all_text_contents()[1:] == ["Split", "Tides <b> & all"]
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.click("button.copy")
    assert page.evaluate("navigator.clipboard.readText()").splitlines() == mended
    with page.expect_download() as download:
        page.click(".save-vtt")
    assert download.value.path().read_text().startswith("WEBVTT\n\n1\n00:00:00.000 --> ")
    assert "Tides &lt;b&gt; &amp; all" in download.value.path().read_text()
    (saved,) = downloaded(page, tmp_path / "c.jsonl")
    (record,) = rubricate.read_records(tmp_path / "talk.srt")
    assert " ".join(one["text"] for one in saved["sections"]).split() == record.text.split()

    earlier = {"id": saved["id"], "sections": [{"text": one["text"], "label": "old"} for one in saved["sections"]]}
    (tmp_path / "old.jsonl").write_text(json.dumps(earlier))
    assert chapters(visit(talk(num_sections=5)))[1:] == mended[1:]
    with closing(browser.new_page()) as other:
        other.goto(page.url)
        load(other, tmp_path / "old.jsonl")
        assert other.locator(".label").all_text_contents() == ["old ✓"] * 3
        load(other, tmp_path / "c.jsonl")
        assert chapters(other)[1:] == mended[1:]


def test_a_local_recording_plays_from_a_chapter(talk, visit, tmp_path):
    with wave.open(str(tmp_path / "talk.wav"), "wb") as sound:
        sound.setparams((1, 1, 3000, 0, "NONE", ""))
        sound.writeframes(bytes(3000 * 600))
    page = visit(talk(num_sections=3))
    with page.expect_file_chooser() as chooser:
        page.locator(".play").last.click()
    chooser.value.set_files(tmp_path / "talk.wav")
    start = float(page.locator("section").last.locator(".unit").first.get_attribute("data-seconds"))
    page.wait_for_function("start => document.querySelector('video').currentTime > start", arg=start)
    assert page.evaluate("document.querySelector('video').currentTime") < start + 5


def test_finds_cells_are_settled_and_teach(ready, visit, browser, tmp_path):
    text = "🧪 " + MARKUP + "\n\n" + (ROOT / "examples/contracts/software.md").read_text()
    (tmp_path / "a.txt").write_text(text, encoding="utf-8")
    names = "governing law,liability,support,termination,source code escrow"
    main(["find", str(tmp_path / "a.txt"), "--labels", names, "--output", str(tmp_path / "page.html")])
    page = visit(tmp_path / "page.html")
    cells = page.locator("#answers td")
    assert cells.last.locator("span").text_content() == ""
    cells.nth(0).locator("button").click()
    assert "Oregon" in page.text_content("mark") and 0 <= page.locator("mark").bounding_box()["y"] < 350
    choose(page, "Accept")
    cells.nth(1).locator("button").press("Enter")
    page.locator("#editor .choices button").nth(1).click()
    second = page.text_content("mark")
    choose(page, "Accept")
    cells.nth(2).locator("button").press("Enter")
    page.locator(".use").press("Enter")
    for key in ("x", "Control+Shift+ArrowRight", "Control+Shift+ArrowRight", "Enter"):
        page.keyboard.press(key)
    cells.nth(3).locator("button").click()
    choose(page, "Absent")
    assert cells.locator("span").all_text_contents()[1:] == [second, "The Provider", "", ""]
    downloaded(page, tmp_path / "c.jsonl")
    (example,) = read_examples(tmp_path / "c.jsonl").documents
    assert [[text[start:end] for start, end in spans] for spans in example.confirmed.values()][1:] == [
        [second],
        ["The Provider"],
        [],
    ]
    with page.expect_download() as download:
        page.click("#save-table")
    assert '"The Provider","",""' in download.value.path().read_text(encoding="utf-8")
    with closing(browser.new_page()) as other:
        other.goto(page.url)
        load(other, tmp_path / "c.jsonl")
        assert other.locator("#answers td.corrected").count() == 4
