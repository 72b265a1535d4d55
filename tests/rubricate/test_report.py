"""The HTML pages, in a headless browser."""

import threading
from contextlib import closing
from itertools import combinations

import pypdfium2
import pytest

import rubricate
from rubricate import Record
from rubricate.report.page import _above
from rubricate.report.word_clouds import word_clouds
from tests.support import corpora
from tests.support.documents import subtitles
from tests.support.pages import MARKUP, PHONE, record, roles_page
from tests.support.servers import QuietHandler, serve

pytestmark = pytest.mark.slow

ABSTRACT = f"Known\r\nwave\r\nburden. {MARKUP} Sampled reef. Whale rose. Moon fell."


def test_roles_are_named_filtered_and_explained(improved_intent_model, visit, tmp_path):
    roles = rubricate.pipeline(model=improved_intent_model)
    records = [Record(MARKUP, MARKUP, ABSTRACT), Record("2"), Record("3", error=MARKUP)]
    rubricate.write_report(tmp_path / "page.html", roles, records)
    page, sentences = visit(tmp_path / "page.html"), roles(ABSTRACT, explain=True)
    assert page.inner_text("#summary") == "Records: 1 labelled, 1 without text, 1 broken."
    assert page.text_content("h2") == f"{MARKUP} {MARKUP}"
    assert page.locator(".sentence > span").all_text_contents() == [sentence["text"] for sentence in sentences]
    assert page.locator(".sentence.doubt").count() == sum(sentence["score"] < 0.7 for sentence in sentences)

    page.click("article summary")
    page.wait_for_selector(".words")
    words = [word for sentence in sentences for word in sentence["words"]]
    assert page.locator(".words b, .words .topic").all_text_contents() == [word["text"] for word in words]
    assert page.locator(".words sub").all_text_contents() == [str(w["topic"]) for w in words if w["kind"] == "topic"]

    page.get_by_label(sentences[0]["label"], exact=True).uncheck()
    others = [sentence["text"] for sentence in sentences if sentence["label"] != sentences[0]["label"]]
    assert page.locator(".sentence > span:visible").all_text_contents() == others
    assert page.locator(".words li:visible").count() == len(others)


def test_attention_stands_out_or_is_called_even(visit, tmp_path):
    page = visit(
        roles_page(
            tmp_path / "page.html",
            record("a", [0.5, 0.5], [0.2, 0.6, 0.2], [0.43, 0.07, 0.07, 0.43]),
            record("b", [0.51, 0.49]),
        )
    )
    for summary in page.locator("article summary").all():
        summary.click()
    page.wait_for_selector("#r2 .words")
    assert page.locator("#r1 tr th:nth-child(2)").all_text_contents() == ["most", "1", "even", "2", "1, 4"]
    assert page.locator("#r1 tr").last.locator("td.leads").all_text_contents() == ["43", "43"]
    assert "Attention is even" in page.text_content("#r2") and page.locator("#r2 table").count() == 0


def test_a_study_has_its_citation_and_a_duplicate_leads_to_it(visit, tmp_path):
    fields = {
        "authors": "Lund, K.; Roe, J.; A; B; C; D; E",
        "year": "2019",
        "journal": MARKUP,
        "doi": '10.1000/a<b>#"c',
    }
    page = visit(roles_page(tmp_path / "page.html", record("a", fields=fields), record("b")))
    assert page.text_content("#r1 .citation").strip() == f"{fields['authors']} · 2019 · {MARKUP} · doi:{fields['doi']}"
    assert page.get_attribute("#r1 .citation a", "href") == "https://doi.org/10.1000/a%3Cb%3E%23%22c"
    assert page.get_attribute("#r2 .duplicate a", "href") == "#r1"


def test_chapters_have_times_and_are_copied(sector_model, visit, tmp_path):
    (tmp_path / "talk.srt").write_text(subtitles(30))
    rubricate.write_report(
        tmp_path / "page.html", rubricate.pipeline(model=sector_model), tmp_path / "talk.srt", num_sections=3
    )
    page = visit(tmp_path / "page.html")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.click("button.copy")
    page.get_by_text("Copied.").wait_for()
    lines = page.evaluate("navigator.clipboard.readText()").splitlines()
    times = page.locator(".outline .place").all_text_contents()
    assert (
        [f"at {line.split()[0]}" for line in lines[1:]] == times[1:]
        and lines[0].startswith("0:00 ")
        and len(lines) == 3
    )


def test_an_outline_fits_a_phone_and_many_sections_fit_paper(sector_model, visit, tmp_path):
    text = "\n\n".join(
        f"### {number} The tide tables of the outer harbour and its lights\n\nWave." for number in range(75)
    )
    blocks = [block._replace(page=120 + index) for index, block in enumerate(rubricate.Document(text).blocks)]
    rubricate.write_report(
        tmp_path / "page.html", rubricate.pipeline(model=sector_model), rubricate.Document(text, blocks)
    )
    page = visit(tmp_path / "page.html")
    place = page.locator(".outline .place").first.bounding_box()
    assert (
        place["width"] > 50 and place["x"] + place["width"] <= PHONE["width"] and "###" not in page.inner_text("main")
    )
    assert page.locator("section").first.inner_text().count("The tide tables") == 1
    page.set_viewport_size({"width": 700, "height": 900})
    page.emulate_media(media="print")
    boxes = [own.bounding_box() for own in page.locator(".boundary b:visible").all()]
    overlaps = [
        (a, b)
        for a, b in combinations(boxes, 2)
        if a["y"] == b["y"] and abs(a["x"] - b["x"]) < min(a["width"], b["width"])
    ]
    assert len(boxes) > 15 and not overlaps
    page.set_viewport_size(PHONE)


def test_a_score_has_the_digits_that_show_it_to_pass():
    assert [_above(score, 0.55) for score in (0.5504, 0.556, 0.9)] == ["0.5504", "0.56", "0.90"]


def test_each_section_and_its_numbered_boundary_link_to_each_other(improved_sector_model, visit, tmp_path):
    sections = rubricate.pipeline(model=improved_sector_model, max_chars=300)
    text = f"{corpora.articles(1)[0]['text']}\n\n# Written\n\nWave. {MARKUP}"
    rubricate.write_report(tmp_path / "page.html", sections, text)
    page, expected = visit(tmp_path / "page.html"), sections(text, explain=True)
    assert " ".join(page.locator("section p").all_text_contents()).split() == text.replace("# Written", "").split()
    assert {own["label"] for own in expected} <= set(page.locator(".plot .name").all_text_contents())
    assert page.locator(".boundary").all_text_contents() == [str(number + 1) for number in range(len(expected))]
    kinds = page.eval_on_selector_all(".boundary", "all => all.map(e => e.classList[1])")
    assert kinds == [f"by-{own['opened_by']}" for own in expected] and {"by-heading", "by-size"} <= set(kinds)
    assert page.locator(".threshold").count() == 1
    page.locator(".boundary b").last.click()
    assert "A written heading opens it" in page.text_content("section:target .why")
    page.click("section:target .why a")
    assert page.text_content(".boundary:target") == str(len(expected))


def test_structure_shows_as_structure(model_folders, visit, tmp_path):
    text = (
        "# Boats\n\n## Oars\n\nWave.\n\n```sh\nrow  --fast\n```\n\n## Sails\n\n| kind | area |\n|---|---|\n| jib | 9 |"
    )
    sections = rubricate.pipeline(model=model_folders["sections"], boundary_threshold=0.999, method="learned")
    records = [Record("a", "First", text, fields={"source": "boats.md"}), Record("b", "שלום!", "גל. ים.")]
    rubricate.write_report(tmp_path / "page.html", sections, records)
    page = visit(tmp_path / "page.html")
    assert page.inner_text("#origin") == "Model: sections. Input: boats.md."
    assert page.locator("nav a").all_text_contents() == ["First", "שלום!"]
    assert page.locator("#r1 .outline > li > ul a").all_text_contents() == ["Oars", "Sails"]
    assert page.text_content("pre") == "row  --fast"
    assert page.locator(".written td").all_text_contents() == ["kind", "area", "jib", "9"]
    assert page.locator("#r2 h2 > bdi:dir(rtl)").count() == page.locator("#r2 section p:dir(rtl)").count() == 1
    page.emulate_media(color_scheme="dark")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(22, 24, 28)"


@pytest.fixture(scope="module")
def long_report(intent_model, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "page.html"
    rubricate.write_report(path, rubricate.pipeline(model=intent_model), corpora.abstracts(200))
    return path


def test_a_role_unticked_during_loading_stays_hidden(long_report, browser):
    first, rest = long_report.read_bytes().split(b'<article id="r100"')
    go_on = threading.Event()

    class InTwoParts(QuietHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.send_header("Connection", "close")
            self.end_headers()
            self.wfile.write(first)
            go_on.wait(60)
            self.wfile.write(b'<article id="r100"' + rest)

    with serve(InTwoParts) as server, closing(browser.new_page()) as page:
        page.goto(server.url, wait_until="commit")
        for role in corpora.ROLES:
            page.get_by_label(role, exact=True).uncheck()
        page.click("#r99 summary")
        page.wait_for_selector("#r99 .words", state="attached")
        assert page.evaluate("document.readyState") == "loading"
        go_on.set()
        page.wait_for_load_state()
        shown = "all => all.filter(e => getComputedStyle(e).display != 'none').length"
        assert page.locator(".sentence").count() > 600 and page.eval_on_selector_all(".sentence", shown) == 0
        assert page.eval_on_selector_all(".empty", shown) == 200


def test_the_filter_bar_covers_neither_the_focus_nor_a_printed_line(long_report, visit):
    page = visit(long_report)
    page.locator("#r60 summary").focus()
    for _ in range(8):
        page.keyboard.press("Shift+Tab")
        bar, focus = (page.locator(selector).bounding_box() for selector in ("#filter", ":focus"))
        assert focus["y"] >= bar["y"] + bar["height"]
    printed = pypdfium2.PdfDocument(page.pdf())
    pages = [own.get_textpage() for own in printed]
    page.emulate_media(media="print")
    bar, first = (page.locator(selector).bounding_box() for selector in ("#filter", "#r1"))
    assert page.evaluate("scrollY") > 0 and bar["y"] + bar["height"] <= first["y"]
    assert sum(page.get_text_range().count("Typical words") for page in pages) == 200


def test_a_long_report_draws_no_figure_until_one_is_opened(long_report, visit):
    page = visit(long_report)
    assert (page.locator("article").count(), page.locator(".words").count()) == (200, 0)
    page.locator("summary").last.click()
    page.wait_for_selector("#r200 .words")


def test_the_filter_keeps_the_readers_place(long_report, visit):
    page = visit(long_report)
    page.evaluate("document.getElementById('r100').scrollIntoView()")
    settled = "new Promise(done => setTimeout(done, 200))"
    for role in (*corpora.ROLES, corpora.ROLES[0]):
        page.evaluate(settled)
        before, box = page.locator("#r100").bounding_box()["y"], page.get_by_label(role, exact=True).bounding_box()
        page.mouse.click(box["x"] + 5, box["y"] + 5)
        page.evaluate(settled)
        assert abs(page.locator("#r100").bounding_box()["y"] - before) < 50


def test_word_clouds_size_the_words_by_probability(visit, tmp_path):
    words = {"intents": {MARKUP: {"rose": 0.4, MARKUP: 0.1}}, "topics": [{"wave": 0.2}]}
    (tmp_path / "page.html").write_text(word_clouds(words), encoding="utf-8")
    page = visit(tmp_path / "page.html")
    assert page.locator("figcaption").all_text_contents() == [MARKUP, "Topic 0"]
    sizes = dict(page.eval_on_selector_all("figure span", "all => all.map(e => [e.textContent, e.style.fontSize])"))
    assert sizes == {"rose": "2.3em", MARKUP: "1.15em", "wave": "2.3em"}


def test_a_reload_keeps_the_place_and_the_filter(long_report, visit):
    page, settled = visit(long_report), "new Promise(done => setTimeout(done, 300))"
    page.get_by_label(corpora.ROLES[0], exact=True).uncheck()
    page.evaluate("document.getElementById('r80').scrollIntoView()")
    page.evaluate(settled)
    before = page.locator("#r80").bounding_box()["y"]
    page.reload()
    page.evaluate(settled)
    assert abs(page.locator("#r80").bounding_box()["y"] - before) < 20
    assert not page.get_by_label(corpora.ROLES[0], exact=True).is_checked()


def test_a_subsection_shows_its_scores_and_a_wide_table_fits_paper(cohesive_sector_model, visit, tmp_path):
    table = "\n".join("| " + " | ".join([cell] * 10) + " |" for cell in ("measurement", "---", "harbourmaster"))
    text = " ".join(row["text"] for row in corpora.articles(8)) + f"\n\n{table}"
    rubricate.write_report(
        tmp_path / "page.html", rubricate.pipeline(model=cohesive_sector_model), text, depth=2, num_sections=8
    )
    page = visit(tmp_path / "page.html")
    reasons = page.locator(".why").all_text_contents()[1:]
    assert all("score of 0." in one or "score of 1." in one for one in reasons) and any(
        "subsection" in one for one in reasons
    )
    page.emulate_media(media="print")
    last = page.locator(".written td").last.bounding_box()
    assert last["x"] + last["width"] <= PHONE["width"]
